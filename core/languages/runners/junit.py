"""JUnit XML, which nearly any runner can write."""

import functools
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gitbeat.core.errors import GitbeatError
from gitbeat.core.languages.runners.records import open_regular
from gitbeat.core.languages.runners.results import Names, Outcome, Recording, TestResult
from gitbeat.core.mount import Mount

MAX_BYTES = 30_000_000
_SOURCES = ("", "src/test/java/", "src/test/kotlin/", "src/test/scala/", "src/", "test/", "tests/")
_SUFFIXES = (".py", ".java", ".kt", ".scala", ".rb", ".php", ".cs", ".js", ".ts")


def read_junit(files: Sequence[Path], root: Path, mount: Mount) -> Recording:
    from junitparser import JUnitXml, JUnitXmlError

    if not files:
        raise GitbeatError("No test report was written: check that `commands.test_report` names it.")
    results: list[TestResult] = []
    left, places = MAX_BYTES, _Places(root, mount)
    for path in files:
        name = path.relative_to(root) if path.is_relative_to(root) else path
        try:
            if path.is_symlink() or (name != path and not path.resolve().is_relative_to(places.root)):
                raise GitbeatError(f"The test report {name} is behind a symbolic link: write a regular file.")
            with open_regular(path) as file:
                text = file.read(left + 1)
        except OSError as error:
            raise GitbeatError(f"The test report {name} cannot be read: {error.strerror}.") from error
        if (left := left - len(text)) < 0:
            raise GitbeatError(
                f"The test reports are over {MAX_BYTES // 10**6} MB: leave the tests' output out."
            )
        if b"<!ENTITY" in text.replace(b"\0", b""):  # which can expand without bound
            raise GitbeatError(f"The test report {name} is malformed: it declares XML entities.")
        try:
            results += _results(JUnitXml.fromstring(text)._elem, "", places)
        except (SyntaxError, ValueError, LookupError, RecursionError, JUnitXmlError) as error:
            raise GitbeatError(f"The test report {name} is cut off or malformed: {error}.") from error
    return Recording(results, finished=True)


class _Places:
    def __init__(self, root: Path, mount: Mount) -> None:
        self.root, self._mount = root.resolve(), mount
        self.find = functools.cache(self._find)

    def _file(self, name: str) -> str:
        path = os.path.realpath(self.root / self._mount.outward(name))
        inside = path.startswith(f"{self.root}/") and os.path.isfile(path)  # noqa: PTH113
        return os.path.relpath(path, self.root) if inside else ""

    def _find(self, file: str, classname: str) -> tuple[str, Names]:
        """Return the file, and what the class's name says beyond it."""
        if path := self._file(classname):
            return path, ()
        given = self._file(file)
        parts = classname.replace("$", ".").split(".")
        for end in range(min(len(parts), 20), 0, -1):
            stem = "/".join(parts[:end])
            for name in (f"{top}{stem}{suffix}" for top in _SOURCES for suffix in _SUFFIXES):
                if (path := self._file(name)) and given in ("", path):
                    # Java names a file after its class, and Python after its module.
                    return path, tuple(parts[end - parts[end - 1][:1].isupper() :])
        return given, (classname,) if classname else ()


def _results(suite: Any, file: str, places: _Places) -> Iterator[TestResult]:
    # By element, since runners nest suites, and put cases outside any, in ways that the schema does not know.
    for element in suite:
        own = element.get("file") or element.get("filepath") or file
        if element.tag in ("testsuite", "testsuites"):
            yield from _results(element, own, places)
        elif element.tag == "testcase":
            title, classname = element.get("name", ""), element.get("classname", "")
            said = {child.tag: child.get("message") for child in element}
            outcome: Outcome = "passed"
            if "failure" in said or "error" in said:
                outcome = "failed"
            elif "skipped" in said or element.get("status") in ("notrun", "disabled", "skipped"):
                outcome = "skipped"
            # pytest reports a whole file in these two ways.
            if said.get("error") == "collection failure" or said.get("skipped") == "collection skipped":
                outcome = "unloaded" if "error" in said else "skipped"
                yield TestResult(places.find(own, title)[0], (), "", outcome)
                continue
            path, groups = places.find(own, classname)
            name, bracket, row = title.partition("[")
            if not name or not row.endswith("]") or " " in name.strip():
                name, bracket, row = title, "", ""
            yield TestResult(path, (*groups, sys.intern(name)), sys.intern(bracket + row), outcome)
