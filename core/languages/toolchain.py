"""What `init` asks of each language's tools."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.step import ShellStep

TOOLS = "$HOME/.tools"  # where `setup` puts the programs that it fetches
_TAKES_A_PATH = re.compile(
    r"-[rcp]|--(?:require|config\S*|import|loader|file|setup\S*|ignore\S*|exclude|root\S*|dir|project|deselect|opts"
    r"|experimental-loader|preload|bootstrap|tsconfig|env-file|ds|settings)"
)


@dataclass(frozen=True)
class Guess:
    line: str
    source: str  # the files that suggest it


# A kind of command, its line, and the file that suggests it. With no such file, the line is not taken.
Convention = tuple[str, str, str | None]


class Toolchain:
    name = ""
    program = ""  # what must be on PATH
    language = ""
    manifests = ""
    # These patterns match the start of a command.
    runners = "(?!)"
    linters = "(?!)"
    builders = "(?!)"

    test_id = ""  # what `test_one` takes
    test_report = ""
    traps: tuple[str, ...] = ()  # for the executor
    advice: tuple[str, ...] = ()  # for the person

    def __init__(self, project: Project) -> None:
        self.project = project
        self.manifest = project.first(*self.manifests.split()) or ""

    @classmethod
    def is_loose(cls, project: Project) -> bool:
        """Return whether the root is such a project, though it has no manifest."""
        return False

    def holds(self, folder: str) -> bool:
        return self.project.folder == "." or f"{folder}/".startswith(f"{self.project.folder}/")

    def covers(self, folder: str) -> bool:
        """Return whether its own commands stand for a project in that folder below it."""
        return True

    def scripts(self, kind: str) -> Iterator[str]:
        """Yield the project's own lines for "test", "lint", "format" or "build" outside CI, the best first."""
        return iter(())

    def other_linters(self) -> Iterator[Guess]:
        """Yield the linters that the project runs where steps cannot be read, as in a loop or a hook."""
        return iter(())

    def conventions(self) -> Iterator[Convention]:
        """Yield what such a project usually runs, the best of each kind first."""
        return iter(())

    def fitted(self, step: ShellStep) -> ShellStep | None:
        """Return the step as it can run here, with no network, or None to leave it out."""
        return step

    def spelt(self, step: ShellStep) -> ShellStep:
        """Return the step with what must go before a program that was taken out of its script."""
        return step

    def path(self, steps: Sequence[ShellStep]) -> list[str]:
        """Return the folders that these steps need on PATH."""
        return []

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        """Return the line that installs all that these steps need. It is asked before any other line is written."""
        return None

    def build(self) -> Iterator[Guess]:
        return iter(())

    def test_one(self, test: ShellStep) -> ShellStep | None:
        return None

    def in_turn(self, lines: Iterable[str]) -> Guess | None:
        """Return one line that runs each of these once, or None if there are none."""
        line = " && ".join(dict.fromkeys(lines))
        return Guess(line, self.manifest) if line else None

    def on_one_file(self, test: ShellStep, start: int) -> ShellStep:
        """Return the step with `{id}` in place of the paths among its words from `start` on."""
        here = self.project.below(posixpath.relpath(test.folder, self.project.folder))

        def is_path(at: int) -> bool:
            word = posixpath.normpath(test.argv[at])
            if word.startswith("-") or _TAKES_A_PATH.fullmatch(test.argv[at - 1]):
                return False
            return bool(
                word == "." or re.search(r"[*/]", test.argv[at]) or word in here or here.below(word).files
            )

        words = [word for at, word in enumerate(test.words) if at < start or not is_path(at)]
        return test.running(*words, "{id}")
