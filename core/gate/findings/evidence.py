"""One thing that a change did to one test or setting. Those of one cause in one file become a finding."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from gitbeat.core.languages.cases import Case
from gitbeat.core.log.shapes import Finding, Kind, Standing
from gitbeat.core.markdown import code
from gitbeat.core.text import listed, one_line

MAX_TESTS = 100  # named in one finding


@dataclass(frozen=True)
class Evidence:
    kind: Kind
    path: str
    cause: str  # reads on from the test's name, where there is a test
    line: int | None = None
    test: str | None = None  # its id, without any row
    old: Case | None = None
    new: Case | None = None
    is_plain: bool = False  # a test is plainly lost, which is refused even where no planner can rule
    standing: Standing = "shown"
    reason: str = ""

    @classmethod
    def of(cls, kind: Kind, cause: str, old: Case, new: Case | None, *, is_plain: bool = False) -> Self:
        """It points at the test's new form, while there is one."""
        return cls(kind, (new or old).path, cause, (new or old).start, old.id, old, new, is_plain)


def grouped(evidence: Iterable[Evidence]) -> dict[tuple[object, ...], list[Evidence]]:
    groups = defaultdict[tuple[object, ...], list[Evidence]](list)
    for each in evidence:
        place = None if each.test else each.line
        groups[each.kind, each.path, each.cause, place, each.standing, each.reason].append(each)
    return groups


def finding_of(group: list[Evidence]) -> Finding:
    first, tests = group[0], list(dict.fromkeys(each.test for each in group if each.test))
    names = listed((code(one_line(test.rpartition("::")[2], 80)) for test in tests), 3)
    return Finding(
        kind=first.kind,
        path=first.path,
        line=min((each.line for each in group if each.line), default=None),
        tests=tests[:MAX_TESTS],
        summary=f"{names}: {first.cause}" if tests else first.cause,
        standing=first.standing,
        reason=first.reason,
    )
