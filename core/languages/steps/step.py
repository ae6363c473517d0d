"""One simple command, and where the project runs it."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, Self

from gitbeat.core.languages.shell import unquoted

# These stand for text that only a run could tell, for a secret, and for scripts too deep or too many to read.
UNKNOWN, SECRET, UNREAD = "\ue000", "\ue001", "\ue002"


class Need(NamedTuple):
    """What must be installed before a step can run."""

    kind: Literal["package", "requirements", "extra", "group", "hook"]
    name: str


@dataclass(frozen=True, eq=False)
class Caller:
    """A line such as `npm run lint`, which can stand for all the steps that it runs."""

    step: "ShellStep"
    size: int


@dataclass(frozen=True)
class ShellStep:
    words: tuple[str, ...] = ()  # as the shell gets them, with their quotes
    folder: str = "."
    env: tuple[tuple[str, str], ...] = ()  # what CI or a task runner sets for it
    assignments: tuple[str, ...] = ()  # what a shell line sets for it, as written
    trail: tuple[str, ...] = ()  # the files that led to it
    names: tuple[str, ...] = ()  # of the scripts or targets around it, the innermost last
    language: str = ""  # of the file that holds it, if that has one
    needs: tuple[Need, ...] = ()
    callers: tuple[Caller, ...] = ()  # the outermost first
    opaque: bool = False  # It is a loop, a condition or a pipeline, which only its caller can run.
    inner: tuple["ShellStep", ...] = ()  # what an opaque step may run
    feed: str = ""  # what goes before it, to give it its files
    kind: str = ""  # test, lint, format or build
    by_name: bool = False  # Only its script's name tells its kind.
    is_fetched: bool = False  # `npx` starts it, and would download it if need be.

    @cached_property
    def argv(self) -> list[str]:
        return [unquoted(word) for word in self.words]

    @cached_property
    def command(self) -> str:
        """Return the text that patterns match: no quotes, and no folder or `python -m` before the program."""
        text = " ".join([posixpath.basename(self.argv[0]), *self.argv[1:]]) if self.words else ""
        return re.sub(r"^python[\d.]* (?:-[WX] ?\S+ |-[a-ln-z]+ )*-[A-Za-z]?m ", "", text)

    @property
    def program(self) -> str:
        return self.command.partition(" ")[0]

    @property
    def script(self) -> str:
        """Return the name of the script or target that holds it."""
        return self.names[-1] if self.names else ""

    def running(self, *words: str) -> Self:
        """Return it with other words, so that its callers no longer stand for it."""
        return self if words == self.words else replace(self, words=words, callers=())

    def plus(self, *words: str) -> Self:
        return self.running(*self.words, *words)

    def setting(self, *assignments: str) -> Self:
        return replace(self, assignments=(*self.assignments, *assignments))

    def fed_by(self, feed: str) -> Self:
        return replace(self, feed=feed, callers=())

    def inside(self, path: str, name: str = "", language: str = "") -> Self:
        """Return the place of the steps in a script that it calls."""
        return replace(
            self,
            words=(),
            trail=tuple(dict.fromkeys([*self.trail, path])),
            names=(*self.names, name) if name else self.names,
            language=language or self.language,
        )

    def moved(self, folder: str) -> Self:
        return replace(self, folder=posixpath.normpath(posixpath.join(self.folder, folder)))

    def needing(self, needs: Iterable[Need]) -> Self:
        return replace(self, needs=tuple(dict.fromkeys([*self.needs, *needs])))

    def values(self, *options: str) -> list[str]:
        """Return what it gives to these options, as `-e x` or `--env=x`."""
        found = []
        for word, after in pairwise([*self.argv, ""]):
            name, equals, value = word.partition("=")
            if name in options:
                found.append(value if equals else after)
        return found

    def value(self, *options: str) -> str:
        return next(iter(self.values(*options)), "")

    def without(self, flags: str = "", valued: str = "") -> Self:
        """Return it without the options that match these patterns. Those of the second take a value."""
        kept, awaits_value = [], False
        for word, plain in zip(self.words, self.argv, strict=True):
            name = plain.partition("=")[0]
            is_value = awaits_value and not plain.startswith("-")
            awaits_value = False
            if is_value:
                continue
            if valued and re.fullmatch(valued, name):
                awaits_value = name == plain
            elif not (flags and re.fullmatch(flags, name)):
                kept.append(word)
        return self.running(*kept)
