"""Replies that go wrong, for a script to give in place of an answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fault:
    status: int
    message: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Broken:
    """`error` is the type of an error event to end on. Without one, the stream just stops."""

    error: str | None = None


def fail(status, message="", headers=None):
    return Fault(status, message, headers or {})


def broken(error=None):
    return Broken(error)
