"""What one run of a command came to."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from gitbeat.core.languages.failures.excerpt import failure_excerpt
from gitbeat.core.languages.output import plain_lines
from gitbeat.core.languages.runners import ran_no_test
from gitbeat.core.languages.runners.results import Recording, TestResult
from gitbeat.core.markdown import code
from gitbeat.core.text import one_line
from gitbeat.core.verdict import CheckResult
from gitbeat.core.workspace.sandbox import Ran, Step

# A linter quotes the source around what it reports, and sums up. Neither is a complaint of its own.
_NO_COMPLAINT = re.compile(
    r"\s*(?:>? *\d* *[|\u2502]|Success|All checks|Found \d|\u2716 \d|\[\*\] \d|\d+ (?:errors?|files?|problems?)\b|$)"
)


@dataclass(frozen=True)
class Run:
    line: str
    code: int = 0
    ending: str = ""  # as the predicate of a sentence, unless it passed
    output: str = ""  # the part that tells why it failed
    seconds: float = 0
    cut_short: bool = False
    step: Step | None = None  # which failed, so that the command itself never ran
    ran_no_test: bool = False
    complaints: dict[str, int] = field(default_factory=dict)  # how often it printed each line, numbers aside
    results: list[TestResult] | None = None  # None where only the exit code is known
    finished: bool = True
    running: TestResult | None = None  # the test in which it was cut short
    unreadable: str = ""  # why its report could not be read
    loaded: frozenset[str] | None = None  # the files that its tests loaded or read, where the runner tells
    log: str = ""  # all that it printed, if it failed
    is_a_listing: bool = False  # Its tests were loaded, and not run.
    is_reused: bool = False  # It was made earlier in the same work item.

    @cached_property
    def failed(self) -> list[TestResult]:
        return [result for result in self.results or () if result.is_red]

    @cached_property
    def passed(self) -> list[TestResult]:
        return [result for result in self.results or () if result.outcome == "passed"]

    @property
    def ok(self) -> bool:
        return not self.ending

    @property
    def cannot_start(self) -> bool:
        """Return whether setup or a service failed. A failed build is the tree's own fault, and does not count."""
        return self.step in ("setup", "services")

    @property
    def is_whole(self) -> bool:
        """Return whether it ran to its end, with a result for each test."""
        return self.results is not None and self.finished

    def of_whole_file(self, path: str) -> list[TestResult]:
        """Return the result that a file has for all of its tests, if it did not load or was skipped whole."""
        return [each for each in self.results or () if each.function == (path, ())]

    def result(self, check: str) -> CheckResult:
        return CheckResult(
            check=self.step or check,
            outcome="passed" if self.ok else "failed",
            summary=f"{code(one_line(self.line))} {self.ending or 'passed'}",
            command=self.line,
            output=self.output,
        )


def as_run(line: str, ran: Ran) -> Run:
    if ran.ok:
        return Run(line, ran_no_test=ran_no_test(ran.output))
    return Run(
        ran.line or line,
        ran.code,
        ran.ending,
        failure_excerpt(ran.output),
        cut_short=bool(ran.cut_short),
        step=ran.step,
        finished=not ran.cut_short,
        log=ran.output,
    )


def with_results(run: Run, recording: Recording, lenient: bool) -> Run:
    """Add the runner's own account to a run. An exit code of 0 is not believed against it."""
    results = recording.results
    if run.ok and not lenient:  # the command may itself have run a failed test again
        passed = {each.key for each in results if each.outcome == "passed"}
        results = [each for each in results if each.outcome != "failed" or each.key not in passed]
    finished = run.finished and recording.finished
    run = replace(run, results=results, finished=finished, running=recording.running, loaded=recording.loaded)
    if run.ok and run.failed:
        return replace(run, ending=f"exited with 0, though {code(run.failed[0].id)} failed")
    if run.ok and not run.finished:
        return replace(run, ending="exited with 0 before its tests had ended")
    return replace(run, ran_no_test=not (run.passed or run.failed))


def joined(first: Run, second: Run) -> Run:
    """Return two runs of one tree as one. Where both ran a file, the second's results count."""
    if not second.is_whole:
        return second
    later = second.results or []
    files = {each.path for each in later}
    results = [*(each for each in first.results or () if each.path not in files), *later]
    loaded = None if first.loaded is None or second.loaded is None else first.loaded | second.loaded
    return replace(second if first.ok else first, results=results, loaded=loaded)


def complaints(root: str, output: str) -> dict[str, int]:
    lines = plain_lines(output.replace(f"{root}/", ""))
    said = (without_numbers(each) for each in lines if not _NO_COMPLAINT.match(each))
    return Counter(" ".join(each.split()) for each in said)


def without_numbers(text: str) -> str:
    return re.sub(r"(?<![A-Za-z\d])\d+", "", text)
