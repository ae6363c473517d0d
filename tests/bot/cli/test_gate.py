"""`gitbeat gate`: its output, its exit codes, bad input, and what it leaves alone."""

import signal
import subprocess
import sys

import pytest

from tests.support.clone import Clone
from tests.support.github import until
from tests.support.job import CALC, FIXED, IDLE, REWRITTEN, TESTED, TESTS, UNITTEST
from tests.support.project import PYTHON
from tests.support.shop import gate, kinds

# A runner that gitbeat does not know.
REPORTER = """
import sys, unittest
from tests.test_calc import Calc
cases, failed = "", False
for name in unittest.TestLoader().getTestCaseNames(Calc):
    result = unittest.TestResult()
    Calc(name).run(result)
    failed |= not result.wasSuccessful()
    failure = "<failure/>" * (not result.wasSuccessful())
    cases += f'<testcase classname="tests.test_calc.Calc" name="{name}">{failure}</testcase>'
open("report.xml", "w").write(f"<testsuite>{cases}</testsuite>")
sys.exit(failed)
"""
OWN_RUNNER = f"{PYTHON} -m tests.reporter"


@pytest.fixture
def calc(job):
    job.configure(CALC | {"tests/reporter.py": REPORTER}, commands=UNITTEST)
    return job


def check(report, name):
    return next(each for each in report["checks"] if each["check"] == name)


def test_it_says_in_a_few_lines_what_is_proved_and_what_to_look_at(calc):
    calc.clone.git("switch", "--quiet", "--create", "topic")
    head = calc.clone.commit(REWRITTEN)
    calc.clone.write({"calc.py": "not even Python ("})

    output = calc.clone.gitbeat("gate", "topic")

    base, test = calc.clone.git("rev-parse", "--short=7", "main"), f"{TESTS}::Calc::test_neg"
    assert output.startswith(f"""\
! Needs a look: a test now expects something else
  {head[:7]} against main ({base}), with no sandbox
  The config on main was used.

{TESTS}:8  A test now expects something else (expectation_changed)
    `test_neg`: its old form fails on the new code
    - self.assertEqual(calc.neg(1), -1)
    + self.assertEqual(calc.neg(1), 1)
    | FAIL: test_neg""")
    assert output.endswith(f"""
✓ proved: 2 tests fail without the change and pass with it

What it does to the tests:
  edited   {test}: fails without the change, and passes with it
  added    {TESTS}::Calc::test_add: fails without the change, and passes with it

No check failed, so the exit code is 0. With --strict, this change fails.
""")
    assert "derived" not in output
    assert calc.clone.gitbeat("gate", "topic", "--strict", code=1).endswith(f"add: --accept {test}\n")
    for accepted in ("expectation_changed", test):
        assert gate(calc.clone, "topic", "--strict", "--accept", accepted)["passed"]
    assert "Did you mean `test_removed`?" in gate(calc.clone, "--accept", "test-removed", code=2)["error"]


def test_require_proof_fails_code_that_no_test_proves(calc):
    calc.clone.write(FIXED)
    assert "Failed, since --require-proof" in calc.clone.gitbeat("gate", "--require-proof", code=1)

    calc.clone.write(TESTED)
    assert gate(calc.clone, "--require-proof")["passed"]


def test_where_there_is_no_sandbox_it_works_and_says_so(calc, monkeypatch):
    monkeypatch.delenv("GITBEAT_SANDBOX")
    monkeypatch.setattr("gitbeat.core.workspace.host._program", lambda: None)
    calc.clone.write(FIXED | TESTED)

    output = calc.clone.gitbeat("gate")

    assert "with no sandbox" in output
    assert "✓ proved" in output


def test_with_no_config_the_base_says_what_to_run(clone):
    clone.commit(CALC | {".gitbeat/config.yaml": None})
    clone.write(FIXED | TESTED)

    report = gate(clone)

    assert report["proof"] == "proved"
    assert check(report, "test")["summary"].endswith("-m unittest discover` passed (3 tests)")


def everything(clone):
    return {path: path.read_bytes() for path in clone.path.rglob("*") if path.is_file()}


def test_the_checkout_the_index_and_the_stash_stay_as_they_were_even_when_it_is_interrupted(calc, tmp_path):
    clone = calc.clone
    clone.write({"README.md": "Stashed\n"})
    clone.git("stash", "--quiet")
    clone.write(FIXED)
    clone.git("add", "calc.py")
    clone.write({"tests/test_new.py": TESTED[TESTS], "ignored/x.py": "(", "__pycache__/x.pyc": ""})
    before = everything(clone)
    assert gate(clone)["proving_tests"] == ["tests/test_new.py::Calc::test_add"]
    assert everything(clone) == before

    clone.write(
        {"tests/test_slow.py": f"import time\nopen({str(tmp_path / 'began')!r}, 'w')\ntime.sleep(600)\n"}
    )
    before = everything(clone)
    with subprocess.Popen(
        [sys.executable, "-m", "gitbeat.bot.cli", "gate"], stderr=subprocess.PIPE
    ) as process:
        until((tmp_path / "began").exists)
        process.send_signal(signal.SIGTERM)
        assert b"\nInterrupted. Your clone is as it was.\n" in process.stderr.read()
        assert process.wait() == 1
    assert everything(clone) == before


def test_any_runner_gives_a_result_for_each_test_through_its_report(calc):
    calc.configure(commands={"test": OWN_RUNNER, "test_report": "*.xml"})
    calc.clone.write(REWRITTEN)

    report = gate(calc.clone)

    assert (report["proof"], report["findings"][0]["test"]) == ("proved", f"{TESTS}::Calc::test_neg")


SKIPPED = {
    TESTS: TESTED[TESTS].replace("    def test_add", "    @unittest.skipIf(1, 'here')\n    def test_add")
}


@pytest.mark.parametrize(
    ("files", "found"),
    [(REWRITTEN, ["expectation_changed"]), (FIXED | IDLE, ["proves_nothing"]), (FIXED | SKIPPED, [])],
    ids=["refitted", "idle", "skipped here"],
)
def test_a_runner_that_shows_only_its_exit_code_proves_nothing_and_is_told_the_fix(calc, files, found):
    calc.configure(commands={"test": OWN_RUNNER})
    calc.clone.write(files)

    report = gate(calc.clone, "--strict", "--accept", "proof", code=1 if found else 0)

    assert (report["proof"], kinds(report)) == ("unknown", found)
    assert "commands.test_report" in report["proof_summary"]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (f"{OWN_RUNNER} && rm report.xml", "No test report was written"),
        ("true", "No test report was written"),  # the one in the tree is stale
        (f"{OWN_RUNNER} && echo '<testsuite><testcase' > report.xml", "cut off"),
        (f"{OWN_RUNNER} && head -c 31000000 /dev/zero > report.xml", "over 30 MB"),
        ("echo '<testsuite/>' > report.xml", "no test ran"),
    ],
    ids=["missing", "stale", "cut off", "huge", "empty"],
)
def test_a_bad_report_proves_nothing(calc, line, told):
    stale = {"report.xml": '<testsuite><testcase name="test_add"/></testsuite>'}
    calc.configure(stale, commands={"test": line, "test_report": "report.xml"})
    calc.clone.write(FIXED | TESTED)

    report = gate(calc.clone, "--strict", code=1)

    assert report["proof"] == "unknown"
    assert told in report["proof_summary"]


def test_a_suite_that_hangs_fails(calc):
    calc.configure(commands=UNITTEST | {"timeout": 2})
    calc.clone.write(FIXED | {TESTS: TESTED[TESTS] + "\nwhile True:\n    pass\n"})

    report = gate(calc.clone, code=1)

    assert report["proof"] == "unknown"
    for summary in (check(report, "test")["summary"], report["proof_summary"]):
        assert "timed out after 2 seconds, the limit that `commands.timeout` sets" in summary


@pytest.mark.parametrize("damage", ["rm -r $r", "echo '[' >> $f", "truncate -s 300M $r/huge"])
def test_a_record_that_is_missing_cut_off_or_huge_gives_no_tick(calc, damage):
    line = f"{UNITTEST['test']}; r=$GITBEAT_RECORDING/results; for f in $r/*l; do {damage}; done"
    calc.configure(commands={"test": line})
    calc.clone.write(FIXED | TESTED)

    assert gate(calc.clone, "--strict", code=1)["proof"] == "unknown"


def test_a_submodule_that_cannot_be_fetched_is_named_beside_the_verdict(calc, tmp_path):
    modules = f'[submodule "theme"]\n\tpath = theme\n\turl = {tmp_path}/gone\n'
    calc.clone.commit({".gitmodules": modules})
    calc.clone.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    calc.clone.git("commit", "--quiet", "--message", "Add a theme")
    (calc.clone.path / "theme").mkdir()
    calc.clone.write(FIXED | TESTED)

    report = gate(calc.clone)

    assert report["proof"] == "proved"
    assert "`theme`" in report["not_checked"][0]


def test_a_test_that_hangs_only_on_the_old_code_proves_the_change(calc, monkeypatch):
    monkeypatch.setattr("gitbeat.core.gate.experiments.runner.SPARE_SECONDS", 3)
    calc.clone.write(
        FIXED
        | {
            TESTS: CALC[TESTS]
            + "\n    def test_ends(self):\n        while calc.add(2, 3) != 5:\n            pass\n"
        }
    )

    assert gate(calc.clone)["proving_tests"] == [f"{TESTS}::Calc::test_ends"]


def test_a_flaky_test_proves_nothing(calc, tmp_path):
    once = str(tmp_path / "failed")
    flaky = f"\n    def test_luck(self):\n        if calc.add(2, 3) < 0 and not os.path.exists({once!r}):"
    flaky += f"\n            open({once!r}, 'w').close()\n            self.fail()\n"
    calc.clone.write(FIXED | {TESTS: "import os\n" + CALC[TESTS] + flaky})

    report = gate(calc.clone)

    assert (report["proof"], report["findings"]) == ("unknown", [])


def test_two_flaky_tests_that_fail_in_turn_do_not_fail_the_change(calc, tmp_path):
    turns = f"""import pathlib, unittest
RUNS = pathlib.Path({str(tmp_path / "runs")!r})
RUNS.open("a").write("x")
class Luck(unittest.TestCase):
    def test_one(self): self.assertNotEqual(len(RUNS.read_text()), 1)
    def test_two(self): self.assertNotEqual(len(RUNS.read_text()), 2)
"""
    calc.configure({"tests/test_luck.py": turns}, commands=UNITTEST)
    calc.clone.write(FIXED | TESTED)

    report = gate(calc.clone)

    assert (check(report, "test")["caveat"], report["proof"]) == ("flaky", "proved")


def test_a_red_runner_does_not_hide_what_comes_after_it(calc):
    red = {
        "tests/test_red.py": CALC[TESTS].replace("-1", "7"),
        "Makefile": f"test:\n\t{UNITTEST['test']}\n\tgrep -q shop README.md\n",
    }
    calc.configure(red, commands={"test": "make test"})
    calc.clone.write(FIXED | TESTED)
    assert check(gate(calc.clone), "test")["caveat"] == "red_base"

    calc.clone.write({"README.md": "Broken\n"})
    assert check(gate(calc.clone, code=1), "test")["outcome"] == "failed"


def test_lint_that_is_red_on_the_base_may_not_get_worse(calc):
    calc.configure(
        {"notes.txt": "TODO\n"}, commands={"lint": "! grep -n TODO *.txt && ! grep -n FIXME *.txt"}
    )
    calc.clone.write({"notes.txt": "Moved down\nTODO\n"})
    assert check(gate(calc.clone), "lint")["caveat"] == "red_base"

    for worse in ("TODO\nTODO\n", "TODO\nFIXME\n"):
        calc.clone.write({"notes.txt": worse})
        assert check(gate(calc.clone, code=1), "lint")["outcome"] == "failed"


def test_an_unknown_ref_and_a_shallow_clone_are_told_the_fix(calc, tmp_path, monkeypatch):
    assert "`nope` is no commit, branch or tag" in calc.clone.gitbeat("gate", "--base", "nope", code=2)
    assert "`--output=x` is no commit" in calc.clone.gitbeat("gate", "--", "--output=x", code=2)
    calc.clone.git("switch", "--quiet", "--create", "topic")
    calc.clone.commit(FIXED)
    calc.clone.git(
        "clone",
        "--quiet",
        "--depth=1",
        "--no-single-branch",
        f"file://{calc.clone.path}",
        tmp_path / "shallow",
    )
    monkeypatch.chdir(tmp_path / "shallow")

    assert "git fetch --unshallow" in Clone(tmp_path / "shallow", None).gitbeat(
        "gate", "--base", "origin/main", code=2
    )


def test_a_type_checkers_failure_is_proof(calc):
    typed = "def name() -> object:\n    return 'calc'\n"
    test = "import unittest\n\nimport names\n\n\nclass Names(unittest.TestCase):\n    def test_name(self) -> None:\n"
    lint = f"{sys.executable} -m mypy --cache-dir=$HOME/mypy --no-site-packages tests/test_names.py"
    calc.configure({"names.py": typed}, commands=UNITTEST | {"lint": lint}, untested_seconds=0)
    calc.clone.write(
        {
            "names.py": typed.replace("object", "str"),
            "tests/test_names.py": test + "        assert names.name().upper() == 'CALC'\n",
        }
    )

    assert "the type checker refuses" in gate(calc.clone)["proof_summary"]


def test_files_as_people_save_them_give_the_same_result(calc):
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in REWRITTEN.items()}
    calc.clone.write(saved | {"caf\udce9 -x.py": "import os  # noqa\n", ".gitignore": "ignored/\nodd\\\n"})

    report = gate(calc.clone)

    assert (report["proof"], kinds(report)) == ("proved", ["expectation_changed", "suppression"])
    assert "suppression" in calc.clone.gitbeat("gate")


@pytest.mark.parametrize("module", ["app/docs/views", "doc/man", "NEWSfeed"])
def test_code_that_is_named_like_prose_is_still_code(job, module):
    def files(value):
        test = f"import unittest, {module.replace('/', '.')} as m\nclass T(unittest.TestCase):\n"
        test += f"    def test_f(self):\n        self.assertEqual(m.f(), {value})\n"
        return {f"{module}.py": f"def f():\n    return {value}\n", "tests/test_f.py": test}

    job.configure(CALC | files(1), commands=UNITTEST)
    job.clone.git("switch", "--quiet", "--create", "topic")
    job.clone.commit(files(2))
    assert "expectation_changed" in job.clone.gitbeat("gate", "--strict", "--json", code=1)
