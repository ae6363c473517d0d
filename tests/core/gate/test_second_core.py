"""What the gate does on a second core, and that the verdict is the same."""

import os
import sys
import threading

import pytest

from gitbeat.core.gate import commands, run
from tests.support.market import PRICE, PYTHON_MARKET, TEST_PRICE
from tests.support.shop import kinds

PROVED = [
    (PRICE, "prices[:2]", "prices"),
    (TEST_PRICE, "", "\n\ndef test_three():\n    assert price.total([1, 2, 3]) == 6\n"),
]
WAITS = """import os, time


def test_waits():
    while not os.path.exists({signal!r}):
        time.sleep(0.05)
"""
HANGS = "__import__('time').sleep(600)"


@pytest.fixture
def runs(walled, monkeypatch, tmp_path):
    """Each run of tests as it begins, with whether the second core makes it."""
    made, run_tests = [], commands.run_tests

    def noted(shell, asked, timeout):
        made.append((threading.current_thread() is not threading.main_thread(), asked))
        return run_tests(shell, asked, timeout)

    monkeypatch.setattr(commands, "run_tests", noted)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1})
    (tmp_path / "signals").mkdir()
    monkeypatch.setenv("GITBEAT_SANDBOX_PATHS", f"{sys.prefix}:{sys.base_prefix}:{tmp_path}/signals")
    return made


@pytest.fixture
def long_suite(tmp_path, monkeypatch):
    """A file of tests that keeps the suite running until the rehearsal has ended."""
    signal, rehearse = tmp_path / "signals" / "ended", run._rehearse

    def rehearse_and_tell(gate):
        try:
            rehearse(gate)
        finally:
            signal.touch()

    monkeypatch.setattr(run, "_rehearse", rehearse_and_tell)
    return ("tests/test_zone.py", "", WAITS.format(signal=str(signal)))


def test_after_a_long_suite_only_a_failure_is_repeated(judge, runs, long_suite):
    report = judge(PYTHON_MARKET, *PROVED, base=[long_suite])

    assert (report["proof"], kinds(report)) == ("proved", [])
    alone = [(asked.selection, asked.attempt) for is_second, asked in runs if not is_second]
    assert alone == [(None, 1), (((TEST_PRICE, (("test_three",),)),), 2)]


def test_what_the_rehearsal_could_not_foresee_is_run_and_found(judge, runs, long_suite):
    skips = "import pytest\n\nfrom market import price\n\n\ndef test_fast():\n"
    skips += "    if not price.FAST:\n        pytest.skip()\n"
    slow = (PRICE, "FAST = True", "FAST = False")
    bent = [(PRICE, "return 0", "return 1"), (TEST_PRICE, "refund(0) == 0", "refund(0) == 1")]

    report = judge(PYTHON_MARKET, *PROVED, slow, *bent, base=[long_suite, ("tests/test_y.py", "", skips)])

    assert (report["proof"], kinds(report)) == ("proved", ["expectation_changed", "test_removed"])
    first_attempts = [asked.selection for is_second, asked in runs if not is_second and asked.attempt == 1]
    assert first_attempts == [None, (("tests/test_y.py", (("test_fast",),)),)]


@pytest.mark.parametrize("setting", [("GITBEAT_SANDBOX", "none"), ("GITBEAT_SANDBOX_NETWORK", "on")])
def test_runs_that_could_share_a_port_take_turns(judge, runs, monkeypatch, setting):
    monkeypatch.setenv(*setting)

    assert judge(PYTHON_MARKET, *PROVED)["proof"] == "proved"
    assert not any(is_second for is_second, _ in runs)


def test_a_runner_that_cannot_select_is_not_run_twice_at_once(judge, runs):
    judge(PYTHON_MARKET, *PROVED, commands={"test": "sleep 1"})

    assert not any(is_second for is_second, _ in runs)


@pytest.mark.parametrize(("hangs", "fails"), [("c", "e"), ("e", "c")])
def test_in_the_quick_gate_a_failure_on_either_core_ends_the_other(judge, runs, hangs, fails):
    bodies = dict.fromkeys("abcdef", "refund(5)") | {hangs: HANGS, fails: "assert refund(5) == -5"}
    base = [
        (f"tests/test_{name}.py", "", f"from market.price import refund\n\n\ndef test_it():\n    {body}\n")
        for name, body in bodies.items()
    ]

    broken = (PRICE, "-amount", "amount")
    report = judge(PYTHON_MARKET, broken, base=base, args=["--quick"], code=1, quick_seconds=3000)

    assert f"test_{fails}.py" in report["checks"][-1]["output"]
