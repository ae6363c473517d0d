"""An op is one piece of work, from its start event to its finish. How deep its debrief goes follows its mode."""

from collections.abc import Collection, Iterable

from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Debrief
from gitbeat.core.log.state import State

CHANGING = ("task_execution", "mission_step")


class IncompleteDebrief(ValueError):
    pass


def require_debriefs(state: State, events: Iterable[ev.Event]) -> None:
    """Refuse to write a finished op that has no debrief. The reader takes one all the same."""
    started = dict(state.accounting.ops)
    for event in events:
        if isinstance(event, ev.OpStarted):
            started[event.op] = event
        elif isinstance(event, ev.OpFinished) and event.op in started:
            debrief = event.debrief
            if not debrief or not debrief.intent:
                raise IncompleteDebrief(f"The finish of {event.op} needs a debrief with its intent.")
            # A merge may change no file, and plain code gives no account, so a commit stands for both.
            is_a_change = started[event.op].mode_of_work in CHANGING and event.outcome == "done"
            if is_a_change and not (event.evidence_ref or (debrief.change_surface and debrief.actions)):
                raise IncompleteDebrief(f"The finish of {event.op} needs its change surface and an action.")


def abandon(state: State, keep: Collection[str] = ()) -> list[ev.Event]:
    """Finish the open ops of packages, but for those named."""
    return [
        ev.OpFinished(op=op.op, task=op.task, outcome="abandoned", debrief=Debrief(intent=op.intent))
        for op in state.accounting.ops.values()
        if op.task and op.task not in keep
    ]


def orphans(state: State) -> list[ev.Event]:
    """Finish the ops that nothing will ever finish, inventing nothing about them."""
    living = (
        set()
        if state.closed
        else {*(asked.op for asked in state.conversation.asks), *(state.tasks.keys() - state.done)}
    )
    return [
        ev.OpFinished(
            op=op.op,
            task=op.task,
            outcome="abandoned",
            closed_by="doctor_sweep",
            debrief=Debrief(intent="not recorded"),
        )
        for op in state.accounting.ops.values()
        if (op.task or op.op) not in living
    ]
