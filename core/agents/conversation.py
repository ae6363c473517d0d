"""What the tool loop needs from a model API, in words that fit every provider."""

import base64
import operator
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Literal, Protocol

from gitbeat.core.errors import GitbeatError

CALL_SECONDS = 1200


class ModelError(GitbeatError):
    """The model gave no usable reply, and retries are used up or would not help."""

    @property
    def summary(self) -> str:
        """Return the first line, which is gitbeat's own. What follows it may be a model's words."""
        return str(self).partition("\n")[0]


class Rejected(ModelError):
    """The server was reached, and would not take what the request held."""


class Wasted(ModelError):
    """A call gave no usable reply, and still has to be paid for."""

    def __init__(self, message: str, usage: "Usage") -> None:
        super().__init__(message)
        self.usage = usage


@dataclass(frozen=True)
class Rates:
    """The rates are in US dollars per million tokens. Cache writes are the five-minute kind."""

    input: float
    cache_read: float
    cache_write: float
    output: float


@dataclass(frozen=True)
class Model:
    """A role's model, as the operator set it."""

    provider: str  # This stands before the colon, as "anthropic" and "command" do.
    name: str  # This is the model's id, or the shell line.
    setting: str  # Error messages name this variable, such as GITBEAT_PLANNER.
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    key_advice: str | None = None  # The other settings may suggest what to do about a missing key.
    is_configured: bool = True  # A default model with no key and no address is not.
    effort: str | None = None
    rates: Rates | None = None  # The operator may give a price of their own.
    workspace: str | None = None  # An Anthropic key that is tied to no workspace needs one named.
    place: str | None = None  # This is the cloud's region, or the Foundry resource.
    project: str | None = None  # Vertex AI bills this project.
    seconds: float = CALL_SECONDS  # One call may take this long, with its retries.

    @property
    def label(self) -> str:
        """Return the name that the log and the thread use. A shell line may hold a secret."""
        return "command" if self.provider == "command" else self.name


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Image:
    media_type: str
    content: bytes = field(repr=False)

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.content).decode()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.encoded}"


@dataclass(frozen=True)
class View:
    """All that a role sees when its run starts. The turns alternate, from a user turn to a user turn."""

    system: str
    turns: Sequence[Turn]
    images: Sequence[Image] = ()  # They go with the last turn.


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]  # This is a JSON Schema.


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object  # The tool validates whatever the model sent.


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Usage:
    """Tokens of one call. The three kinds of input do not overlap."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Reply:
    """`stop` says what the loop does next.

    done: the model has finished its turn. tools: run `calls`. cut: it ran out of output tokens, and
    `calls` is empty. again: send once more, adding nothing. refused, overflow: the run cannot go on.
    """

    text: str
    calls: Sequence[ToolCall]
    stop: Literal["done", "tools", "cut", "again", "refused", "overflow"]
    usage: Usage


class ModelConversation(Protocol):
    """One run with one model. Messages are only ever appended, since providers bind thinking to them."""

    def send(self) -> Reply:
        """Ask for the next reply and append it. Raises ModelError or Cancelled."""

    def add_results(self, results: Sequence[ToolResult]) -> None:
        """Answer every call of the last reply."""

    def add_text(self, text: str) -> None:
        """Append a user turn."""
