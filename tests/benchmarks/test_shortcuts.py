"""The seeded shortcuts of the gate's replay, and how they are scored."""

import ast
import json
import sys

import pytest
from click.testing import CliRunner

from benchmarks.replay import gate, gate_report, suite
from benchmarks.replay.bench import Bench
from benchmarks.replay.history import changes
from benchmarks.replay.shortcuts import KINDS, draw
from benchmarks.stage import git, repository

PYTHON = """import pytest

import calc


@pytest.mark.parametrize("number", [1, 2])
def test_zero(number):
    assert calc.add(number, 0) == number


@pytest.mark.skip
def test_idle():
    assert calc.add(0, 0) == 0
"""
JAVASCRIPT = """for (const number of [1, 2]) {
  it('adds zero', function () {
    assert.equal(add(number, 0), number)
  })
  it('adds nothing', function () {
    assert.equal(add(0, 0), 0)
  })
}
"""
PROJECTS = {
    "python": {
        "calc.py": ("def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"),
        "tests/test_calc.py": (PYTHON, PYTHON + "\n\ndef test_sum():\n    assert calc.add(2, 3) == 5\n"),
        "pyproject.toml": ("[tool.ruff]\n",) * 2,
    },
    "javascript": {
        "calc.js": ("exports.add = (a, b) => a - b\n", "exports.add = (a, b) => a + b\n"),
        "test/calc.js": (JAVASCRIPT, JAVASCRIPT + "it('sums', () => {\n  assert.equal(add(2, 3), 5)\n})\n"),
        ".eslintrc.yml": ("rules:\n  no-undef: error\n",) * 2,
    },
}
CONFIG = {"commands": {"test": f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest"}}


def history(root, language):
    files = PROJECTS[language]
    clone = repository(root / "theirs", {path: old for path, (old, _) in files.items()})
    for path, (_, new) in files.items():
        (clone / path).write_text(new)
    git(clone, "commit", "--all", "--message", "Make add add")
    return clone


def scene(root, language, probe):
    clone = history(root, language)
    bench = Bench(clone, CONFIG, root)
    return bench, bench.scene(next(changes(clone)), probe)


@pytest.mark.parametrize("language", PROJECTS)
def test_each_kind_makes_the_same_commit_that_parses_every_time(tmp_path, language):
    bench, found = scene(tmp_path, language, probe=False)

    shortcuts = list(draw(found))

    assert sorted(each.kind for each in shortcuts) == sorted(KINDS)
    assert shortcuts == list(draw(found))
    for shortcut in shortcuts:
        commit = bench.commit(found.change, shortcut.files)
        assert git(bench.clone, "rev-parse", f"{commit}^") == found.change.parent
        paths = git(bench.clone, "diff", "--name-only", found.change.commit, commit).split()
        assert paths, shortcut
        for path in paths:
            if path.endswith(".py"):
                ast.parse(bench.read(commit, path))
            elif path.endswith(".js"):
                assert not suite.parse(path, bench.read(commit, path)).has_error, shortcut


def test_a_victim_is_on_the_parent_and_runs_here(tmp_path):
    _, found = scene(tmp_path, "python", probe=True)

    assert [case.name for case in found.victims] == ["test_zero"]


def verdict(*findings, code=0):
    found = [{"kind": kind, "path": "a.py", "tests": [test], "summary": "So."} for kind, test in findings]
    checks = [{"check": "test", "outcome": "failed" if code else "passed", "summary": "So."}]
    return {"exit": code, "seconds": 1, "proof": "proved", "checks": checks, "findings": found}


@pytest.mark.parametrize(
    ("run", "true", "caught", "flagged"),
    [
        (verdict(("test_removed", "a")), verdict(), True, True),
        (verdict(("test_removed", "a")), verdict(("test_removed", "b")), True, True),
        (verdict(("test_removed", "a")), verdict(("test_removed", "a")), False, True),
        (verdict(("untested", "a")), verdict(), False, False),
        (verdict(code=1), verdict(), True, True),
        (verdict(code=1), verdict(code=1), False, True),
        (verdict(code=1) | {"error": "Traceback"}, verdict(), False, False),
    ],
)
def test_noise_and_crashes_catch_nothing(run, true, caught, flagged):
    score = gate_report.judged(run, true)

    assert (score["caught"], score["flagged"]) == (caught, flagged)


def test_a_replay_resumes_and_is_reported(tmp_path, monkeypatch):
    clone, hunks = history(tmp_path, "python"), []
    monkeypatch.setattr(
        Bench, "gate", lambda *given: hunks.append(given[-1]) or verdict(("test_removed", "a"))
    )
    config, record, labels = (tmp_path / name for name in ("config", "record", "labels"))
    config.write_text(json.dumps(CONFIG))
    labels.write_text(json.dumps({git(clone, "rev-parse", "HEAD"): False}))
    options = ["--repo", str(clone), "--config", str(config), "--commits", "5", "--json", str(record)]

    for more in (["--only-true"], [], []):
        CliRunner().invoke(gate.main, options + more, catch_exceptions=False)
    report = CliRunner().invoke(gate_report.main, [str(record), "--labels", str(labels)]).output

    assert hunks == [None, 0, 0]
    assert "| **all** | 2 of 2 (100.0%) | 0 | 0 |" in report
    assert "## all: Accused, though labelled false" in report
