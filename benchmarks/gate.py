"""`gitbeat gate` against one plain run of lint and suite, and its memory on a very large suite."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.stage import SANDBOX, environment, git, gitbeat, repository, timed

CODE = "def add(a, b):\n    return a - b\n"
TESTS = "import calc\n\n\ndef test_zero():\n    assert calc.add(2, 0) == 2\n"
COMMANDS = {"lint": "ruff check .", "test": "python -m pytest -q"}
WITH_MEMORY = """import atexit, resource, sys
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
from gitbeat.bot.cli.main import start
start("gitbeat")
"""

# 21 files of half a second each.
SLOW = """import time

import pytest

import calc


@pytest.mark.parametrize("number", range(10))
def test_adding_nothing(number):
    time.sleep(0.05)
    assert calc.add(number, 0) == number
"""
# No change touches this file, so it runs only when the whole suite does.
COUNTER = """import pathlib


def test_counted():
    with pathlib.Path({log!r}).open("a") as log:
        print(repr(pathlib.Path("calc.py").read_text()), file=log)
"""
# It runs the few real tests, since the gate checks that a suite sees the tree, and makes up the rest.
REPORTER = """import sys

import test_calc

failed = False
with open("report.xml", "w") as report:
    report.write('<testsuites><testsuite name="all">')
    for name in [name for name in vars(test_calc) if name.startswith("test_")]:
        failure = ""
        try:
            getattr(test_calc, name)()
        except AssertionError:
            failed, failure = True, '<failure message="AssertionError"/>'
        place = 'classname="tests.test_calc" file="tests/test_calc.py"'
        report.write(f'<testcase {place} name="{name}">{failure}</testcase>')
    for n in range(50_000):
        report.write(f'<testcase classname="tests.test_part{n // 100}" name="test_a_made_up_case_{n}" time="0"/>')
    report.write("</testsuite></testsuites>")
sys.exit(failed)
"""


def project(root, commands, files):
    shared = {
        ".gitbeat/config.yaml": json.dumps({"commands": commands, "untested_seconds": 0}),
        ".gitignore": "__pycache__/\nreport.xml\n",
        "ruff.toml": 'lint.select = ["E", "F"]\n',
        "calc.py": CODE,
        "tests/test_calc.py": TESTS,
    }
    return repository(root, shared | files)


def attempt(clone, number):
    """Commit a fix with its test. Each attempt has a tree of its own, so no kept result answers for it."""
    git(clone, "checkout", "--quiet", "-B", "fix", "main")
    (clone / "calc.py").write_text(f"def add(a, b):\n    sum{number} = a + b\n    return sum{number}\n")
    test = f"\n\ndef test_sum():\n    assert calc.add({number}, 3) == {number + 3}\n"
    (clone / "tests/test_calc.py").write_text(TESTS + test)
    git(clone, "commit", "--quiet", "--all", "--message", "Make add add")


def run_gate(clone, *options):
    """Return the gate's JSON, its seconds, and the megabytes of its own process."""
    command = [sys.executable, "-P", "-c", WITH_MEMORY, "gate", "--json", *options]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=clone, env=environment(clone.parent), capture_output=True, text=True)
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    return json.loads(done.stdout), seconds, int(done.stderr.split()[-1]) * unit / 1e6


def gate(clone):
    verdict, seconds, megabytes = run_gate(clone, "fix", "--base", "main")
    # A gate that gave up early would be quick and small too.
    assert verdict["passed"], verdict
    assert any("test_sum" in test for test in verdict["proving_tests"]), verdict
    return seconds, megabytes


def plain(clone):
    line, started = " && ".join(COMMANDS.values()), time.perf_counter()
    subprocess.run(
        line, shell=True, cwd=clone, env=environment(clone.parent), check=True, capture_output=True
    )
    return time.perf_counter() - started


def usual(root):
    log = root / "runs"
    files = {f"tests/test_part{number}.py": SLOW for number in range(21)}
    counts = SANDBOX == "none"  # a sandboxed test cannot write to the log
    files |= {"tests/test_counted.py": COUNTER.format(log=str(log))} if counts else {}
    clone = project(root, COMMANDS, files)
    attempt(clone, 0)
    first = gate(clone)[0] / plain(clone)
    log.write_text("")
    ratios = []
    for number in (1, 2, 3):
        attempt(clone, number)
        ratios.append(gate(clone)[0] / plain(clone))
    yield "The first gate on a base, against a plain run of lint and suite", first, 1.3
    yield "A usual change's gate with the base's results kept, against the same", median(ratios), 1.5
    if counts:
        yield "Runs of the base's suite in three later attempts", log.read_text().count(repr(CODE)), 0


def whole_runs(root):
    """Each change has a clone and a home of its own, so each is a first use. A sandboxed test cannot count."""
    fixture = "import pytest\n\n\n@pytest.fixture\ndef two():\n    return 2\n"
    changes = {
        "a usual change": ({}, 1),
        "a change of shared support too": (
            {"tests/conftest.py": fixture.replace("return 2", "return 1 + 1")},
            3,
        ),
        "prose": (None, 1),
    }
    for number, (name, (more, target)) in enumerate(changes.items()):
        log = root / f"runs{number}"
        files = {f"tests/test_part{n}.py": TESTS for n in range(9)} | {"tests/conftest.py": fixture}
        files["tests/test_whole.py"] = COUNTER.format(log=str(log)).replace(
            'pathlib.Path("calc.py").read_text()', "1"
        )
        clone = project(root / str(number), COMMANDS, files)
        if more is not None:
            attempt(clone, 0)
        for path, text in ({"README.md": "# calc\n"} if more is None else more).items():
            (clone / path).write_text(text)
        gitbeat(clone, "gate", "--strict", GITBEAT_SANDBOX="none")
        yield f"Whole runs of the suite on first use, for {name}", len(log.read_text().splitlines()), target


def idle_hook(root):
    clone = project(root, COMMANDS, {})
    gitbeat(clone, "hooks", "install", "--agent", "claude")
    events = json.loads((clone / ".claude/settings.json").read_text())["hooks"]
    start, stop = (events[name][0]["hooks"][0]["command"] for name in ("SessionStart", "Stop"))

    def call(line, answer="{}\n"):
        given = json.dumps({"session_id": "one", "cwd": str(clone)})
        env = environment(root)
        done = subprocess.run(
            line, shell=True, cwd=clone, env=env, input=given, text=True, capture_output=True
        )
        assert done.stdout == answer, done

    call(start)
    bare = "python -c 'import click; from pydantic import BaseModel'"
    ratios = (timed(lambda: call(stop)) / timed(lambda: call(bare, "")) for _ in range(21))
    yield "An agent's hook when nothing has changed, against importing click and pydantic", median(ratios), 2


def large(root):
    commands = {"test": "PYTHONPATH=. python tests/run.py", "test_report": "report.xml"}
    clone = project(root, commands, {"tests/run.py": REPORTER})
    attempt(clone, 0)
    yield "Megabytes to gate a suite of 50,000 tests", gate(clone)[1], 300


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from usual(Path(folder, "usual"))
        yield from whole_runs(Path(folder))
        yield from idle_hook(Path(folder, "hook"))
        yield from large(Path(folder, "large"))
