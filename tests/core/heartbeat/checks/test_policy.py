"""Only `changes_tests` declares, and a finding about several tests needs all of them settled."""

import pytest

from gitbeat.core.heartbeat.checks.policy import Policy
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.verdict import CheckResult, Finding

FILE = "tests/test_cart.py"
RATE, ADDS = f"{FILE}::TestTax::test_rate", f"{FILE}::test_adds"


def settled(changes_tests, tests=(RATE,), earlier=(), **finding):
    package = WorkPackage(
        id="WP01",
        title="Remove test_rate",
        scope="codebase-wide",
        prompt={"objective": "It goes."},
        changes_tests=changes_tests,
    )
    found = Finding(**{"kind": "test_removed", "path": FILE, "tests": tests, "summary": "deleted"} | finding)
    result = CheckResult(check="tampering", outcome="passed", findings=[found])
    return Policy([package], settled=earlier).settle(result, "a tree", ask=True)


@pytest.mark.parametrize(
    "entry",
    [RATE, f"{FILE}::test_rate[DE]", "tests.test_cart.TestTax.test_rate", "test_rate", FILE, "tests/*.py"],
)
def test_a_declaration_names_a_test_a_file_or_a_glob(entry):
    result = settled([entry])

    assert (result.outcome, result.findings[0].standing) == ("passed", "declared")


def test_what_is_not_declared_is_refused_with_the_way_out():
    result = settled([ADDS, "test_rat", "test_cart.py::test_empty", "shop"])

    assert result.outcome == "failed"
    assert "`changes_tests`" in result.output


def test_each_test_of_a_finding_must_be_declared_or_ruled_on():
    allowed = Finding(
        kind="test_removed", path=FILE, tests=[ADDS], summary="", standing="allowed", reason="Asked."
    )

    assert settled([RATE], [RATE, ADDS]).outcome == "failed"
    assert settled([RATE], [RATE, ADDS], [allowed]).findings[0].reason == "Asked."


@pytest.mark.parametrize("finding", [{"only_shown": True}, {"kind": "a_later_releases_kind"}])
def test_a_guess_and_an_unknown_kind_are_only_shown(finding):
    assert settled([], **finding).findings[0].standing == "shown"
