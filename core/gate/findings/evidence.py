"""One thing that a change did to one test or setting. All that rests on one edit becomes one finding."""

from collections.abc import Iterable
from typing import NamedTuple

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments.runner import Conclusion
from gitbeat.core.gate.findings.edits import Place, place_of
from gitbeat.core.languages.failures.excerpt import failure_of
from gitbeat.core.markdown import code
from gitbeat.core.text import clip, listed, one_line
from gitbeat.core.verdict import KINDS, Finding

MAX_QUOTED = 1000  # characters of each side of an edit


class Evidence(NamedTuple):
    kind: str
    cause: str  # It reads on from the test's name, where there is a test.
    place: Place
    test: Test | None = None
    output: str = ""
    only_shown: bool = False


def about(diff: Diff, test: Test, kind: str, cause: str) -> Evidence:
    return Evidence(kind, cause, place_of(diff, test), test)


def from_experiment(diff: Diff, conclusion: Conclusion[Test]) -> Evidence:
    test, experiment = conclusion.subject, conclusion.experiment
    # A weakened test failed only on a sabotaged tree, which would tell a reader nothing.
    is_telling = conclusion.log and experiment.shows != "test_weakened"
    case = test.old or test.new
    output = failure_of(conclusion.log, test.name, groups=case.groups if case else ()) if is_telling else ""
    return Evidence(experiment.shows, experiment.says, place_of(diff, test, output), test, output)


def findings_of(evidence: Iterable[Evidence]) -> list[Finding]:
    ranked = sorted(evidence, key=lambda each: (list(KINDS).index(each.kind), each.only_shown))
    one_for_each_test = [found[0] for found in grouped(ranked, lambda each: each.test or id(each)).values()]
    return [_finding(found) for found in grouped(one_for_each_test, _edit).values()]


def _edit(evidence: Evidence) -> tuple[object, ...]:
    """Return what identifies an edit. Tests that enter or leave a file for one cause are one edit."""
    if evidence.test and evidence.test.change in ("added", "removed"):
        return evidence.place.path, evidence.cause
    return evidence.place.path, evidence.place.line


def _finding(group: list[Evidence]) -> Finding:
    first, tests = group[0], [each.test for each in group if each.test and each.test.id]
    alike = [each.test for each in group if each.test and each.test.id and each.cause == first.cause]
    names = listed(dict.fromkeys(code(one_line(test.name, 80)) for test in alike), 3)
    return Finding(
        kind=first.kind,
        path=first.place.path,
        line=first.place.line,
        tests=list(dict.fromkeys(test.id for test in tests)),
        summary=f"{names}: {first.cause}" if names else first.cause,
        old=clip(first.place.old, MAX_QUOTED),
        new=clip(first.place.new, MAX_QUOTED),
        output=first.output,
        only_shown=first.only_shown,
    )
