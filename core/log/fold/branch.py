"""What pushes, merges and CI do to the state."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.fold.conversation import go_on
from gitbeat.core.log.fold.repairs import drop_unasked_repairs
from gitbeat.core.log.state import FOR_A_PERSON, State


def apply_branch(state: State, event: ev.Event) -> None:
    branch = state.branch
    match event:
        case ev.Pushed():
            _person_moved(state, event.commit, event.start)
        case ev.Rewound():
            for task in list(state.tasks.values()):
                task.commit = event.kept.get(task.id)
                if not task.commit and task.fix:
                    del state.tasks[task.id]
                elif not task.commit:
                    task.close_attempt()
            _person_moved(state, event.commit, event.start)
            state.paused, state.planning.branch_plan = not branch.adopted, None
        case ev.PushGated() if event.head == branch.head:
            branch.ungated_push = bool(event.verdict.failure and event.verdict.failure.check in FOR_A_PERSON)
        case ev.GateRequested():
            state.pull_gate.request, state.pull_gate.due = event, True
        case ev.PullGated():
            # A push may have come while the gate ran.
            request = state.pull_gate.request
            state.pull_gate.result, state.pull_gate.due = event, bool(request and request.head != event.head)
        case ev.Retargeted():
            branch.base, branch.start = event.base, event.start or branch.start
        case ev.BaseMoved():
            branch.wants_merge = True
        case ev.SyncRequested():
            branch.wants_merge = not state.is_merging
            go_on(state)
        case ev.Synced():
            branch.wants_merge, branch.start = False, event.merged
            if event.commit:
                branch.head, branch.head_is_ours = event.commit, True
        case ev.Located():
            if event.base != branch.base:
                branch.baseline = branch.start = None
            branch.base, branch.name, branch.adopted = event.base, event.branch, event.adopted
        case ev.PullOpened():
            branch.pull = event
        case ev.BaseChecked():
            branch.baseline = event
        case ev.Reviewed():
            branch.review, branch.unreviewed = event, False
            branch.review_repairs += event.repair
        case ev.ReleaseGated():
            branch.release, branch.unreviewed = event, False
        case ev.CiChecked():
            branch.ci_response = event
            branch.ci_rerun = event if event.outcome == "rerun" else branch.ci_rerun
        case ev.CiSeen():
            branch.ci_seen = event


def _person_moved(state: State, head: str | None, start: str | None) -> None:
    branch = state.branch
    branch.head, branch.start, branch.head_is_ours = head, start, False
    branch.ungated_push = bool(head) and not branch.adopted
    branch.unreviewed |= bool(state.objections)
    drop_unasked_repairs(state)
