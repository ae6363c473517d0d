"""The parts that events are made of."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.values import FilePath, Number
from gitbeat.core.shape import ObjectId, Shape


class Actor(Shape):
    role: Literal["operator", "planner", "executor", "orchestrator"]
    name: str | None = None  # a login or a model

    def __str__(self) -> str:
        return f"{self.role} ({self.name})" if self.name else self.role


ORCHESTRATOR = Actor.model_construct(role="orchestrator")  # or importing this would build a validator


class Quote(Shape):
    """What someone wrote on a thread before a request, as it stood then."""

    author: str
    text: str
    trusted: bool
    about: str = Field("", description="The linked issue that it is in, or the line that it is on.")
    key: str = Field("", description="Its source and a digest of its text, so that it is quoted once.")


class ReviewNote(Shape):
    """A review thread that a request is about or, with no path, a review's own text."""

    id: int
    author: str
    path: FilePath
    line: int | None = None
    first_line: int | None = None
    hunk: str = ""
    text: str
    trusted: bool = True
    resolved: bool = False
    replies: list[Quote] = []
    earlier_replies: int = Field(0, description="How many were left out.")
    suggestion: str | None = Field(
        None, description="The lines that it suggests, if nobody has disputed them."
    )

    @property
    def criterion(self) -> str:
        return f"{'comment' if self.path else 'review'}-{self.id}"

    @property
    def place(self) -> str:
        lines = "-".join(str(each) for each in (self.first_line, self.line) if each)
        return f"{self.path}:{lines}" if self.line else self.path


class CiFailure(Shape):
    """A step that failed in CI."""

    check: str
    script: str = Field("", description="What the step ran, where its log shows that.")
    excerpt: str


class CherryPick(Shape):
    """What a merged pull request changed, which is all that lies between two commits of its base."""

    pull: Number
    title: str
    old: ObjectId
    new: ObjectId


class Background(Shape):
    """What a request points at."""

    quotes: list[Quote] = []
    notes: list[ReviewNote] = []
    ci: list[CiFailure] = []
    left_out: list[str] = Field(
        [], description="What it points at and could not bring, each with the reason."
    )

    @property
    def voices(self) -> list[Quote | ReviewNote]:
        voices: list[Quote | ReviewNote] = [*self.quotes]
        for note in self.notes:
            voices += [note, *note.replies]
        return voices


class Report(Shape):
    """The executor's own account. It can keep its work from landing, and can never make it land."""

    status: Literal["done", "blocked", "unknown"] = "unknown"
    summary: str
    subject: str = Field("", description="What a repair changed, as its commit's subject.")
    tests_run: list[str] = []
    decisions: list[str] = []
    needs: list[str] = Field([], description="Paths outside its scope that it asks for.")
    open_risks: list[str] = []
    answers: dict[str, str] = Field(
        {}, description="To a review's comments, by the id of each one's criterion."
    )


class Tick(Shape):
    """What the release gate showed of one criterion. `holds` is for one that guards what worked already."""

    task: str
    criterion: str
    proof: Literal["proved", "holds", "unproved", "unknown"]
    summary: str


class Debrief(Shape):
    """`intent` is the request's and `change_surface` the diff's. The rest is the executor's own account."""

    intent: str
    change_surface: list[str] = []
    actions: list[str] = []
    decisions: list[str] = []
    follow_ups: list[str] = []


class Holder(Shape):
    """Enough to tell that a claim's runner is dead. The log is public, so no field names a host."""

    machine: str = Field(description="A hash of the host and its process namespace.")
    pid: int
    disk: str = Field(description="The id of the runner's private repository.")
    actions_run: int | None = None
