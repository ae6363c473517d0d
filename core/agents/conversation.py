"""What the tool loop needs from a model API, in words that fit every provider."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from gitbeat.core.errors import GitbeatError

CALL_SECONDS = 1200


class ModelError(GitbeatError):
    """The model gave no usable reply, and retries are used up or would not help."""

    @property
    def summary(self) -> str:
        """Ours alone. What follows the first line may be a model's words."""
        return str(self).partition("\n")[0]


class Rejected(ModelError):
    """The server was reached, and would not take what the request held."""


class Wasted(ModelError):
    """No usable reply, after a call that has to be paid for."""

    def __init__(self, message: str, usage: "Usage") -> None:
        super().__init__(message)
        self.usage = usage


@dataclass(frozen=True)
class Rates:
    """US dollars per million tokens. Cache writes are the five-minute kind."""

    input: float
    cache_read: float
    cache_write: float
    output: float


@dataclass(frozen=True)
class Model:
    """A role's model, as the operator set it."""

    provider: str  # what stands before the colon: "anthropic", "command"
    name: str  # the model's id, or the shell line
    setting: str  # the variable that chose it, such as GITBEAT_PLANNER, for error messages
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    key_advice: str | None = None  # what to do about a missing key, where the other settings suggest it
    is_configured: bool = True  # false for a default model that has no key and no address
    effort: str | None = None
    rates: Rates | None = None  # the operator's own price
    workspace: str | None = None  # Anthropic's, for a key that is tied to none
    seconds: float = CALL_SECONDS  # for one call, with its retries

    @property
    def label(self) -> str:
        """The name that the log and the thread use. A shell line may hold a secret, so it never shows."""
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
    images: Sequence[Image] = ()  # they go with the last turn


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object  # whatever the model sent; the tool validates it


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


class Conversation(Protocol):
    """One run with one model. Messages are only ever appended, since providers bind thinking to them."""

    def send(self) -> Reply:
        """Ask for the next reply and append it. Raises ModelError or Cancelled."""

    def add_results(self, results: Sequence[ToolResult]) -> None:
        """Answer every call of the last reply."""

    def add_text(self, text: str) -> None:
        """Append a user turn."""
