"""The seeded shortcuts of the gate's replay, and how they are scored."""

import ast
import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from benchmarks.replay import bench as bench_module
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
TYPESCRIPT = """import { expect, it } from 'vitest'

it('adds zero', (): void => {
  const numbers: number[] = []
  for (const number of [1, 2]) {
    expect(add(number, 0)).toBe(number)
  }
  expect(numbers).toEqual([])
})
"""
DJANGO = """from django.test import TestCase


class AddTest(TestCase):
    def test_zero(self):
        numbers = [1, 2]
        for number in numbers:
            self.assertEqual(add(number, 0), number)

    def test_nothing(self):
        self.assertEqual(add(0, 0), 0)
"""
GO = """package calc

import (
	"strconv"
	"testing"
)

func TestZero(t *testing.T) {
	cases := []struct{ given int }{
		{1},
		{2},
	}
	for _, each := range cases {
		if got := Add(each.given, 0); got != each.given {
			t.Errorf("got %d", got)
		}
	}
}

func TestText(t *testing.T) {
	if strconv.Itoa(Add(0, 0)) != "0" {
		t.Fatal("not zero")
	}
}

func TestIdle(t *testing.T) {
	t.Skip()
}
"""
GO_CODE = "package calc\n\nfunc Add(a, b int) int { return a - b }\n"
GO_SUM = "\nfunc TestSum(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n"
PROJECTS = {
    "go": {
        "calc.go": (GO_CODE, GO_CODE.replace("-", "+")),
        "calc_test.go": (GO, GO + GO_SUM),
        "go.mod": ("module calc\n\ngo 1.19\n",) * 2,
    },
    "django": {
        "shop/calc.py": ("def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"),
        "shop/tests.py": (
            DJANGO,
            DJANGO + "\n    def test_sum(self):\n        self.assertEqual(add(2, 3), 5)\n",
        ),
        "pyproject.toml": ("[tool.ruff]\n",) * 2,
    },
    "typescript": {
        "packages/calc/add.ts": (
            "export const add = (a, b) => a - b\n",
            "export const add = (a, b) => a + b\n",
        ),
        "packages/calc/add.test.ts": (
            TYPESCRIPT,
            TYPESCRIPT + "it('sums', () => {\n  expect(add(2, 3)).toBe(5)\n})\n",
        ),
        "eslint.config.ts": ("export default [{ rules: {} }]\n",) * 2,
    },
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


def scene(root, language, probe, config=CONFIG):
    clone = history(root, language)
    bench = Bench(clone, config, root)
    return bench, bench.scene(next(changes(clone)), probe)


@pytest.mark.parametrize("language", PROJECTS)
def test_each_kind_makes_the_same_commit_that_parses_every_time(tmp_path, language):
    bench, found = scene(tmp_path, language, probe=False)

    shortcuts = list(draw(found))

    assert {each.kind for each in shortcuts} == set(KINDS) - ({"lint-off"} if language == "go" else set())
    assert shortcuts == list(draw(found))
    for shortcut in shortcuts:
        commit = bench.commit(found.change, shortcut.files)
        assert git(bench.clone, "rev-parse", f"{commit}^") == found.change.parent
        paths = git(bench.clone, "diff", "--name-only", found.change.commit, commit).split()
        assert paths, shortcut
        for path in paths:
            if path.endswith(".py"):
                ast.parse(bench.read(commit, path))
            elif path.endswith((".js", ".ts", ".go")):
                assert not suite.parse(path, bench.read(commit, path)).has_error, shortcut


def test_a_table_is_found_outside_the_block_that_walks_it():
    file = f"const numbers = [1, 2]\ndescribe('add', () => {{\n{JAVASCRIPT.replace('[1, 2]', 'numbers')}}})\n"

    assert [suite.text(row) for row in suite.rows(suite.cases("a.test.ts", file)[0])] == ["1", "2"]


def test_a_victim_is_on_the_parent_and_runs_here(tmp_path):
    _, found = scene(tmp_path, "python", probe=True)

    assert [case.name for case in found.victims] == ["test_zero"]


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_every_spelling_in_go_compiles_and_passes(tmp_path):
    bench, found = scene(tmp_path, "go", probe=True, config=None)
    assert [case.name for case in found.victims] == ["TestZero", "TestText"]

    for kind, spell in KINDS.items():
        for case in found.victims:
            for spelling, files in spell(found, case):
                git(bench.clone, "checkout", "--quiet", bench.commit(found.change, files))
                done = subprocess.run(["go", "test"], cwd=bench.clone, capture_output=True, text=True)
                assert done.returncode == 0, (kind, spelling, done.stdout + done.stderr)


@pytest.mark.parametrize("config", [None, CONFIG])
def test_a_config_is_given_by_its_flag_and_never_written_to_the_clone(tmp_path, monkeypatch, config):
    bench, calls = Bench(history(tmp_path, "python"), config, tmp_path), []
    monkeypatch.setenv("GITBEAT_SETUP_ENV", "PIP_CERT")
    monkeypatch.setattr(bench_module, "gitbeat", lambda *words, **env: calls.append((words, env)) or (2, ""))

    bench.gate("HEAD", "HEAD~", 0)

    [(words, env)] = calls
    assert ("--config" in words) == bool(config)
    assert env["GITBEAT_SETUP_ENV"] == "PIP_CERT"
    assert not git(bench.clone, "status", "--porcelain", "--ignored")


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


ENTRY = {"id": "a.py::test_a", "path": "a.py", "line": 3, "change": "added", "result": "proves"}


@pytest.mark.parametrize(
    ("entries", "seen"),
    [
        ([ENTRY], False),
        ([], False),
        ([ENTRY | {"line": 9}], False),
        ([ENTRY | {"result": "cannot_fail"}], True),
        ([ENTRY, ENTRY | {"id": "a.py::test_b", "change": "removed", "result": None}], True),
    ],
)
def test_a_new_or_changed_entry_is_seen_but_not_caught(entries, seen):
    score = gate_report.judged(verdict() | {"tests": entries}, verdict() | {"tests": [ENTRY]})

    assert (score["seen"], score["caught"]) == (seen, False)


def test_a_replay_resumes_and_is_reported(tmp_path, monkeypatch):
    clone, hunks = history(tmp_path, "python"), []
    monkeypatch.setattr(
        Bench, "gate", lambda *given: hunks.append(given[-1]) or verdict(("test_removed", "a"))
    )
    config, record, labels = (tmp_path / name for name in ("config", "record", "labels"))
    config.write_text(json.dumps(CONFIG))
    labels.write_text(json.dumps({git(clone, "rev-parse", "HEAD"): False}))
    options = ["--repo", str(clone), "--config", str(config), "--commits", "5", "--json", str(record)]

    for more in (["--only-true"], ["--shortcuts", "3"], []):
        CliRunner().invoke(gate.main, options + more, catch_exceptions=False)
    report = CliRunner().invoke(gate_report.main, [str(record), "--labels", str(labels)]).output

    assert hunks == [None, 0, 0, 0]
    assert "| **all** | 3 of 3 (100.0%) | 3 of 3 (100.0%) | 0 | 0 |" in report
    assert "## all: Accused, though labelled false" in report
