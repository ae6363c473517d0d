"""Attempts, the gate and commits."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event
from gitbeat.core.log.shapes import Report, Tick
from gitbeat.core.log.values import Count, FilePath, Name, Number, RefName
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.shape import ObjectId
from gitbeat.core.verdict import CheckResult, Finding, Point, Review, Verdict


class BaseChecked(Event):
    type: Literal["base_checked"] = "base_checked"
    commit: ObjectId
    result: CheckResult


class PacketGenerated(Event):
    type: Literal["packet_generated"] = "packet_generated"
    task: Name
    attempt: Count
    base: ObjectId
    file: str = Field(pattern=r"^tasks/\w+\.md$", description="The packet's path in the log's tree.")
    files_to_load: dict[FilePath, str] = Field(
        {}, description="The context pack's files, each with its reason."
    )
    moved: dict[FilePath, FilePath] = {}
    bound: WorkPackage | None = Field(None, description="The package with today's paths, where any moved.")
    continues: bool = Field(False, description="It starts from the last attempt's tree.")

    @property
    def patch_file(self) -> str:
        return self.file.removesuffix(".md") + ".patch"


class Implemented(Event):
    """An attempt's tree. Only `report` is the executor's own word, and plain code makes some with no executor."""

    type: Literal["implemented"] = "implemented"
    task: Name
    attempt: Count
    tree: ObjectId
    report: Report


class Discarded(Event):
    """An attempt could not be judged, and does not count."""

    type: Literal["discarded"] = "discarded"
    task: Name
    reason: str


class Blocked(Event):
    """The executor said that it could not finish, so its tree is kept and not gated."""

    type: Literal["blocked"] = "blocked"
    task: Name
    attempt: Count


class Resubmitted(Event):
    """The package now allows all that its last attempt changed, so that tree goes to the gate."""

    type: Literal["resubmitted"] = "resubmitted"
    task: Name


class Gated(Event):
    type: Literal["gated"] = "gated"
    task: Name
    attempt: Count
    verdict: Verdict


class Committed(Event):
    type: Literal["committed"] = "committed"
    task: Name
    commit: ObjectId
    tree: ObjectId
    executor: str | None = Field(None, description="Absent where plain code made the change.")


class Rescued(Event):
    type: Literal["rescued"] = "rescued"
    task: Name
    ref: RefName
    commit: ObjectId


class Reviewed(Event, Review):
    """The planner reviewed the finished branch or, where `problem` says why, could not."""

    type: Literal["reviewed"] = "reviewed"
    head: ObjectId
    findings: list[Finding] = Field([], description="The points whose tests bore them out.")
    answers: dict[str, str] = Field({}, description="For the pull request template's headings.")
    repair: bool = Field(False, description="Its blocking points became a repair package.")

    @property
    def objections(self) -> list[Finding | Point]:
        """Return the blocking points, but for those that a ruling withdrew."""
        tested = (each for each in self.findings if each.refuses and each.standing != "allowed")
        return [*tested, *(each for each in self.points if each.blocking)]


class ReleaseGated(Event):
    type: Literal["release_gated"] = "release_gated"
    head: ObjectId
    verdict: Verdict
    ticks: list[Tick] = []
    cleared: list[str] = Field(
        [], description="The files of the review's tests that later commits made pass."
    )


class PullOpened(Event):
    type: Literal["pull_opened"] = "pull_opened"
    number: Number
    url: str
    draft: bool = False
