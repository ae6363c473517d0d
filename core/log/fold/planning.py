"""What plans and outlines do to the state."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.draft import Draft
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.plan.model import in_order


def apply_planning(state: State, event: ev.Event) -> None:
    planning, conversation = state.planning, state.conversation
    if isinstance(event, ev.Planned | ev.Outlined | ev.Amended):
        conversation.listening = None
    match event:
        case ev.Planned():
            planning.before = [task.package for task in state.tasks.values() if not (task.commit or task.fix)]
            planning.vouched = event.actor.role == "operator" or (event.amends and planning.vouched)
            planning.planned, conversation.last_heard = event, max(conversation.last_heard, event.seen)
            conversation.question, planning.approval_requested, planning.draft = None, False, None
            if event.actor.role == "operator":
                planning.persons_plan = event.plan_hash
            planning.shown = planning.shown if planning.approval_reason else None
            planning.uncommitted = event.for_branch
            _replace_tasks(state, event)
        case ev.BackportRequested() if not state.branch.head:  # It takes the place of a plan, never of work.
            conversation.last_heard, conversation.question = event.seq, None
            state.tasks, planning.planned, planning.approval_requested = {}, None, False
        case ev.PlanKept():
            conversation.last_heard = max(conversation.last_heard, event.seen)
            is_approved = planning.approval and planning.approval.plan_hash == event.plan_hash
            planning.hold &= not is_approved or conversation.has_message
        case ev.Outlined():
            _start_draft(state, event)
        case ev.Elaborated() if planning.draft:
            planning.draft.tries[event.assignment] += 1
            planning.draft.stubs[event.assignment] = event.reason
            if event.result:
                planning.draft.results[event.assignment] = event.result
                del planning.draft.stubs[event.assignment]
        case ev.PhaseCompleted() if planning.draft:
            planning.draft.completed.add(event.phase)
        case ev.PlanCommitted():
            state.branch.start = state.branch.start if state.branch.head else event.parent
            state.branch.head, planning.branch_plan = event.commit, event.plan_hash
            planning.uncommitted = False
        case ev.PlanWithheld():
            planning.uncommitted = False
        case ev.Questioned() if event.seen >= conversation.last_message:
            conversation.question = conversation.listening = event
            conversation.may_keep_plan = False
        case ev.Answered():
            conversation.asks = [asked for asked in conversation.asks if asked.op != event.op]
        case ev.Amended():
            _amend(state, event)
        case ev.ApprovalRequested():
            planning.approval_requested, planning.shown = True, planning.shown or event
        case ev.Replanned():
            for task in (state.tasks[name] for name in event.into or [event.task] if name in state.tasks):
                task.replanned, task.taken_over = True, event.how == "takeover"
                if event.how != "none":
                    task.failures = []


def _amend(state: State, event: ev.Amended) -> None:
    state.conversation.last_heard = max(state.conversation.last_heard, event.seen)
    for task in (state.tasks[name] for name in {event.task, *event.into} if name in state.tasks):
        task.amendments, task.answered = task.amendments + 1, task.attempts
        if event.package:
            state.planning.before, task.package, task.failures = [task.package], event.package, []
            task.amended = event
            state.planning.repair = event if event.needs_approval else None


def _start_draft(state: State, event: ev.Outlined) -> None:
    """An assignment that a revised outline keeps is not paid for again."""
    planning, conversation = state.planning, state.conversation
    old, planning.draft = planning.draft, Draft(event.outline, event.seen)
    conversation.last_heard, conversation.question = max(conversation.last_heard, event.seen), None
    if old:
        same = [each.id for each in old.outline.assignments if each in event.outline.assignments]
        planning.draft.results = {name: old.results[name] for name in same if name in old.results}


def _replace_tasks(state: State, event: ev.Planned) -> None:
    """What is committed stays committed, and an unchanged package keeps its progress."""
    before, amended = state.tasks, state.task
    state.tasks = {name: task for name, task in before.items() if task.commit or task.fix}
    for package in in_order(event.plan.work_packages):
        old = before.get(package.id)
        if old and (old.commit or old.package == package):
            state.tasks[package.id] = old
        else:
            task = state.tasks[package.id] = Task(
                package, event.plan_base_commit, event.raised.get(package.id)
            )
            if old:
                task.attempts, task.last_failure = old.attempts, old.last_failure
            if event.amends and amended:  # so that no new id escapes the bounds
                task.replanned, task.amendments = amended.replanned, amended.amendments
