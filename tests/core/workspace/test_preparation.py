"""Setup, the build and the formatter, with the executor and the gate in the sandbox."""

import pytest

from gitbeat.core.workspace.sandbox import Sandbox
from tests.support.job import calc_package
from tests.support.programs import need
from tests.support.project import package, plan, second
from tests.support.shop import gate

GREET = "echo hello > greeting.txt"


@pytest.fixture
def works(walled, job, monkeypatch):
    """Runs a job whose executor is one line."""

    def run(line, *packages, code=0, name="job"):
        monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:{line}")
        return job.clone.gitbeat("run", "--plan", job.clone.write_plan(plan(*packages), name), code=code)

    return run


@pytest.fixture
def setups(monkeypatch):
    """The lines that have been run as a setup."""
    lines, run = [], Sandbox.run

    def watched(self, line, *args, **options):
        lines.extend([line] * (options.get("purpose") == "setup"))
        return run(self, line, *args, **options)

    monkeypatch.setattr(Sandbox, "run", watched)
    return lines


def failed(job):
    return [each["check"] for each in job.checks(0) if each["outcome"] == "failed"]


def test_setup_runs_once_for_each_state_of_the_manifests(job, works, setups):
    commands = {
        "setup": "mkdir ignored; cp requirements.txt ignored",
        "test": "cmp requirements.txt ignored/*",
    }
    job.configure({"requirements.txt": "one\n"}, commands=commands)
    either = f"if grep hello greeting.txt; then echo bye > farewell.txt; else {GREET}; fi"
    line = f"test -e ignored/requirements.txt && {either}"
    works(line, package(), second())
    works(line, package(), name="next")
    assert len(setups) == 1
    job.clone.commit({"requirements.txt": "two\n"})
    works(line, package(), name="last")
    assert len(setups) == 2


@pytest.mark.parametrize("place", ["ignored/installed", "$HOME/.cache/kept", "ignored/built"])
def test_the_executor_cannot_change_what_the_gate_runs_with(job, works, place):
    setup = "mkdir -p ignored $HOME/.cache; echo no | tee ignored/installed > $HOME/.cache/kept"
    build = "test -e ignored/built || echo no > ignored/built"
    job.configure(commands={"setup": setup, "build": build, "test": "true"}, budget={"beats": 3})
    keeping_its_time = f"cp -p {place} /tmp/old; echo ok > {place}; touch -r /tmp/old {place}"
    works(f"{keeping_its_time}; {GREET}", calc_package(f"grep ok {place}", owned_files=["*.txt"]), code=3)
    assert failed(job) == ["acceptance"]


NATIVE = {"add.c": "int add(int a, int b) { return a + b; }\n", ".gitignore": "*.so\n"}
COMPILE = "cc -shared -o add.so add.c"


@pytest.mark.parametrize("commands", [{"build": COMPILE}, {"setup": f"{COMPILE} || true", "lint": "true"}])
def test_no_check_meets_a_stale_binary(job, works, commands):
    need("cc")
    commands = {key: line.replace("add.c", "*.c") for key, line in commands.items()}
    job.configure(NATIVE, commands=commands | {"test": "test -e add.so"}, budget={"beats": 3})
    works(f"echo broken >> add.c; {GREET}", package(owned_files=["add.c", "greeting.txt"]), code=3)
    assert failed(job) == ["build"]


def test_what_setup_and_the_formatter_write_elsewhere_stays_out(job, works):
    hook = "git config core.hooksPath .git/hooks; printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit"
    commands = {
        "setup": f"echo more >> README.md; {hook}; chmod +x .git/hooks/*",
        "format": "sed -i 's/ *$//' *.txt",
    }
    job.configure({"farewell.txt": "by  \n"}, commands=commands)
    works("echo 'hello  ' > greeting.txt", package())
    assert job.landed() == ["greeting.txt"]


def test_a_lock_file_joins_a_change_to_a_manifest(job, works):
    files = {"package.json": "{}\n", "package-lock.json": "old\n"}
    job.configure(files, commands={"setup": "cp package.json package-lock.json"})
    works(GREET, package())
    assert job.landed() == ["greeting.txt"]
    manifest = """echo '{"dependencies": {"left": "1"}}' > package.json"""
    works(manifest, calc_package("grep left package.json", owned_files=["package.json"]), name="next")
    assert "left" in job.clone.git("show", "gitbeat/next:package-lock.json")


def test_a_committed_file_that_setup_builds_is_tested_as_setup_builds_it(job):
    commands = {"setup": "sed s/source/built/ greeting.in > greeting.out", "test": "grep hello greeting.out"}
    job.configure({"greeting.in": "hello source\n", "greeting.out": "hello built\n"}, commands=commands)

    job.clone.write({"greeting.in": "goodbye source\n"})
    assert not gate(job.clone, code=1)["passed"]

    job.clone.git("restore", ".")
    job.executor("echo hello again > greeting.in")
    acceptance = [{"id": "A", "statement": "It is built.", "verify": "grep again greeting.out"}]
    job.run(package(owned_files=["greeting.in"], prompt={"objective": "Again.", "acceptance": acceptance}))
    assert job.landed() == ["greeting.in"]
