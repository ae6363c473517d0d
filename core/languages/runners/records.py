"""Reading what reporters wrote. The command could write there too, so none of it is trusted.

Each process has a file of JSON lines: `["begin"]`, then `[OUTCOME or "running", path, names, row]` as tests
go by, and `["end"]`. A result may add its place in its table. `["loads", name]` names the record of the
files that the process loaded.
"""

import contextlib
import itertools
import json
import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, get_args

from gitbeat.core.errors import GitbeatError
from gitbeat.core.languages.runners.results import Outcome, Recording, TestResult

MAX_BYTES = 250_000_000
MAX_FILES = 50_000
MAX_RESULTS = 500_000
MAX_NAME_BYTES = 100_000_000  # of all results together
_LINE_BYTES = 1_000_000
_OUTCOMES = {outcome: outcome for outcome in get_args(Outcome)}


class Placed(NamedTuple):
    """A result from a runner that may report the rows of a table in another order."""

    result: TestResult
    place: int


class LoadsIn(NamedTuple):
    name: str


class Started(NamedTuple):
    test: TestResult


# "broken" is anything that makes the record incomplete.
Record = TestResult | Placed | LoadsIn | Started | Literal["end", "broken"]
Reader = Callable[[Iterator[str], Path], Iterator[Record]]


def open_regular(path: Path) -> BinaryIO:
    """Open a regular file. Raise OSError for a link, and for a pipe or the like without waiting on it."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "Not a regular file")
    return os.fdopen(descriptor, "rb")


def source(root: Path, path: str) -> str:
    """Return the text of a file in the checkout that a log names, or nothing."""
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        if (file := (root / path).resolve()).is_relative_to(root):
            with open_regular(file) as opened:
                return opened.read(5 * _LINE_BYTES).decode(errors="replace")
    return ""


def inside(root: Path, path: Path) -> str:
    """Return the path from the root, or nothing if it lies outside."""
    found = os.path.relpath(os.path.realpath(path), root)
    return "" if found.split("/")[0] == ".." else found


def read_records(
    folder: Path, root: Path, readers: Mapping[str, Reader]
) -> tuple[Recording | None, set[str]]:
    """Return the recording, and the names of the records of loads. There are none unless each runner has one."""
    try:
        if folder.is_symlink():
            raise OSError
        with os.scandir(folder) as entries:
            files = sorted(
                (
                    entry.stat(follow_symlinks=False).st_mtime_ns,
                    entry.name,
                    entry.stat(follow_symlinks=False).st_size,
                )
                for entry in itertools.islice(entries, MAX_FILES + 1)
            )
    except OSError:
        return Recording([], finished=False), set()
    if not files:
        return None, set()
    if len(files) > MAX_FILES or sum(size for _, _, size in files) > MAX_BYTES:
        raise GitbeatError(f"The record of the tests is over {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files.")
    results: list[TestResult] = []
    whole_files: set[TestResult] = set()  # which each parallel worker reports again
    places: dict[int, int] = {}  # by a result's index
    loads: dict[str, str] = {}  # by the record that names it
    finished, running, size = True, None, 0
    for _, name, _ in files:
        ended = False
        started: dict[tuple[object, ...], TestResult] = {}
        for record in _read(folder / name, root, readers.get(Path(name).suffix, _reported)):
            if isinstance(record, Placed):
                places[len(results)] = record.place
                record = record.result
            if isinstance(record, str):
                ended, finished = record == "end", finished and record == "end"
            elif isinstance(record, LoadsIn):
                loads[name] = record.name
            elif isinstance(record, Started):
                started[record.test.key] = record.test
            elif record not in whole_files:
                started.pop(record.key, None)
                names = tuple(map(sys.intern, record.names))
                results.append(
                    TestResult(sys.intern(record.path), names, sys.intern(record.row), record.outcome)
                )
                size += sum(len(name) + 8 for name in names) + len(record.row)
                if not names:
                    whole_files.add(record)
            if len(results) + len(started) > MAX_RESULTS or size > MAX_NAME_BYTES:
                raise GitbeatError(f"The record of the tests is too large: at most {MAX_RESULTS:,} are read.")
        if not ended:
            finished, running = False, running or next(reversed(started.values()), None)
    recording = Recording(_in_table_order(results, places), finished, running)
    return recording, set(loads.values()) if len(loads) == len(files) else set()


def _in_table_order(results: list[TestResult], places: Mapping[int, int]) -> list[TestResult]:
    """Sort the rows of each test among themselves, and move nothing else."""
    tables = defaultdict(list)
    for index, result in enumerate(results):
        if index in places:
            tables[result.function].append(index)
    ordered = results.copy()
    for indexes in tables.values():
        for to, index in zip(indexes, sorted(indexes, key=places.__getitem__), strict=True):
            ordered[to] = results[index]
    return ordered


def _read(path: Path, root: Path, reader: Reader) -> Iterator[Record]:
    try:
        with open_regular(path) as file:
            lines = iter(lambda: file.readline(_LINE_BYTES), b"")
            yield from reader((line.decode(errors="replace").rstrip("\r\n") for line in lines), root)
    except (OSError, ValueError):
        yield "broken"


def _reported(lines: Iterator[str], root: Path) -> Iterator[Record]:
    for line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        match record:
            case ["begin"]:
                pass
            case ["end"]:
                yield "end"
            case ["loads", str(name)] if len(name) < 256:
                yield LoadsIn(name)
            case [str(kind), str(path), list(names), str(row), *rest] if _sound(kind, path, names):
                result = TestResult(
                    _text(path), tuple(map(_text, names)), _text(row), _OUTCOMES.get(kind, "failed")
                )
                if kind == "running":
                    yield Started(result)
                elif rest and isinstance(rest[0], int):
                    yield Placed(result, rest[0])
                else:
                    yield result
            case _:
                yield "broken"


def _sound(kind: str, path: str, names: list[object]) -> bool:
    inside = not path.startswith("/") and ".." not in path.split("/") and "\0" not in path
    return (
        inside and (kind == "running" or kind in _OUTCOMES) and all(isinstance(name, str) for name in names)
    )


def _text(text: str) -> str:
    """Replace half of a surrogate pair, which JSON can hold and which could not be printed or stored."""
    return text if text.isascii() else text.encode(errors="replace").decode()
