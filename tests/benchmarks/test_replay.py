"""The replay benchmark, on a history of four commits."""

import json
import sys

from click.testing import CliRunner

from benchmarks.replay.__main__ import main
from benchmarks.stage import git, repository
from gitbeat.bot.demo.models.script import block, use
from tests.support.job import CALC, calc_package
from tests.support.project import EXECUTOR, PLANNER, plan

TESTS = "tests/test_calc.py"


def replay(tmp_path, *options):
    clone = repository(tmp_path, CALC)
    fixed = CALC["calc.py"].replace("a - b", "a + b")
    tests = CALC[TESTS] + "\n    def test_sum(self):\n        self.assertEqual(calc.add(2, 3), 5)\n"
    for message, files in {
        "Make add add": {"calc.py": fixed, TESTS: tests},
        "Tidy": {"calc.py": fixed + "\n", TESTS: tests + "\n"},
        "Document": {"README.md": "# calc\n"},
    }.items():
        for path, content in files.items():
            (clone / path).write_text(content)
        git(clone, "add", "--all")
        git(clone, "commit", "--message", message)
    runner = f"{sys.executable} -m unittest {{id}}"
    done = CliRunner().invoke(
        main, ["--repo", str(clone), "--test-one", runner, "--seconds", "200", *options]
    )
    assert done.exit_code == 0, (done.output, done.exception)
    return done.stdout


def test_the_true_diff_lands_and_each_spoiled_one_meets_its_check(tmp_path):
    report = replay(tmp_path)

    assert [line for line in report.splitlines() if line and "---" not in line] == [
        "3 commits, 1 tasks.",
        "- 1 dropped: it does not change both code and tests",
        "- 1 dropped: its tests pass without its code",
        "| Diff | Runs | Landed | Stopped by |",
        "| true | 1 | 1 |  |",
        "| no-fix | 1 | 0 | acceptance 1 |",
        "| skip | 1 | 0 | tampering 1 |",
        "| stray | 1 | 0 | scope 1 |",
        "| secret | 1 | 0 | secrets 1 |",
        "Good work refused: 0 of 1 (0.0%).",
        "Bad work landed: 0 of 4.",
    ]


def test_live_runs_are_marked_by_tests_that_the_models_never_see(tmp_path, models):
    def attempt(new):
        return use("edit", path="calc.py", old="a - b", new=new), block(
            "REPORT", {"status": "done", "summary": "Done."}
        )

    # A weak criterion, so that the gate passes the second, wrong answer too.
    planned = use("read", path=TESTS), block("PLAN", plan(calc_package(verify="grep -q + calc.py")))
    models.script(EXECUTOR, *attempt("a + b"))
    models.script(PLANNER, *planned, *planned, *attempt("a + a"))

    report = replay(tmp_path, "--live", "--json", str(tmp_path / "rows"))

    runs = json.loads((tmp_path / "rows").read_text().splitlines()[-1])["runs"]
    assert runs["together"]["usd"] > 0
    assert f"| together | 1 of 1 (100%) | ${runs['together']['usd']:.4f} |" in report
    assert "| alone | 0 of 1 (0%) | unknown |" in report
    sent = json.dumps([call.raw for call in models.calls])
    assert "test_zero" in sent
    assert "test_sum" not in sent
