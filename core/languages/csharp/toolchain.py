"""The commands of .NET projects."""

import re
import shlex
from collections.abc import Iterator, Sequence

from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Convention, Guess, Toolchain

_SUITE = re.compile(r"(?:Tests?|Specs?)\.[cf]sproj$")
_BENCHMARK = re.compile("Perf|Benchmark")


class DotNetToolchain(Toolchain):
    name = ".NET"
    language = program = "dotnet"
    manifests = "*.sln *.slnx *.csproj *.fsproj"
    runners = "dotnet test"
    linters = "dotnet format"
    test_id = "a part of a test's full name, such as `SlugTests.Accents`"

    def conventions(self) -> Iterator[Convention]:
        # Benchmarks are often written as tests, and would run with the whole solution.
        suites = list(filter(_SUITE.search, self.project.files))
        wanted = [path for path in suites if not _BENCHMARK.search(path)]
        paths = wanted if wanted and wanted != suites else [self.manifest]
        yield "test", " && ".join(f"dotnet test {shlex.quote(path)}" for path in paths), self.manifest

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.by_name:
            return step
        # It builds what has changed by itself, so it needs no `build`.
        step = step.without(
            "--no-build|--no-restore|--collect:.*|--logger:.*", "--collect|--logger|-l|--results-directory"
        )
        return step.running(*step.words[:2], "--no-restore", *step.words[2:])

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        return Guess(f"dotnet restore {shlex.quote(self.manifest)}", self.manifest)

    def test_one(self, test: ShellStep) -> ShellStep | None:
        words = test.without(valued="--filter").words
        if test.trail == (self.project.path(self.manifest),):
            words = (*words[:-1], shlex.quote(self.manifest))  # The test may be in any of its suites.
        return test.running(*words[:2], "--filter", "FullyQualifiedName~{id}", *words[2:])
