"""What a toolchain's file says about it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.tracked import Project

TOOLS = "$HOME/.tools"  # where `setup` puts the programs that it fetches
_TAKES_A_PATH = re.compile(
    r"-[rcp]|--(?:require|config\S*|import|loader|file|setup\S*|ignore\S*|exclude|root\S*|dir|project|deselect|opts"
    r"|experimental-loader|preload|bootstrap|tsconfig|env-file|ds|settings)"
)


@dataclass(frozen=True)
class Guess:
    line: str
    source: str  # the files that suggest it


class Toolchain:
    name = ""
    program = ""  # what must be on PATH
    language = ""
    manifests = ""
    # Patterns for the start of a command.
    runners = "(?!)"
    linters = "(?!)"
    builders = "(?!)"

    test_id = ""  # what `test_one` takes
    test_report = ""
    traps: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()  # for the person, where traps are for the executor

    def __init__(self, project: Project) -> None:
        self.project = project
        self.manifest = project.first(*self.manifests.split()) or ""

    @classmethod
    def is_loose(cls, project: Project) -> bool:
        """Whether the root is such a project, though it has no manifest."""
        return False

    def holds(self, folder: str) -> bool:
        return self.project.folder == "." or f"{folder}/".startswith(f"{self.project.folder}/")

    def covers(self, folder: str) -> bool:
        """Whether its own commands stand for a project in that folder below it."""
        return True

    def scripts(self, kind: str) -> Iterator[Guess]:
        """The project's own ways to run "test", "lint", "format" or "build" outside CI, the best first."""
        return iter(())

    def other_linters(self) -> Iterator[Guess]:
        """Those that the project runs where steps cannot be read, as in a loop, an action or a hook."""
        return iter(())

    def conventions(self, kind: str) -> Iterator[Guess]:
        """What such a project usually runs."""
        return iter(())

    def fitted(self, step: Step) -> Step | None:
        """The step as it can run here, with no network. None leaves it out."""
        return step

    def spelt(self, step: Step) -> Step:
        """With what must go before a program that was taken out of its script."""
        return step

    def path(self, steps: Sequence[Step]) -> list[str]:
        """The folders that these need on PATH."""
        return []

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        """Installs all that these need. It is asked before any line is written."""
        return None

    def build(self) -> Iterator[Guess]:
        return iter(())

    def test_one(self, test: Step) -> Step | None:
        return None

    def on_one_file(self, test: Step, start: int) -> Step:
        """With `{id}` for the paths among its words from `start` on."""
        here = self.project.below(posixpath.relpath(test.folder, self.project.folder))

        def is_path(at: int) -> bool:
            word = posixpath.normpath(test.argv[at])
            is_named = (
                word == "." or re.search(r"[*/]", test.argv[at]) or word in here or here.below(word).files
            )
            return (
                bool(is_named) and not word.startswith("-") and not _TAKES_A_PATH.fullmatch(test.argv[at - 1])
            )

        words = [word for at, word in enumerate(test.words) if at < start or not is_path(at)]
        return replace(test, words=(*words, "{id}"), calls=())
