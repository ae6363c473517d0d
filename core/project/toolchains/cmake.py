"""C and C++, with CMake and CTest."""

import fnmatch
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import TOOLS, Guess, Toolchain

_FOLDER = "cmake-build"  # `build` is sometimes a folder of the project's own
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp")


class CMake(Toolchain):
    name = "CMake"
    language = program = "cmake"
    manifests = "CMakeLists.txt"
    runners = "ctest"
    linters = "clang-format --dry-run --Werror$"
    test_id = "a test's name, as `ctest -N` lists it"
    test_report = f"{_FOLDER}/junit.xml"

    def other_linters(self) -> Iterator[Guess]:
        if ".clang-format" in self.project and (source := self.project.mentioning("clang-format", WORKFLOWS)):
            yield Guess("clang-format --dry-run --Werror", source)

    def conventions(self, kind: str) -> Iterator[Guess]:
        files = (self.manifest, "*/CMakeLists.txt")
        if kind == "test" and self.project.mentioning(
            r"(?i:enable_testing|include *\( *CTest|add_test)", *files
        ):
            yield Guess("ctest", self.manifest)

    def fitted(self, step: Step) -> Step | None:
        if step.program == "clang-format" and not step.by_name:
            return replace(step, feed=f"git ls-files -z {shlex.join(self._formatted())} | xargs -0", calls=())
        if step.program != "ctest":
            return None
        options = f"--test-dir {_FOLDER} --output-on-failure --no-tests=error --output-junit junit.xml"
        return replace(step, folder=self.project.folder, env=()).running(["ctest", *options.split()])

    def _formatted(self) -> list[str]:
        """The sources in the folders that CI names, or else all."""
        named = re.findall(r"(?:\bfind |(?:source|check-path): *)([\w./ '\"]+)", self._formatting_workflow())
        words = (
            word.removeprefix("./").rstrip("/") for each in named for word in re.findall(r"[\w./]+", each)
        )
        folders = [f"{word}/" for word in words if word != "." and self.project.below(word).files] or [""]
        patterns = (f"{folder}*{end}" for folder in folders for end in _SOURCES)
        return [each for each in dict.fromkeys(patterns) if fnmatch.filter(self.project.files, each)]

    def _formatting_workflow(self) -> str:
        return self.project.text(self.project.mentioning("clang-format", WORKFLOWS) or "")

    def path(self, steps: Sequence[Step]) -> list[str]:
        return [f"{TOOLS}/bin"] * any(step.program == "clang-format" for step in steps)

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
        line = " ".join([f"cmake -S . -B {_FOLDER}", *options])
        if self.path(steps):
            # Each major version formats differently.
            major = re.search(
                r"(?i)clang-?format(?:-?version: *['\"]?|-|==)(\d+)\b", self._formatting_workflow()
            )
            package = shlex.quote(f"clang-format=={major[1]}.*" if major else "clang-format")
            line += f' && python3 -m venv "{TOOLS}" && "{TOOLS}"/bin/pip install -q {package}'
        return Guess(line, self.manifest)

    def build(self) -> Iterator[Guess]:
        yield Guess(f'cmake --build {_FOLDER} --parallel "$(getconf _NPROCESSORS_ONLN)"', self.manifest)

    def test_one(self, test: Step) -> Step | None:
        return test.running([*test.words, "-R", "^{id}$"])
