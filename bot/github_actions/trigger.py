"""What started the job, from the variables that the Actions runner sets."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from gitbeat.bot.github.router import Wake, route
from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.shapes import Holder

SWEEPS = ("schedule", "workflow_dispatch")


@dataclass(frozen=True)
class Trigger:
    repo: str
    wake: Wake | None
    run: int | None
    attempt: int

    @classmethod
    def from_environment(cls) -> Self:
        repo, event = _required("GITHUB_REPOSITORY"), _required("GITHUB_EVENT_NAME")
        wake = Wake(repo) if event in SWEEPS else route(event, payload())
        # The token is for the job's own repository, whatever a payload names.
        wake = replace(wake, repo=repo) if wake else None
        return cls(repo, wake, _number("GITHUB_RUN_ID"), _number("GITHUB_RUN_ATTEMPT") or 1)

    @property
    def sweeps(self) -> bool:
        return self.wake == Wake(self.repo)


def payload() -> object:
    try:
        return json.loads(Path(_required("GITHUB_EVENT_PATH")).read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(
            f"The event cannot be read: {error}. Set GITHUB_EVENT_PATH to a file with its JSON payload."
        ) from None


def _required(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise UsageError(
            f"{name} is not set. Run this in GitHub Actions: `gitbeat init --actions` writes the workflow."
        )
    return value


def _number(name: str) -> int | None:
    return int(value) if (value := os.environ.get(name, "")).isdecimal() else None


def in_run(runner: Runner, trigger: Trigger) -> Runner:
    """Have the runner's claims name the Actions run, so that one left by a finished run need not expire first."""

    def is_dead(other: Holder) -> bool:
        # A re-run keeps its id, and GitHub starts one only when the attempt before it has ended.
        return (other.actions_run == trigger.run and trigger.attempt > 1) or runner.is_dead(other)

    return replace(
        runner, holder=runner.holder.model_copy(update={"actions_run": trigger.run}), is_dead=is_dead
    )
