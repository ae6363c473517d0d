"""The commands of C and C++ projects, with CMake and CTest."""

import fnmatch
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import TOOLS, Convention, Guess, Toolchain
from gitbeat.core.paths import WORKFLOWS

_FOLDER = "cmake-build"  # `build` is sometimes a folder of the project's own
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp")
_OPTION = re.compile(r"(?im)^\s*(?:cmake_dependent_)?option *\(\s*(\w+)")
_FOR_TESTS = re.compile(r"(?i)(?:^|BUILD_|ENABLE_|WITH_|^[^_]+_)(?:UNIT_?)?TEST(?:S|ING)?$")
_FORMATTER_VERSION = re.compile(r"(?i)clang-?format(?:-?version: *['\"]?|-|==)(\d+)\b")


class CMakeToolchain(Toolchain):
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

    def conventions(self) -> Iterator[Convention]:
        has_tests = r"(?i:enable_testing|include *\( *CTest|add_test)"
        if self.project.mentioning(has_tests, self.manifest, "*/CMakeLists.txt"):
            yield "test", "ctest", self.manifest

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.program == "clang-format" and not step.by_name:
            return step.fed_by(f"git ls-files -z {shlex.join(self._formatted())} | xargs -0")
        if step.program != "ctest":
            return None
        options = f"--test-dir {_FOLDER} --output-on-failure --no-tests=error --output-junit junit.xml"
        return replace(step, folder=self.project.folder, env=()).running("ctest", *options.split())

    def _formatted(self) -> list[str]:
        """Return patterns for the sources in the folders that CI names, or else for all."""
        named = re.findall(r"(?:\bfind |(?:source|check-path): *)([\w./ '\"]+)", self._formatting_workflow())
        words = (word.removeprefix("./").rstrip("/") for word in re.findall(r"[\w./]+", " ".join(named)))
        folders = [f"{word}/" for word in words if word != "." and self.project.below(word).files] or [""]
        patterns = (f"{folder}*{end}" for folder in folders for end in _SOURCES)
        return [each for each in dict.fromkeys(patterns) if fnmatch.filter(self.project.files, each)]

    def _formatting_workflow(self) -> str:
        return self.project.text(self.project.mentioning("clang-format", WORKFLOWS) or "")

    def path(self, steps: Sequence[ShellStep]) -> list[str]:
        return [f"{TOOLS}/bin"] if any(step.program == "clang-format" for step in steps) else []

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        """Configure the build with its tests turned on. That may fetch, as FetchContent does."""
        declared = dict.fromkeys(_OPTION.findall(self.project.text(self.manifest)))
        options = [f"-D{name}=ON" for name in declared if _FOR_TESTS.search(name)]
        line = " ".join([f"cmake -S . -B {_FOLDER}", *options])
        if self.path(steps):
            # Each major version formats differently.
            major = _FORMATTER_VERSION.search(self._formatting_workflow())
            package = shlex.quote(f"clang-format=={major[1]}.*" if major else "clang-format")
            line += f' && python3 -m venv "{TOOLS}" && "{TOOLS}"/bin/pip install -q {package}'
        return Guess(line, self.manifest)

    def build(self) -> Iterator[Guess]:
        yield Guess(f'cmake --build {_FOLDER} --parallel "$(getconf _NPROCESSORS_ONLN)"', self.manifest)

    def test_one(self, test: ShellStep) -> ShellStep | None:
        return test.plus("-R", "^{id}$")
