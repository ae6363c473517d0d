"""What the heartbeat needs from GitHub. Methods raise Unreachable for an outage, and Refused for a no."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.repository import Author

CheckState = Literal["passed", "failed", "running", "waiting", "not_started", "skipped", "unknown"]
RemarkKind = Literal["issue", "comment", "label", "review", "inline"]

StatusState = Literal["success", "pending", "failure"]


class Refused(GitbeatError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Missing(Refused):
    """The repository's issues can be read, and this number is not among them."""


@dataclass(frozen=True)
class InlinePosition:
    review: int | None
    path: str
    line: int | None  # None once the code under it has changed
    reply_to: int | None
    first_line: int | None = None  # of several
    hunk: str = ""


@dataclass(frozen=True)
class Remark:
    """Something that someone put on a thread. A label reads as the command that it stands for."""

    kind: RemarkKind
    id: int
    thread: int
    author: str
    body: str
    at: datetime
    updated: datetime
    by_app: bool = False
    asks_for_changes: bool = False  # of a review
    approves: bool = False
    position: InlinePosition | None = None  # of an inline comment

    @property
    def source(self) -> str:
        return f"{self.kind}:{self.id}"

    @property
    def root(self) -> int:
        """Return the id of the inline comment that began this one's thread."""
        return (self.position and self.position.reply_to) or self.id


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    branch: str
    base: str
    merged: bool
    from_fork: bool
    conflicts: bool = False  # with its base, once GitHub has worked that out
    draft: bool = False
    merge_commit: str | None = None  # The base moved to it when the pull request was merged.
    commits: int = 0


@dataclass(frozen=True)
class Thread:
    number: int
    title: str
    open: bool
    remarks: Sequence[Remark]  # oldest first, starting with the issue's body
    is_pull: bool = False
    pull: Pull | None = None  # only where the thread was read whole
    url: str = ""
    watched: bool = False  # its body has the reaction that `react` gives
    unread: int = 0  # older comments, of a linked thread
    deleted: bool = False
    moved_to: str | None = None  # of a transferred issue: `owner/name#number`, or empty if that is hidden


@dataclass(frozen=True)
class CiCheck:
    """A check run, a commit status, or a workflow that has no job to show. A rerun has a new id."""

    id: str
    name: str
    state: CheckState
    summary: str = ""
    run: int | None = None  # what `rerun` takes, where it can be run again
    run_goes_on: bool = False
    workflow: str = ""
    note: str = ""  # why code cannot mend it, or who can release it; never the check's own words
    url: str = ""


class Forge(Protocol):
    def default_branch(self) -> str: ...

    def account(self) -> Author | None:
        """Return the bot's account, as a commit names it. Only the first call makes a request."""

    def pull_ref(self, number: int) -> str:
        """Return the ref of a pull request's head. It makes no request, and nor does `is_pull_template`."""

    def is_pull_template(self, path: str) -> bool: ...

    def thread(self, number: int) -> Thread: ...

    def linked(self, number: int) -> Thread:
        """Return a thread with only its body and its latest comments. One that has moved has no remarks."""

    def diff(self, number: int) -> str:
        """Return the patches of a pull request's first hundred files."""

    def resolved_threads(self, number: int) -> set[int]:
        """Return a pull request's resolved review threads, each by the id of its first comment."""

    def issue_as_of(self, number: int, moment: datetime) -> tuple[str, str]:
        """Return an issue's title and body as they were before any edit made after `moment`."""

    def can_write(self, login: str) -> bool: ...

    def react(self, remark: Remark) -> None: ...

    def post(self, number: int, body: str) -> int:
        """Add a comment and return its id. A failed post may have landed, so it is never repeated by itself."""

    def edit(self, comment: int, body: str) -> None: ...

    def find_pull(self, branch: str) -> Pull | None: ...

    def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool = False) -> Pull:
        """Open a pull request. Where the repository has no drafts, it is an ordinary one."""

    def set_draft(self, number: int, *, draft: bool) -> None:
        """Make a pull request a draft, or ready for review, unless it already is so."""

    def edit_pull(self, number: int, body: str) -> None: ...

    def request_review(self, number: int, login: str) -> None: ...

    def reply(self, number: int, inline: int, body: str) -> None:
        """Reply in a review thread. A failed request is never repeated by itself."""

    def comment_on_line(self, number: int, commit: str, path: str, line: int | None, body: str) -> None:
        """Comment on a line, or on its file if the diff lacks that line. It is never repeated by itself."""

    def open_issue(self, title: str, body: str) -> int:
        """Open an issue and return its number. A failed request is never repeated by itself."""

    def issues_since(self, moment: datetime) -> list[Thread]:
        """Return the issues and pull requests updated since then, each with only its body and its label."""

    def comments_since(self, moment: datetime) -> list[Remark]: ...

    def checks(
        self, commit: str, workflows: Mapping[str, bytes] = {}, base: str = "", branch: str = ""
    ) -> list[CiCheck]:
        """Return a commit's checks but for the bot's own, and those of `workflows` that have yet to start."""

    def log_of(self, check: CiCheck) -> str: ...

    def rerun(self, run: int) -> None: ...

    def status(self, commit: str, context: str) -> CiCheck | None: ...

    def set_status(self, commit: str, context: str, *, state: StatusState, description: str) -> None: ...
