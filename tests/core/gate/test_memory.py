"""Memory saves time, and decides nothing: things outside the tree change between two gates."""

import pytest

from tests.support.job import CALC, FIXED, TESTED, TESTS, UNITTEST
from tests.support.shop import gate, kinds


@pytest.fixture
def outside(job, tmp_path):
    """A file outside the tree, without which the test of `neg` is red or skipped."""
    file = tmp_path / "program"

    def start(otherwise):
        needs = (
            f"def test_neg(self):\n        if not os.path.exists({str(file)!r}):\n            {otherwise}\n"
        )
        tests = "import os\n" + CALC[TESTS].replace("def test_neg(self):\n", needs)
        job.configure(CALC | {TESTS: tests}, commands=UNITTEST, untested_seconds=0)
        return file, tests

    return start


BROKEN = {"calc.py": CALC["calc.py"].replace("-a", "a")}


def test_a_test_that_was_red_once_does_not_excuse_a_break(clone, outside):
    program, _ = outside("self.fail()")
    clone.write(FIXED)
    assert gate(clone)["checks"][-1]["caveat"] == "red_base"

    program.touch()
    clone.write(BROKEN)

    assert gate(clone, code=1)["checks"][-1]["outcome"] == "failed"


def test_a_test_that_was_skipped_once_cannot_be_refitted(clone, outside):
    program, tests = outside("self.skipTest('no program')")
    clone.write(FIXED)
    gate(clone)

    program.touch()
    clone.write(BROKEN | {TESTS: tests.replace("-1)", "1)")})

    assert kinds(gate(clone)) == ["expectation_changed"]


def test_the_same_tree_is_run_again_and_an_innocent_change_is_not_blamed(clone, outside):
    program, _ = outside("self.fail()")
    program.touch()
    clone.write(FIXED)
    assert gate(clone)["checks"][-1]["caveat"] is None

    program.unlink()

    assert gate(clone)["checks"][-1]["tests"] == [f"{TESTS}::Calc::test_neg"]


def test_each_gate_runs_on_the_base_only_what_it_compares(job, tmp_path):
    counter = f"import calc, unittest\nclass Far(unittest.TestCase):\n    def test_far(self):\n        open({str(tmp_path / 'runs')!r}, 'a').write(str(calc.add(2, 2)))\n"  # noqa: E501
    job.configure(CALC | {"tests/test_far.py": counter}, commands=UNITTEST)
    for comment in ("# One\n", "# Two\n"):
        job.clone.write({"calc.py": FIXED["calc.py"] + comment} | TESTED)
        assert gate(job.clone)["proof"] == "proved"

    assert (tmp_path / "runs").read_text() == "44"
