"""Reading what reporters wrote. The command could write there too, so none of it is trusted.

Each process has a file of JSON lines: `["begin"]`, then `[OUTCOME or "running", path, names, row]` as tests
go by, and `["end"]`.
"""

import contextlib
import itertools
import json
import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from gitbeat.core.errors import GitbeatError
from gitbeat.core.languages.runners.results import Outcome, Recording, TestResult

MAX_BYTES = 250_000_000
MAX_FILES = 50_000
MAX_RESULTS = 500_000
MAX_NAME_BYTES = 100_000_000  # of all results together
_LINE_BYTES = 1_000_000
_OUTCOMES = {outcome: outcome for outcome in get_args(Outcome)}

# A result, a test that started, the runner's end, or something that makes the record incomplete.
Record = TestResult | tuple[Literal["running"], TestResult] | Literal["end", "broken"]
Reader = Callable[[Iterator[str], Path], Iterator[Record]]


def open_regular(path: Path) -> BinaryIO:
    """Raises OSError for a link, and for a pipe or the like without waiting on it."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "Not a regular file")
    return os.fdopen(descriptor, "rb")


def source(root: Path, path: str) -> str:
    """The text of a file in the checkout that a log names, or nothing."""
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        if (file := (root / path).resolve()).is_relative_to(root):
            with open_regular(file) as opened:
                return opened.read(5 * _LINE_BYTES).decode(errors="replace")
    return ""


def inside(root: Path, path: Path) -> str:
    """From the root, or empty for what lies outside it."""
    found = os.path.relpath(os.path.realpath(path), root)
    return "" if found.split("/")[0] == ".." else found


def read_records(folder: Path, root: Path, readers: Mapping[str, Reader]) -> Recording | None:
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
        return Recording([], finished=False)
    if not files:
        return None
    if len(files) > MAX_FILES or sum(size for _, _, size in files) > MAX_BYTES:
        raise GitbeatError(f"The record of the tests is over {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files.")
    results: list[TestResult] = []
    whole_files: set[TestResult] = set()  # which each parallel worker reports again
    finished, running, size = True, None, 0
    for _, name, _ in files:
        ended = False
        started: dict[tuple[object, ...], TestResult] = {}
        for record in _read(folder / name, root, readers.get(Path(name).suffix, _reported)):
            if isinstance(record, str):
                ended, finished = record == "end", finished and record == "end"
            elif not isinstance(record, TestResult):
                started[record[1][:3]] = record[1]
            elif record not in whole_files:
                started.pop(record[:3], None)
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
    return Recording(results, finished, running)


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
            case [str(kind), str(path), list(names), str(row)] if _sound(kind, path, names):
                result = TestResult(
                    _text(path), tuple(map(_text, names)), _text(row), _OUTCOMES.get(kind, "failed")
                )
                yield ("running", result) if kind == "running" else result
            case _:
                yield "broken"


def _sound(kind: str, path: str, names: list[object]) -> bool:
    inside = not path.startswith("/") and ".." not in path.split("/") and "\0" not in path
    return (
        inside and (kind == "running" or kind in _OUTCOMES) and all(isinstance(name, str) for name in names)
    )


def _text(text: str) -> str:
    """JSON can hold half of a surrogate pair, which could not be printed or stored."""
    return text if text.isascii() else text.encode(errors="replace").decode()
