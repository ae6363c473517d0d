"""All that is known of a test runner, one file for each. A command may chain several, so all are asked."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Mapping
from pathlib import Path

from gitbeat.core.languages.output import plain_lines
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.cargo import Cargo
from gitbeat.core.languages.runners.go import GoTest
from gitbeat.core.languages.runners.injection import Injection
from gitbeat.core.languages.runners.jest import Jest
from gitbeat.core.languages.runners.loads import read_loads
from gitbeat.core.languages.runners.mocha import Mocha
from gitbeat.core.languages.runners.node import NodeTest
from gitbeat.core.languages.runners.pytest import Pytest
from gitbeat.core.languages.runners.records import Reader, read_records
from gitbeat.core.languages.runners.results import Recording, Selection
from gitbeat.core.languages.runners.titles import as_written
from gitbeat.core.languages.runners.unittest import Unittest
from gitbeat.core.mount import Mount

RUNNERS = (Pytest(), Unittest(), NodeTest(), Jest(), Mocha(), Cargo(), GoTest())


def ran_no_test(output: str) -> bool:
    """Return whether a command's output shows that it ran no test."""
    lines = plain_lines(output)
    counts = [count for runner in RUNNERS for count in runner.counts(lines)]
    return bool(counts) and not any(counts)


def instrument(
    line: str, folder: Path, root: Path, env: Mapping[str, str], selection: Selection | None, mount: Mount
) -> tuple[str, dict[str, str]]:
    """Return the line and the variables with which any known runner records its tests in `folder`."""
    injection = Injection(line, folder, root, env, selection, mount)
    for runner in RUNNERS:
        runner.inject(injection)
    return injection.finish()


def make_lenient(folder: Path) -> None:
    """Have each runner that comes to its end exit with 0, so that the rest of the command runs too."""
    (folder / "lenient").touch()


def ask_for_a_listing(folder: Path) -> None:
    """Have each runner that can do so skip all of its tests, and exit with 0."""
    (folder / "listing").touch()


def gave_a_listing(folder: Path) -> bool:
    return os.path.lexists(folder / "listed")


def recorded_bytes(folder: Path) -> int:
    """Return a number that grows while tests start and end."""
    with contextlib.suppress(OSError), os.scandir(folder / "results") as entries:
        return sum(each.stat(follow_symlinks=False).st_size for each in entries)
    return 0


def is_one_runner(line: str) -> bool:
    """Return whether the line is a runner with nothing after it, as `&&`, make or npm could add."""
    return (
        "&&" not in line
        and any(re.search(rf"(?<![\w:-])(?:{runner.command})(?!\S)", line) for runner in RUNNERS)
        and not re.search(r"\b(?:make|npm|pnpm|yarn) ", line)
    )


def collect(folder: Path, root: Path, mount: Mount) -> Recording | None:
    """Read what the runners recorded. Return None if none reported, so that only the exit code is known."""

    def reader(runner: TestRunner) -> Reader:
        return lambda lines, root: runner.records(map(mount.outward, lines), root)

    readers = {runner.log: reader(runner) for runner in RUNNERS if runner.log}
    root = root.resolve()
    recording, loads = read_records(folder / "results", root, readers)
    if recording and recording.finished and loads:
        loaded = read_loads(folder, loads, recording.results, root, mount)
        recording = dataclasses.replace(recording, loaded=loaded)
    return recording and as_written(recording, root)
