"""C and C++, with CMake and CTest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.bot.setup.steps.step import Step
from gitbeat.bot.setup.toolchains.base import Guess, Toolchain

_FOLDER = "cmake-build"  # `build` is sometimes a folder of the project's own


class CMake(Toolchain):
    name = "CMake"
    language = program = "cmake"
    manifests = "CMakeLists.txt"
    runners = "ctest"
    test_id = "a test's name, as `ctest -N` lists it"
    test_report = f"{_FOLDER}/junit.xml"

    def conventions(self, kind: str) -> Iterator[Guess]:
        files = (self.manifest, "*/CMakeLists.txt")
        if kind == "test" and self.project.mentioning(
            r"(?i:enable_testing|include *\( *CTest|add_test)", *files
        ):
            yield Guess("ctest", self.manifest)

    def fitted(self, step: Step) -> Step | None:
        if step.program != "ctest":
            return None
        options = f"--test-dir {_FOLDER} --output-on-failure --no-tests=error --output-junit junit.xml"
        return replace(step, folder=self.project.folder, env=()).running(["ctest", *options.split()])

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        """Configuring may fetch, as FetchContent does. It also turns on the project's option for its tests."""
        declared = re.findall(
            r"(?im)^\s*(?:cmake_dependent_)?option *\(\s*(\w+)", self.project.text(self.manifest)
        )
        wanted = [
            name
            for name in declared
            if re.search(r"(?i)(?:^|BUILD_|ENABLE_|WITH_|^[^_]+_)(?:UNIT_?)?TEST(?:S|ING)?$", name)
        ]
        options = [f"-D{name}=ON" for name in dict.fromkeys(wanted)]
        return Guess(" ".join([f"cmake -S . -B {_FOLDER}", *options]), self.manifest)

    def build(self) -> Iterator[Guess]:
        yield Guess(f'cmake --build {_FOLDER} --parallel "$(getconf _NPROCESSORS_ONLN)"', self.manifest)

    def test_one(self, test: Step) -> Step | None:
        return test.running([*test.words, "-R", "^{id}$"])
