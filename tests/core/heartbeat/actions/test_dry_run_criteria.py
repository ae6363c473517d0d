"""A planner that runs things, and the trial of each `verify`. The models' replies are scripted."""

from gitbeat.bot.demo.models.script import use
from gitbeat.core.heartbeat.actions import dry_run_criteria
from tests.support.project import EXECUTOR, PLANNER, PYTHON, package, plans, writes

CANNOT_START = [
    "no-such-runner greeting.txt",
    "! no-such-runner greeting.txt",
    "grep -q 'hello greeting.txt",
    "sh tests/gone.sh",
    "./README.md",
    f"{PYTHON} -m no_such_runner",
    f"{PYTHON} gone.py",
    f"{PYTHON} -c 'import os; if x: 1'",
    "make no-such-target",
    "elsewhere/test_x.py::test_y",
]
STARTS = [
    "grep -q hello greeting.txt",
    "sh checks/new.sh",
    "./checks/new.sh",
    f"{PYTHON} checks/new.py",
    f"{PYTHON} -m checks.new",
    f"{PYTHON} -c 'import not_written_yet'",
    "checks/test_new.py::test_y",
    "sleep 600",
]


def test_only_a_verify_that_cannot_start_goes_back(github, models, monkeypatch):
    monkeypatch.setattr(dry_run_criteria, "TRIAL_SECONDS", 3)
    github.configure("commands: {test: 'true', test_one: 'true {id}'}\n")
    lines = [*CANNOT_START, *STARTS]
    acceptance = [{"id": f"A{n}", "statement": "So.", "verify": line} for n, line in enumerate(lines)]
    first = package(
        risk="L2", owned_files=["checks"], create_intent=["checks"], prompt={"acceptance": acceptance}
    )
    models.script(PLANNER, plans(first), plans())

    github.wake(github.issue("/beat plan"))

    objection = models.calls[-1].turns[-1].text
    assert [line for n, line in enumerate(lines) if f"[{n}].verify" in objection] == CANNOT_START


def test_what_the_planner_runs_does_not_last(github, models):
    spoil = "mkdir ignored; echo BROKEN | tee farewell.txt new.txt > ignored/x; echo ran $(cat greeting.txt)"
    models.script(PLANNER, use("run", command=spoil), plans())
    models.script(
        EXECUTOR, use("run", command="echo sees $(cat farewell.txt new.txt ignored/x 2>&-)."), *writes()
    )

    assert github.wake(github.issue("/beat run")).phase == "done"
    assert "ran helo" in models.calls[1].text
    assert "sees by." in models.calls[-1].text


def test_with_no_sandbox_a_strangers_text_runs_nothing_before_approval(github, models, tmp_path):
    line = f"touch {tmp_path / 'mark'}"
    acceptance = [{"id": "A", "statement": "So.", "verify": line}]
    models.script(PLANNER, use("run", command=line), plans(package(prompt={"acceptance": acceptance})))

    assert github.say(github.issue(author="stranger"), "/beat run").phase == "awaiting_approval"
    assert "There is no tool run" in models.calls[-1].text
    assert not (tmp_path / "mark").exists()


def test_what_is_said_to_hold_already_goes_back_if_it_fails_before_any_change(github, models):
    lines = ["grep -q helo greeting.txt", "grep -q howdy greeting.txt"]
    guards = [
        {"id": f"A{n}", "statement": "So.", "verify": line, "holds_already": True}
        for n, line in enumerate(lines)
    ]
    models.script(PLANNER, plans(package(prompt={"acceptance": guards})), plans())
    github.wake(github.issue("/beat plan"))
    objection = models.calls[-1].turns[-1].text
    assert [line for line in lines if f"`{line}` is said to hold already" in objection] == lines[1:]
