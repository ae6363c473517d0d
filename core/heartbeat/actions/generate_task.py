"""Opens an attempt by binding its package to today's code. It calls no model unless something is wrong."""

import re
from dataclasses import replace
from itertools import islice

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.rebind import rebind
from gitbeat.core.agents.view import request_text
from gitbeat.core.heartbeat.actions.attempts import attempt_made, carried_over, last_diff
from gitbeat.core.heartbeat.actions.baseline import check_base
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.plain_edits import plain_edit
from gitbeat.core.heartbeat.actions.revising import lesson
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import ORCHESTRATOR, Report
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.packet.drift import Binding, bind
from gitbeat.core.packet.packet import Packet, write_packet
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import listed
from gitbeat.core.workspace.repository import touched

ADVICE_FROM_FAILURE = 2
LOOK_AHEAD = 20


def perform(context: Context) -> Outcome:
    check_base(context)
    for number, task in enumerate(
        _side_by_side(context.state, context.runner.parallel), context.state.accounting.packets + 1
    ):
        context.keep(_open_attempt(context, task, number))
    return Outcome()


def _open_attempt(context: Context, task: Task, number: int) -> Outcome:
    events: list[ev.Event] = []
    binding = _bind(context, task, task.rebound)
    packet, continues = _packet(context, task, binding)
    unadvised = len(task.failures) >= ADVICE_FROM_FAILURE and task.answered < task.attempts
    plain = plain_edit(context, task, context.start_of(task))
    if not plain and (binding.lost or unadvised):
        events += _rebind(context, task, packet, binding.lost)
        if isinstance(rebound := events[0], ev.Rebound):
            binding = _bind(context, task, task.rebound | rebound.paths)
            advised = replace(task, advice=[*task.advice, rebound.guidance], start_clean=rebound.start_clean)
            packet, continues = _packet(context, advised, binding)
    if not context.state.accounting.op_of(task):
        mode = "task_execution" if task.fix else "mission_step"
        op = f"{task.id}-{task.attempts + 1}"
        events.append(
            ev.OpStarted(op=op, task=task.id, mode_of_work=mode, intent=task.package.prompt.objective)
        )
    file = f"tasks/TASK_{number:03}.md"
    generated = ev.PacketGenerated(
        task=task.id,
        attempt=task.attempts + 1,
        base=context.start_of(task),
        file=file,
        files_to_load=packet.files_to_load,
        moved=dict(binding.moved),
        bound=binding.package if binding.moved else None,
        continues=continues,
    )
    made = (
        attempt_made(context, generated, plain, ORCHESTRATOR, Report(status="done", summary=""))
        if plain
        else Outcome()
    )
    return Outcome([*events, generated, *made.events], {file: packet.text, **made.files})


def _bind(context: Context, task: Task, rebound: dict[str, str]) -> Binding:
    return bind(context.store, task.written_against, context.start_of(task), task.package, rebound)


def _packet(context: Context, task: Task, binding: Binding) -> tuple[Packet, bool]:
    """Return the packet, and whether its attempt goes on from the last."""
    store, start = context.store, context.start_of(task)
    tree = carried_over(context, task, binding.package, start)
    # The pack shows the files as the executor will find them.
    head = store.commit(tree, [start], "the last attempt\n", timeless=True) if tree else start
    packet = write_packet(
        store,
        head,
        task,
        binding,
        context.config,
        context.executor_for(task).label,
        advice=list(filter(None, task.advice))[-3:],
        notes=context.notes(head, binding.package.owned),
        request=request_text(context.events),
        last_diff="" if tree else last_diff(context, task),
        kept=touched(store.changes(start, tree)) if tree else [],
    )
    return packet, bool(tree)


def _rebind(context: Context, task: Task, packet: Packet, lost: list[str]) -> list[ev.Event]:
    tree = carried_over(context, task, task.package, context.start_of(task))
    try:
        result = rebind(
            context.reader("planner", context.tip, task.id, tree),
            packet.text,
            lost,
            context.config.protected_among,
        )
    except ModelError as error:
        if lost:
            raise ModelError(
                f"{task.id} owns {listed(lost)}, which the code no longer has a place for. {error}"
            ) from None
        return [ev.Noted(text=f"{task.id} is retried without the planner's advice. {error.summary}")]
    paths = {move.old: move.new for move in result.paths}
    actor, clean = context.the_planner, result.start_clean
    rebound = ev.Rebound(actor=actor, task=task.id, paths=paths, guidance=result.guidance, start_clean=clean)
    return [rebound, *lesson(actor, result.lesson)]


def _side_by_side(state: State, limit: int) -> list[Task]:
    """Return the current package, and later ones that wait for nothing and share no path with any before them."""
    first, *later = islice((task for task in state.tasks.values() if not task.commit), LOOK_AHEAD)
    if first.fix or first.last_failure or state.pause_after_commit:
        return [first]
    done, before, batch = state.done, [first], [first]
    for task in later:
        fresh = not (task.packet or task.last_failure or task.fix)
        ready = fresh and done.issuperset(task.package.dependencies)
        if ready and not any(_overlap(task.package, earlier.package) for earlier in before):
            batch.append(task)
        before.append(task)
    return batch[:limit]


def _overlap(one: WorkPackage, other: WorkPackage) -> bool:
    """Tell whether two scopes may share a path. A glob counts as everything that starts as it does."""
    stems = [[_stem(entry) for entry in package.owned.entries] for package in (one, other)]
    return any(a.startswith(b) or b.startswith(a) for a in stems[0] for b in stems[1])


def _stem(entry: str) -> str:
    return re.split(r"[*?]", f"{entry}/")[0]
