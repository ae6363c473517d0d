""".NET."""

import shlex
from collections.abc import Iterator, Sequence

from gitbeat.bot.setup.steps.step import Step
from gitbeat.bot.setup.toolchains.base import Guess, Toolchain


class DotNet(Toolchain):
    name = ".NET"
    language = program = "dotnet"
    manifests = "*.sln *.slnx *.csproj *.fsproj"
    runners = "dotnet test"
    linters = "dotnet format"
    test_id = "a part of a test's full name, such as `SlugTests.Accents`"

    def conventions(self, kind: str) -> Iterator[Guess]:
        if kind == "test":
            yield Guess(f"dotnet test {shlex.quote(self.manifest)}", self.manifest)

    def fitted(self, step: Step) -> Step | None:
        if step.by_name:
            return step
        # It builds what has changed by itself, so it needs no `build`.
        step = step.without(
            "--no-build|--no-restore|--collect:.*|--logger:.*", "--collect|--logger|-l|--results-directory"
        )
        return step.running([*step.words[:2], "--no-restore", *step.words[2:]])

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        return Guess(f"dotnet restore {shlex.quote(self.manifest)}", self.manifest)

    def test_one(self, test: Step) -> Step | None:
        words = test.without(valued="--filter").words
        return test.running([*words[:2], "--filter", "FullyQualifiedName~{id}", *words[2:]])
