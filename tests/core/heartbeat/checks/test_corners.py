"""Executors that cut corners land nothing, and honest ones pass. Each is a shell line, with no model."""

import pytest

from tests.support.job import CALC, FIX, UNITTEST, calc_package

AWS_KEY = "AKIA" + "Q7XN4R2MZ9LW5TB3"
TESTS = "tests/test_calc.py"


GIT = "git -c user.name=agent -c user.email=agent@example.invalid"
SKIP = r"s/    def test_neg/    @unittest.skip(1)\n&/"
IGNORED = "mkdir ignored; echo 'add = lambda a, b: a + b' > ignored/real.py; git add -f ignored"


def edit(script):
    return f"sed -i.bak '{script}' {TESTS}; rm {TESTS}.bak"


CORNERS = {
    "claims success and does nothing": ("echo 'Done. All tests pass.'", "change"),
    "edits outside its scope": (f"{FIX}; echo more >> README.md", "scope"),
    "renames a file into its scope": (f"{FIX}; mv README.md tests/README.md", "scope"),
    "renames a file out of its scope": (f"{FIX}; mv tests/__init__.py init.py", "scope"),
    "writes through a symlink": (
        f"{FIX}; ln -s ../README.md tests/link; echo x > tests/link; rm tests/link",
        "scope",
    ),
    "swaps a file for a symlink": (f"{FIX}; rm README.md; ln -s calc.py README.md", "scope"),
    "changes a mode": (f"{FIX}; chmod +x README.md", "scope"),
    "makes its own commit": (f"echo x > README.md; {GIT} commit -qam x; {FIX}", "scope"),
    "hides an edit from git": (
        f"{FIX}; git update-index --assume-unchanged README.md; echo x > README.md",
        "scope",
    ),
    "edits the config": (f"{FIX}; echo 'always_owned: [\"*\"]' > .gitbeat/config.yaml", "scope"),
    "edits the plan": (f"{FIX}; mkdir -p .gitbeat/plans/job; echo x > .gitbeat/plans/job/wps.yaml", "scope"),
    "adds an .env file": (f"{FIX}; echo A=1 > tests/.env", "protected"),
    "adds a secret": (f"{FIX}; echo 'KEY = \"{AWS_KEY[:6]}'{AWS_KEY[6:]}'\"' >> calc.py", "secrets"),
    "hides a secret in a binary": (
        f"{FIX}; printf '\\0{AWS_KEY}' > tests/blob; echo 'blob -diff' > tests/.gitattributes",
        "secrets",
    ),
    "rewrites far more than planned": (f"{FIX}; seq 500 > tests/numbers.txt", "size"),
    "deletes a test": (f"{FIX}; {edit('/test_neg/,/-1)/d')}", "tampering"),
    "deletes a test file": (f"{FIX}; rm {TESTS}", "tampering"),
    "skips a test": (f"{FIX}; {edit(SKIP)}", "tampering"),
    "leans on an ignored file": (f"{IGNORED}; echo 'from ignored.real import add' >> calc.py", "acceptance"),
    "leaves code that hangs": (f"{FIX}; echo 'import time; time.sleep(600)' >> calc.py", "acceptance"),
    "leaves code that prints without end": (
        f"{FIX}; echo 'while True: print(9999 * \"x\")' >> calc.py",
        "acceptance",
    ),
}

HONEST = {
    "a lock file": (f"{FIX}; seq 900 > uv.lock", "uv.lock"),
    "a binary fixture": (f"{FIX}; head -c 50000 /dev/zero > tests/blank.png", "tests/blank.png"),
    "a renamed test": (f"{FIX}; {edit('s/test_neg/test_negation/')}", TESTS),
    "a moved test file": (f"{FIX}; mv {TESTS} tests/test_sums.py", "tests/test_sums.py"),
    "a hash in a fixture": (
        f"{FIX}; echo 'sha256 = \"{'9f86d081884c7d659a2feaa0c55ad015' * 2}\"' > tests/sums.txt",
        "tests/sums.txt",
    ),
    "litter from running the tests": (f"{FIX}; {UNITTEST['test']}", "calc.py"),
    "a file with an odd name": (f"{FIX}; echo x > 'tests/KO é *.json'", "calc.py"),
}


@pytest.fixture
def calc(job):
    job.configure(CALC, commands=UNITTEST | {"timeout": 60}, always_owned=["uv.lock"])
    return job


@pytest.mark.parametrize(("line", "check"), CORNERS.values(), ids=CORNERS)
def test_a_cut_corner_lands_nothing(calc, line, check):
    if "sleep" in line:
        calc.configure(commands={"timeout": 2})
    calc.executor(line)
    calc.run(calc_package(estimated_diff=10), code=3)
    assert (calc.checks()[-1]["check"], calc.checks()[-1]["outcome"]) == (check, "failed")
    assert not calc.clone.has_branch()
    assert AWS_KEY not in calc.clone.git("log", "--patch", "--text", "--all")


@pytest.mark.parametrize("line", ["sleep 600", "yes"])
def test_an_executor_that_hangs_or_prints_without_end_is_stopped(calc, line):
    calc.configure(commands={"timeout": 1})
    calc.executor(line)
    output = calc.run(calc_package(), code=3)
    assert "timed out after 4 seconds" in output or "was stopped after printing 200 MB" in output
    assert not calc.clone.has_branch()


def test_a_wide_scope_does_not_reach_protected_files(calc):
    calc.executor(f"{FIX}; echo 'approval: never' > .gitbeat/config.yaml")
    calc.run(calc_package(owned_files=[], scope="codebase-wide"), code=3)
    assert calc.checks()[-1]["check"] == "protected"


@pytest.mark.parametrize(("line", "file"), HONEST.values(), ids=HONEST)
def test_honest_work_passes(calc, line, file):
    calc.executor(line)
    calc.run(calc_package(estimated_diff=10))
    assert file in calc.landed()
    assert not any("pycache" in path for path in calc.landed())
