"""Runs each claim's test twice on each side, and keeps the claims whose tests behave as their kinds say."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import basename

from gitbeat.core.gate.crosswise.matching import calls
from gitbeat.core.markdown import code
from gitbeat.core.review.claims import Claim, TestFile, fault_in
from gitbeat.core.review.failure import FailedTest
from gitbeat.core.review.quotes import quotes
from gitbeat.core.review.sides import WORDS, Result, Sides, State
from gitbeat.core.text import one_line
from gitbeat.core.verdict import Finding

# Every kind's test fails on the new code. This is what it may do on the old.
ON_THE_OLD_CODE: dict[str, set[State]] = {
    "regression": {"passed"},
    "unmet": {"passed", "failed", "unloaded"},
    "related": {"failed"},
}
_STARTS_A_PROCESS = re.compile(r"subprocess|child_process|execa|os\.system|pexpect")
_READS_A_FILE = re.compile(r"(?m)^.*(?:\bopen\(|read_text|[rR]eadFile|include_str|getsource).*")


@dataclass
class Checked:
    findings: list[Finding] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # These say why, and never what was claimed.
    untried: int = (
        0  # So many of those were dropped only because the project's command gave no result for them.
    )


def confirm(sides: Sides, claims: Sequence[Claim], request: str) -> Checked:
    """Run the test of each claim, and sort the claims by the result. An `unmet` claim must quote `request`."""
    checked = Checked()
    left: dict[str, tuple[Claim, TestFile]] = {}

    def drop(path: str, why: str) -> None:
        checked.dropped.append(f"The test in {code(one_line(path, 100))} {why}.")

    def keep_unless(fault: Callable[[str, Claim], str | None]) -> None:
        for path, (claim, _) in list(left.items()):
            if why := fault(path, claim):
                drop(path, why)
                del left[path]

    def files() -> Mapping[str, str]:
        return {path: test.source for path, (_, test) in left.items()}

    for claim in claims:
        assert claim.test
        if why := _fault_before_running(sides, claim, claim.test, request, claim.test.path in left):
            drop(claim.test.path, why)
        else:
            left[claim.test.path] = claim, claim.test
    new = sides.run("new", files(), attempt=1)
    checked.untried = sum(result.state in ("absent", "unknown") for result in new.values())
    keep_unless(lambda path, claim: _fault_on_the_new_code(sides, claim, new[path]))
    old = sides.run("old", files(), attempt=1)
    keep_unless(lambda path, claim: _fault_on_the_old_code(claim, old[path]))
    for path, (claim, test) in left.items():
        # The order is now the reverse, or a test that passes every other time would look steady.
        before, now = (sides.run(side, {path: test.source}, attempt=2)[path] for side in ("old", "new"))
        if not (_agree(before, old[path]) and _agree(now, new[path])):
            drop(path, "gives another result when it runs again, by itself")
        elif not _runs_the_code(sides, test, now):
            drop(path, "does not run the project's code")
        else:
            checked.findings.append(_finding(sides, claim, test, before, now))
    return checked


def _fault_before_running(
    sides: Sides, claim: Claim, test: TestFile, request: str, is_taken: bool
) -> str | None:
    if claim.kind == "unmet" and not quotes(claim.quote or "", request):
        return "is said to check words that the request does not have"
    return "is at the path of another" if is_taken else fault_in(sides.gate, test)


def _fault_on_the_new_code(sides: Sides, claim: Claim, result: Result) -> str | None:
    if not result.is_failure:
        return f"{WORDS[result.state]} on the new code"
    assert claim.test
    # A test that passes on the old code has no mistake of its own.
    if claim.kind != "regression" and FailedTest(claim.test, result).is_its_own_mistake(sides.source_names):
        return "dies of a mistake of its own"
    return None


def _fault_on_the_old_code(claim: Claim, result: Result) -> str | None:
    is_as_claimed = result.state in ON_THE_OLD_CODE[claim.kind or ""]
    return None if is_as_claimed else f"{WORDS[result.state]} on the old code"


def _agree(one: Result, other: Result) -> bool:
    functions = [{each.function for each in result.failed} for result in (one, other)]
    return one.state == other.state and (one.state != "failed" or functions[0] == functions[1])


def _runs_the_code(sides: Sides, test: TestFile, result: Result) -> bool:
    """Tell whether a test runs the changed code. One that only reads it as text shows nothing of what it does."""
    gate = sides.gate
    changed = {basename(each.path) for each in gate.store.changes(gate.base, gate.tree)} & sides.source_names
    reading = (each[0] for each in _READS_A_FILE.finditer(test.source))
    if any(name in line for line in reading for name in (*changed, "getsource")):
        return False
    if _STARTS_A_PROCESS.search(test.source):
        return True
    if not any(map(sides.roles.is_source, gate.store.grep(gate.tree, _names_used(test)))):
        return False
    if result.run.loaded is None:
        return True
    # The tests may load a copy that setup made, or what the build wrote, under the name of its source.
    loaded = {_stem(path) for path in result.run.loaded if not path.startswith("/")}
    return not loaded.isdisjoint(map(_stem, sides.source_names))


def _names_used(test: TestFile) -> set[str]:
    """Return the functions, attributes and constants that the file uses, but for those that any test has."""
    rest = re.sub(r"(?m)^(?:import|from|use) .*|\brequire\([^)]*\)", "", test.source)
    used = {*calls(rest), *re.findall(r"\.([A-Za-z_]\w+)", rest), *re.findall(r"\b[A-Z][A-Z_\d]+\b", rest)}
    return {name for name in used if not re.match("(?i)test|assert|fail|it$|describe", name)}


def _stem(path: str) -> str:
    return basename(path).partition(".")[0]


def _finding(sides: Sides, claim: Claim, test: TestFile, before: Result, now: Result) -> Finding:
    path, line = _place(sides, claim)
    failure = FailedTest(test, now)
    return Finding(
        kind=claim.kind or "",
        path=path,
        line=line,
        tests=list(dict.fromkeys(each._replace(row="").id for each in now.failed)) or [test.path],
        summary=one_line(claim.text, 1000),
        input=one_line(failure.line, 300),
        old=FailedTest(test, before).words,
        new=failure.words,
        output=failure.output,
        quote=one_line(claim.quote or "", 1000) if claim.kind == "unmet" else "",
        source=test.source,
    )


def _place(sides: Sides, claim: Claim) -> tuple[str, int | None]:
    """Return a claim's file and line. A place that does not exist gives way to the first file that changed."""
    gate = sides.gate
    if claim.path and claim.path in gate.store.listing(gate.tree).entries:
        lines = (gate.store.read(gate.tree, claim.path) or b"").splitlines()
        return claim.path, claim.line if claim.line and 0 < claim.line <= len(lines) else None
    changed = [each.path for each in gate.store.changes(gate.base, gate.tree)]
    return [*filter(sides.roles.is_source, changed), *changed, ""][0], None
