"""Gives the gate its policy on findings, from the plan, the log and the planner."""

from collections.abc import Sequence

from gitbeat.core.agents.ruling import rule
from gitbeat.core.heartbeat.actions.context import Context
from gitbeat.core.heartbeat.checks.policy import Policy
from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.verdict import Finding


def policy(context: Context, base: str, task: Task | None) -> Policy:
    """Return the policy on findings for one package or, with no package, for the whole branch."""
    state = context.state
    # A repair may have to do what a package declared, and left undone.
    packages = [*(committed(state) if not task or task.fix else []), *([task.bound] if task else [])]

    def ask(questions: Sequence[Finding], tree: str) -> list[Finding]:
        diff = context.store.patch(base, tree).decode(errors="replace")
        agent = context.reader("planner", base, task.id if task else None, tree)
        return rule(agent, context.events, packages, questions, diff)

    settled = [*_refusals(context.events), *([] if task else state.landed_findings)]
    own = (
        each
        for each in _since_a_person_spoke(context.events)
        if isinstance(each, ev.Gated) and task and each.task == task.id
    )
    return Policy(
        packages,
        refuses=not _is_a_persons_change(context, task),
        ruler=ask if context.runner.planner.is_configured else None,
        settled=settled,
        owes_a_test=any(
            each.kind == "proves_nothing" and each.standing == "refused"
            for event in own
            for each in event.verdict.findings
        ),
    )


def _is_a_persons_change(context: Context, task: Task | None) -> bool:
    """What a person pushed, suggested or merged is theirs to answer for, so its findings are only shown."""
    if task:
        return bool(task.fix) and task.by_plain_code and not task.package.update
    has_their_push = any(isinstance(each, ev.Pushed | ev.Rewound) for each in context.events)
    return has_their_push or any(_is_a_persons_change(context, each) for each in context.state.tasks.values())


def committed(state: State) -> list[WorkPackage]:
    return [task.bound for task in state.tasks.values() if task.commit]


def _refusals(events: Sequence[ev.Event]) -> list[Finding]:
    verdicts = (
        each.verdict for each in _since_a_person_spoke(events) if isinstance(each, ev.Gated | ev.ReleaseGated)
    )
    return [
        each
        for verdict in verdicts
        for each in verdict.findings
        if each.standing == "refused" and each.reason
    ]


def _since_a_person_spoke(events: Sequence[ev.Event]) -> Sequence[ev.Event]:
    """Return the events since a person last spoke, because new words of theirs may reverse a ruling."""
    spoke = (
        at
        for at, each in enumerate(events)
        if each.actor.role == "operator"
        and any(getattr(each, name, None) for name in ("text", "hint", "notes", "reason"))
    )
    return events[max(spoke, default=0) :]
