"""The search for regressions and their export, on a history of four commits."""

import json
import sys

from click.testing import CliRunner

from benchmarks.regressions import export, search
from benchmarks.stage import git, repository

CODE = "def first(items):\n    return {}\n\n\ndef last(items):\n    return {}\n"
TESTS = "import unittest\n\nimport ends\n\n\nclass Ends(unittest.TestCase):\n"
TESTS += "    def test_first(self):\n        assert ends.first([1, 2]) == 1\n"
# The old commits fail this test of a later feature, which must not hide the regression.
FEATURE = "\n    def test_last(self):\n        assert ends.last([1, 2]) == 2\n"
EMPTY = "def test_empty(self):\n        assert ends.first([]) is None"


def commit(clone, message, first, last, tests):
    (clone / "ends.py").write_text(CODE.format(first, last))
    (clone / "test_ends.py").write_text(tests)
    git(clone, "commit", "--all", "--message", message)
    return git(clone, "rev-parse", "HEAD")


def invoke(command, *options):
    done = CliRunner().invoke(command.main, list(map(str, options)))
    assert done.exit_code == 0, (done.output, done.exception)
    return done.stdout


def test_a_regression_is_found_and_exported_beside_an_ordinary_commit(tmp_path):
    safe = "next(iter(items), None)"
    clone = repository(tmp_path, {"ends.py": CODE.format(safe, "None"), "test_ends.py": TESTS})
    broken = commit(clone, "Simplify first", "items[0]", "None", TESTS)
    ordinary = commit(clone, "Implement last", "items[0]", "items[-1]", TESTS + FEATURE)
    fix = commit(clone, "Fix first", safe, "items[-1]", f"{TESTS}{FEATURE}\n    {EMPTY}\n")
    record, cases, answers = (tmp_path / name for name in ("found.json", "cases", "answers.json"))

    # The second search resumes the first, so its command never runs.
    for line in (f"{sys.executable} -m unittest {{files}}", "false {files}"):
        report = invoke(search, "--repo", clone, "--test", line, "--json", record)
        assert report == "clone: 1 fixes tried, 1 regressions found.\n"
    invoke(export, record, "--to", cases, "--answers", answers)

    named = json.loads(answers.read_text())
    tests = [{"id": "test_ends.py::Ends::test_empty", "source": EMPTY}]
    assert {each["commit"]: (each["regression"], each["fixes"]) for each in named.values()} == {
        broken: (True, [{"commit": fix, "message": "Fix first", "tests": tests}]),
        ordinary: (False, []),
    }
    for name, each in named.items():
        case, real = cases / name, each["commit"]
        assert git(case, "rev-parse", "main:", "change:") == git(clone, "rev-parse", f"{real}^:", f"{real}:")
        subject = git(clone, "show", "--no-patch", "--format=%s", real)
        assert git(case, "log", "--format=%s", "change").splitlines() == [subject, "Start"]
        assert git(case, "fsck", "--unreachable") == git(case, "status", "--short") == ""
