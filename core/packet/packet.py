"""The packet: all that the executor is told about one attempt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gitbeat.core.config import Config
from gitbeat.core.log.task import Task
from gitbeat.core.packet.drift import Binding
from gitbeat.core.packet.pack.build import build_pack
from gitbeat.core.packet.taskbook import taskbook
from gitbeat.core.templates import render
from gitbeat.core.workspace.repository import Repository


@dataclass(frozen=True)
class Packet:
    text: str
    files_to_load: dict[str, str]  # each with its reason


def write_packet(
    repository: Repository,
    head: str,
    task: Task,
    binding: Binding,
    config: Config,
    executor: str,
    *,
    advice: list[str],
    notes: Mapping[str, str],
    request: str = "",
    last_diff: str = "",
    kept: Sequence[str] = (),
) -> Packet:
    """`kept` is the paths in which the checkout holds the last attempt's changes."""
    pack = build_pack(repository, head, binding.package, config.protected_among)
    text = render(
        "packet/packet.md",
        notes=notes,
        request=request,
        kept=kept,
        taskbook=taskbook(binding.package, task.raised, config, executor),
        moved=binding.moved,
        pack=pack.text,
        failure=task.last_failure.check if task.last_failure else None,
        last_diff=last_diff,
        advice=advice,
    )
    return Packet(text + "\n", {file.path: file.reason for file in pack.files})
