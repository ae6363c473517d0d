"""Attempts, the gate and commits."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event
from gitbeat.core.log.shapes import CheckResult, Point, Report, Tick, Verdict
from gitbeat.core.plan.model import WorkPackage


class BaseChecked(Event):
    type: Literal["base_checked"] = "base_checked"
    commit: str
    result: CheckResult


class PacketGenerated(Event):
    type: Literal["packet_generated"] = "packet_generated"
    task: str
    attempt: int
    base: str
    file: str = Field(description="The packet's path in the log's tree.")
    files_to_load: dict[str, str] = Field({}, description="The context pack's files, each with its reason.")
    moved: dict[str, str] = {}
    bound: WorkPackage | None = Field(None, description="The package with today's paths, where any moved.")
    continues: bool = Field(False, description="It starts from the last attempt's tree.")

    @property
    def patch_file(self) -> str:
        return self.file.removesuffix(".md") + ".patch"


class Implemented(Event):
    """The executor finished. The orchestrator took `tree` from its worktree; only `report` is its own word."""

    type: Literal["implemented"] = "implemented"
    task: str
    attempt: int
    tree: str
    report: Report


class Discarded(Event):
    """An attempt could not be judged, and does not count."""

    type: Literal["discarded"] = "discarded"
    task: str
    reason: str


class Blocked(Event):
    """The executor said that it could not finish, so its tree is kept and not gated."""

    type: Literal["blocked"] = "blocked"
    task: str
    attempt: int


class Resubmitted(Event):
    """The package now allows all that its last attempt changed, so that tree goes to the gate."""

    type: Literal["resubmitted"] = "resubmitted"
    task: str


class Gated(Event):
    type: Literal["gated"] = "gated"
    task: str
    attempt: int
    verdict: Verdict


class Committed(Event):
    type: Literal["committed"] = "committed"
    task: str
    commit: str
    tree: str
    executor: str | None


class Rescued(Event):
    type: Literal["rescued"] = "rescued"
    task: str
    ref: str
    commit: str


class Reviewed(Event):
    """The planner read the finished branch or, where `problem` says why, could not."""

    type: Literal["reviewed"] = "reviewed"
    head: str
    summary: str = ""
    points: list[Point] = []
    answers: dict[str, str] = Field({}, description="For the pull request template's headings.")
    problem: str | None = None
    repair: bool = Field(False, description="Its blocking points became a repair package.")


class ReleaseGated(Event):
    type: Literal["release_gated"] = "release_gated"
    head: str
    verdict: Verdict
    ticks: list[Tick] = []


class PullOpened(Event):
    type: Literal["pull_opened"] = "pull_opened"
    number: int
    url: str
