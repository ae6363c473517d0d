"""`cargo test`."""

import functools
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from gitbeat.core.languages.output import between, plain_lines, total, without
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection
from gitbeat.core.languages.runners.records import Record, Started, inside, source
from gitbeat.core.languages.runners.results import Names, Outcome, TestResult
from gitbeat.core.languages.runners.titles import names_in

_PANIC = r"thread '.*panicked at "
_TEST = re.compile(r"test ([\w:#]+)(?: - should panic)? \.\.\. (ok$|FAILED$|ignored)?")
_DOCTEST = re.compile(r"(test |    )(\S+) - (.*?) ?\(line \d+\)(?: - [a-z ]+)?(?: \.\.\. (ok|ignored).*)?$")
_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


class Cargo(TestRunner):
    command = "cargo test"
    frames = r"/rustc/|/\.cargo/registry/"
    log = ".cargo"

    def inject(self, into: Injection) -> None:
        if not into.shim("cargo", "for_cargo.sh") or into.selection is None:
            return
        chosen = {path: tests for path, tests in into.selection.items() if path.endswith(".rs")}
        # Cargo's lists of sources escape spaces.
        files = (re.split("[/ ]", path)[-1] for path in chosen)
        (into.folder / "cargo-files").write_text("".join(f"{file}\n" for file in files))
        names = [names[-1] if names else "" for tests in chosen.values() for names in tests or [()]]
        if all(name.isidentifier() for name in names):
            (into.folder / "cargo-names").write_text("".join(f"{name}\n" for name in names))

    def records(self, lines: Iterator[str], root: Path) -> Iterator[Record]:
        """There is one log of each test binary, which lists its sources first, and one of cargo itself."""
        lines = filter(None, lines)
        workspace = Path(next(lines, "").removeprefix("gitbeat workspace "))
        if (second := next(lines, "")).startswith("gitbeat sources "):
            listed = re.findall(r"(?:\\ |\S)+", second.partition(".d: ")[2])
            files = [workspace / file.replace("\\ ", " ") for file in listed]
            return _binary(lines, _Crate(root, files))
        return _cargo(itertools.chain([second], lines), root, workspace)

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        yield from _compiler_errors(lines)
        hints = r"note: (?:run with|Some details)|stack backtrace:|\s+\d+: +(?:0x\w+ - )?(?:<|\S+::|\S+$)"
        blocks = list(between(lines, r"---- .* stdout ----$", r"failures:$|successes:$|test result: "))
        for heading, *body in blocks:
            # What the test printed comes before its panic.
            start = next(
                (at for at, line in enumerate(body) if re.match(_PANIC, line)), max(len(body) - 15, 0)
            )
            yield [f"test {heading[5:-12]} ... FAILED", *without(body[start:], hints)]
        if not blocks:  # with --nocapture
            yield from (without(block, hints) for block in between(lines, _PANIC, r"$|note: |test "))
            yield from ([line] for line in lines if re.match(r"test .* \.\.\. FAILED$", line))

    def counts(self, lines: list[str]) -> Iterator[int]:
        for line in lines:
            if line.startswith("test result: "):
                yield total(r"\b(\d+) (?:passed|failed|measured)", line)


def _compiler_errors(lines: list[str]) -> Iterator[list[str]]:
    for block in between(lines, r"error(?:\[E\d+\])?: ", r"$|warning"):
        if any(re.match(r"\s*--> ", line) for line in block[1:3]):
            yield without(block, r"\s*\|$")


class _Crate:
    def __init__(self, root: Path, files: list[Path]) -> None:
        self.modules: dict[Names, str] = {(): inside(root, files[0]) if files else ""}
        for file in files[1:]:
            module = re.sub(r"(/mod)?\.rs$", "", os.path.relpath(file, files[0].parent))
            self.modules[tuple(module.split("/"))] = inside(root, file)
        self.written = functools.cache(lambda path: set(names_in(path, source(root, path))))

    def result(self, printed: str, outcome: Outcome) -> TestResult:
        parts = tuple(printed.split("::"))
        start = max(at for at in range(len(parts)) if parts[:at] in self.modules)
        path, names = self.modules[parts[:start]], parts[start:]
        # A macro for tables makes a module of the function, with a test for each row.
        end = next((at for at in range(len(names), 0, -1) if names[:at] in self.written(path)), len(names))
        return TestResult(path, names[:end], "".join(f"::{name}" for name in names[end:]), outcome)


def _binary(lines: Iterator[str], crate: _Crate) -> Iterator[Record]:
    verdicts: dict[str, str | None] = {}
    listed: set[str] | None = None
    summary, code, standard = "", None, False
    for line in lines:
        if line.startswith("gitbeat exit "):
            code = line.split()[-1]
        elif line.startswith("test result: "):
            summary = line
        elif re.match(r"running \d+ tests?$", line):
            standard = True
        elif line in ("failures:", "successes:"):
            listed = set()
        elif listed is not None:
            listed.add(line.strip())
        elif test := _TEST.search(line):
            verdicts[test[1]] = test[2]
    failures = listed if listed and "FAILED" in summary else set()
    for name, verdict in verdicts.items():
        # What a test prints can part its name from its verdict, so the list at the end decides.
        if summary and verdict != "ignored":
            verdict = "FAILED" if name in failures else "ok"
        result = crate.result(name, _OUTCOMES.get(verdict or "", "failed"))
        yield result if verdict else Started(result)
    if code and not standard:  # `harness = false`
        yield TestResult(crate.modules[()], (), "", "passed" if code == "0" else "failed")
        yield "end"
    elif code and summary and len(verdicts) == total(r"(\d+) (?:passed|failed|ignored)", summary):
        yield "end"


def _cargo(lines: Iterator[str], root: Path, workspace: Path) -> Iterator[Record]:
    """Read cargo's own log, for files that do not compile and for doctests."""
    above, concluded = "", False
    for raw in lines:
        line = plain_lines(raw)[0]
        if above.startswith("error") and (place := re.match(r" *--> (.+):\d+:\d+$", line)):
            concluded = True
            yield TestResult(inside(root, workspace / place[1]), (), "", "unloaded")
        # A failure is taken from the list at the end, which --quiet prints too.
        elif (test := _DOCTEST.match(line)) and (test[4] or test[1].isspace()):
            names = (f"{test[3]} (doctest)".strip(),)
            yield TestResult(inside(root, workspace / test[2]), names, "", _OUTCOMES[test[4] or "FAILED"])
        elif re.match(r"error: \d+ targets? failed", line):
            concluded = True
        elif line == "gitbeat exit 0" or (concluded and line.startswith("gitbeat exit ")):
            yield "end"
        above = line
