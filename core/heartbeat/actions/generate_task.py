"""Opens an attempt by binding its package to today's code. It calls no model unless something is wrong."""

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.rebind import rebind
from gitbeat.core.heartbeat.actions.attempts import last_diff
from gitbeat.core.heartbeat.actions.baseline import check_base
from gitbeat.core.heartbeat.batch import to_open
from gitbeat.core.heartbeat.context import Context, Outcome
from gitbeat.core.log import events as ev
from gitbeat.core.log.task import Task
from gitbeat.core.packet.drift import Binding, bind
from gitbeat.core.packet.packet import Packet, write_packet
from gitbeat.core.text import listed

ADVICE_FROM_FAILURE = 2


def perform(context: Context) -> Outcome:
    check_base(context)
    for number, task in enumerate(
        to_open(context.state, context.runner.parallel), context.state.accounting.packets + 1
    ):
        context.keep(_open_attempt(context, task, number))
    return Outcome()


def _open_attempt(context: Context, task: Task, number: int) -> Outcome:
    events: list[ev.Event] = []
    binding = _bind(context, task, task.rebound)
    packet = _packet(context, task, binding, task.advice)
    if binding.lost or len(task.failures) >= ADVICE_FROM_FAILURE:
        events.append(rebound := _rebind(context, task, packet, binding.lost))
        if isinstance(rebound, ev.Rebound):
            binding = _bind(context, task, task.rebound | rebound.paths)
            packet = _packet(context, task, binding, [*task.advice, rebound.guidance])
    if not context.state.accounting.op_of(task):
        mode = "task_execution" if task.fix else "mission_step"
        op = f"{task.id}-{task.attempts + 1}"
        events.append(
            ev.OpStarted(op=op, task=task.id, mode_of_work=mode, intent=task.package.prompt.objective)
        )
    file = f"tasks/TASK_{number:03}.md"
    events.append(
        ev.PacketGenerated(
            task=task.id,
            attempt=task.attempts + 1,
            base=context.start_of(task),
            file=file,
            files_to_load=packet.files_to_load,
            moved=dict(binding.moved),
            bound=binding.package if binding.moved else None,
        )
    )
    return Outcome(events, {file: packet.text})


def _bind(context: Context, task: Task, rebound: dict[str, str]) -> Binding:
    return bind(context.store, task.written_against, context.start_of(task), task.package, rebound)


def _packet(context: Context, task: Task, binding: Binding, advice: list[str]) -> Packet:
    executor, diff = context.executor_for(task).label, last_diff(context, task)
    advice = list(filter(None, advice))[-3:]
    return write_packet(
        context.store,
        context.start_of(task),
        task,
        binding,
        context.config,
        executor,
        advice=advice,
        last_diff=diff,
    )


def _rebind(context: Context, task: Task, packet: Packet, lost: list[str]) -> ev.Event:
    try:
        result = rebind(
            context.reader("planner", context.tip, task.id), packet.text, lost, context.config.protected_among
        )
    except ModelError as error:
        if lost:
            raise ModelError(
                f"{task.id} owns {listed(lost)}, which the code no longer has a place for. {error}"
            ) from None
        return ev.Noted(text=f"{task.id} is retried without the planner's advice. {error}")
    paths = {move.old: move.new for move in result.paths}
    return ev.Rebound(actor=context.the_planner, task=task.id, paths=paths, guidance=result.guidance)
