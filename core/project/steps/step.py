"""One simple command, and where the project runs it."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

UNKNOWN = "\ue000"  # stands for text that only a run could tell
SECRET = "\ue001"
UNREAD = "\ue002"  # stands for scripts that were too deep or too many to read


class Need(NamedTuple):
    """What must be installed before a step can run."""

    kind: Literal["package", "requirements", "extra", "group", "hook"]
    name: str


@dataclass(frozen=True, eq=False)
class Call:
    """A line such as `npm run lint`, which can stand for all the steps that it runs."""

    step: "Step"
    size: int


@dataclass(frozen=True)
class Step:
    words: tuple[str, ...] = ()  # as the shell gets them, with their quotes
    folder: str = "."
    env: tuple[tuple[str, str], ...] = ()  # what CI or a task runner sets for it
    assignments: tuple[str, ...] = ()  # what a shell line sets for it, as written
    trail: tuple[str, ...] = ()  # the files that led to it
    names: tuple[str, ...] = ()  # of the scripts or targets around it, the innermost last
    language: str = ""  # of the file that holds it, if that has one
    needs: tuple[Need, ...] = ()
    calls: tuple[Call, ...] = ()  # the outermost first
    opaque: bool = False  # a loop, a condition or a pipeline, which only its caller can run
    inner: tuple["Step", ...] = ()  # what an opaque step may run
    feed: str = ""  # what goes before it, to give it its files
    kind: str = ""  # test, lint, format or build
    by_name: bool = False  # only its script's name tells its kind
    is_fetched: bool = False  # `npx` starts it, and would download it if need be

    @cached_property
    def argv(self) -> list[str]:
        return [unquoted(word) for word in self.words]

    @cached_property
    def command(self) -> str:
        """For patterns to match: with no quotes, and no folder or `python -m` before the program."""
        text = " ".join([posixpath.basename(self.argv[0]), *self.argv[1:]]) if self.words else ""
        return re.sub(r"^python[\d.]* (?:-[WX] ?\S+ |-[a-ln-z]+ )*-[A-Za-z]?m ", "", text)

    @property
    def program(self) -> str:
        return self.command.partition(" ")[0]

    def running(self, words: Iterable[str]) -> Self:
        """With other words, so that its callers no longer stand for it."""
        changed = tuple(words)
        return self if changed == self.words else replace(self, words=changed, calls=())

    def inside(self, path: str, name: str = "", language: str = "") -> Self:
        """The place of the steps in a script that it calls."""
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
        """What it gives to these options, as `-e x` or `--env=x`."""
        found = []
        for word, after in zip(self.argv, [*self.argv[1:], ""], strict=False):
            name, equals, value = word.partition("=")
            if name in options:
                found.append(value if equals else after)
        return found

    def without(self, flags: str = "", valued: str = "") -> Self:
        """Both are patterns for options. Those of the second take a value."""
        kept, skip = [], False
        for word, plain in zip(self.words, self.argv, strict=True):
            name = plain.partition("=")[0]
            if skip and not plain.startswith("-"):
                skip = False
            elif valued and re.fullmatch(valued, name):
                skip = name == plain
            else:
                skip = False
                kept += [] if flags and re.fullmatch(flags, name) else [word]
        return self.running(kept)


def unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word)) if re.search(r"""['"\\]""", word) else word
    except ValueError:
        return word


def quoted(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(shlex.quote, words))
