"""What requests for a repair, and their packages, do to the state."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.fold.conversation import go_on
from gitbeat.core.log.state import ASKED, UNCOUNTED, State
from gitbeat.core.log.task import Task


def apply_repairs(state: State, event: ev.Event) -> None:
    repairs = state.repairs
    match event:
        case ev.FixRequested():
            repairs.requests.append(event)
            repairs.notes_taken.update(note.id for note in event.notes if note.path)
            state.branch.wants_merge &= not event.merge
            state.pick = event.pick or state.pick
            if event.cause == "asked":
                # It takes the place of a repair that is stuck, or waits for approval.
                waiting = state.planning.repair and state.planning.repair.task
                repairs_left = (task for task in state.tasks.values() if task.fix)
                drop_repairs(state, {t.id for t in repairs_left if t.status == "stuck" or t.id == waiting})
                go_on(state)
        case ev.Waived(check="review", head=None):
            repairs.requests = [each for each in repairs.requests if each.cause != "planner_review"]
            unfinished = (task for task in state.tasks.values() if not task.commit)
            drop_repairs(state, {t.id for t in unfinished if t.fix and t.fix.cause == "planner_review"})
        case ev.FixAdded():
            requests = repairs.requests[: event.requests]
            added = {event.task: Task(event.package, event.base, fix=event, requests=requests)}
            if event.needs_approval:
                state.planning.repair, state.planning.before = event, []
            done = {name: task for name, task in state.tasks.items() if task.commit}
            # A merge comes before all that is still to do, so that it is done on today's code.
            state.tasks = done | added | state.tasks if event.merge else state.tasks | added
            del repairs.requests[: event.requests]
            repairs.added += 1
            repairs.unasked += event.cause not in UNCOUNTED


def drop_unasked_repairs(state: State) -> None:
    """A person's push may have mended what they were for. If not, it is found again."""
    moot = {t.id for t in state.tasks.values() if t.fix and t.fix.cause not in ASKED and not t.commit}
    asked = [each for each in state.repairs.requests if each.cause in ASKED]
    if state.escalation and (moot or asked != state.repairs.requests or state.escalation.cause == "push"):
        state.escalation = None
    drop_repairs(state, moot)
    state.repairs.requests = asked


def drop_repairs(state: State, names: set[str]) -> None:
    state.tasks = {name: task for name, task in state.tasks.items() if name not in names}
    if state.planning.repair and state.planning.repair.task in names:
        state.planning.drop_repair()
    conversation = state.conversation
    if conversation.listening and conversation.listening.task in names:
        conversation.question = conversation.listening = None
