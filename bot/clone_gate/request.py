"""What a person or a workflow asks to have gated."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gitbeat.core.errors import UsageError
from gitbeat.core.text import nearest
from gitbeat.core.verdict import KINDS


@dataclass(frozen=True)
class ReviewRequest:
    text: str = ""  # what the person says that the change is for; without it, the commits' messages serve
    description: str = ""  # of the pull request, by its author
    budget: float | None = None  # in dollars; by default the config's


@dataclass(frozen=True)
class Start:
    """A checkout as it stood at some time, uncommitted changes included. Its tree is in gitbeat's own store."""

    head: str
    tree: str


@dataclass(frozen=True)
class Request:
    commit: str | None = None  # or a range; with none, the checkout as it stands
    base: str | None = None
    default_branch: str | None = None  # its full ref, where the caller knows it
    config_file: Path | None = None
    commands: Mapping[str, str] = field(default_factory=dict)  # these overrule the config's
    trusts_checkout: bool = True  # whether an uncommitted config is the person's own
    accepted: Sequence[str] = ()
    review: ReviewRequest | None = None
    start: Start | None = None  # It takes the place of the base, if the clone and the store still have it.
    quickly: bool = False
    needs_proof: bool = False


def acceptable(names: Sequence[str]) -> Sequence[str]:
    """Raise for a plain word that names nothing. Anything else is taken for a test's id."""
    known = [*KINDS, "proof", "review", "secrets"]
    for name in names:
        if name not in known and re.fullmatch(r"[\w-]*", name):
            raise UsageError(
                f"--accept does not know `{name}`. Did you mean `{nearest(name, known)}`? Give a test's whole id, "
                f"as in tests/test_a.py::test_b, or one of: {', '.join(known)}."
            )
    return names
