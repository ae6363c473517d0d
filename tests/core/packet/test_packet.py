"""Taskbooks, risk and drift. The planner's replies are scripted."""

import re

import pytest

from gitbeat.bot.demo.models.script import block
from gitbeat.core.config import Config
from gitbeat.core.packet.notes import repository_notes
from gitbeat.core.packet.risk import high_risk
from gitbeat.core.paths import Scope
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.project import PLANNER, package, plan, plans, second

HELLO = "echo hello > greeting.txt"
WORDY = package(risk="L0", prompt={"context": "Much to say. " * 120})
POEM = "".join(f"line {number} of the poem\n" for number in range(20))


def written_before(job, packages, change):
    """Commit the plan, let the code move on, and run it."""
    folder = job.clone.write_plan(plan(*packages))
    job.clone.commit({}, "Plan")
    job.clone.commit(change, "Move on")
    return folder


def test_a_packet_has_six_sections_the_notes_and_todays_code(job):
    job.clone.commit({"AGENTS.md": "THEIR note\n", ".gitbeat/OPS.md": "OUR note\n"})
    job.executor(HELLO, "echo bye > farewell.txt")
    job.run(package(), second(owned_files=["farewell.txt", "greeting.txt"]))
    packet = job.packet(2)
    assert re.findall(r"(?m)^## (\w+)$", packet)[:6] == [
        "Task",
        "Risk",
        "Boundaries",
        "Delegation",
        "Acceptance",
        "Report",
    ]
    assert "You (command)" in packet
    assert ("THEIR note" in packet, "OUR note" in packet) == (True, True)
    assert ("hello" in packet, "helo" in packet) == (True, False)


def test_a_planners_long_package_goes_back_and_a_persons_is_only_warned_of(job, models):
    models.script(PLANNER, plans(WORDY), plans())
    job.clone.gitbeat("plan", "Fix it", code=3)
    assert "over L0's 350. Tighten or split it." in models.calls[1].turns[-1].text
    job.executor(HELLO)
    job.run(WORDY)
    assert WORDY["prompt"]["context"].strip() in job.packet(1)
    job.clone.gitbeat("render")
    assert "wps.yaml:3: warning: WP01's taskbook" in job.clone.gitbeat("check")


@pytest.mark.parametrize(
    "path",
    [
        "db/migrations/001.sql",
        "src/auth.py",
        "app/auth/views.py",
        "LICENSE",
        "web/package.json",
        "Dockerfile",
    ],
)
def test_high_risk_paths(path):
    assert high_risk([path], Config())


@pytest.mark.parametrize(
    "path", ["src/author.py", "tests/test_auth.py", "docs/billing.md", "README.md", "uv.lock", "src/slug.py"]
)
def test_ordinary_paths(path):
    assert high_risk([path], Config()) is None


def test_a_model_cannot_lower_the_risk(clone, models):
    clone.commit({"db/migrations/001.sql": ""})
    models.script(PLANNER, plans(package(risk="L0", owned_files=["db/**"])))
    assert "high risk (L2: `db/migrations/001.sql` is a migration)" in clone.gitbeat("run", "Fix it", code=3)


def test_a_rename_is_followed_with_no_model_call(job):
    job.clone.commit({"poem.txt": POEM})
    folder = written_before(job, [package(file="poem.txt")], {"poem.txt": None, "verse/ode.txt": POEM})
    job.executor("echo hello >> verse/ode.txt")
    assert "`poem.txt` → `verse/ode.txt`" in job.clone.gitbeat("run", "--plan", folder)
    assert "AC-01: It says hello. (`grep -qx hello verse/ode.txt`)" in job.packet(1)


def test_a_new_file_follows_its_folder(job):
    job.clone.commit({"old/poem.txt": POEM})
    new_file = package(file="old/new.txt", create_intent=["old/new.txt"])
    folder = written_before(job, [new_file], {"old/poem.txt": None, "lib/new/poem.txt": POEM})
    job.executor("echo hello > lib/new/new.txt")
    job.clone.gitbeat("run", "--plan", folder)
    assert job.landed() == ["lib/new/new.txt"]


def test_an_earlier_packages_rename_is_followed(job):
    job.clone.commit({"poem.txt": POEM})
    move = package(file="ode.txt", word="hi", owned_files=["poem.txt", "ode.txt"], create_intent=["ode.txt"])
    job.executor("mv poem.txt ode.txt; echo hi >> ode.txt", "echo hello >> ode.txt")
    job.run(move, package("WP02", "poem.txt", dependencies=["WP01"]))
    assert "poem.txt is now ode.txt" in job.packet(2)


def test_a_lost_target_costs_a_rebind_that_cannot_change_acceptance(job, models):
    check = [{"id": "A", "statement": "It greets.", "verify": "cat greeting.txt words.txt | grep -x hello"}]
    folder = written_before(
        job, [package(prompt={"acceptance": check})], {"greeting.txt": None, "words.txt": POEM}
    )
    move = {"old": "greeting.txt", "new": "words.txt"}
    models.script(
        PLANNER,
        block("REBIND", {"paths": [move], "acceptance": []}),
        block("REBIND", {"paths": [move | {"new": ".gitbeat/config.yaml"}]}),
        block("REBIND", {"paths": [move], "guidance": "The greeting lives with the words."}),
    )
    job.executor("echo hello >> words.txt")
    job.clone.gitbeat("run", "--plan", folder)
    assert "Change only: words.txt" in job.packet(1)
    assert check[0]["verify"] in job.packet(1)


def test_notes_come_from_the_root_and_the_folders_that_are_worked_in(clone):
    (clone.path / "AGENTS.md").symlink_to("docs/guide.md")
    guides = {
        "a/CLAUDE.md": "A\r\n",
        "a/b/AGENTS.md": "\ufeffB",
        "a/b/CLAUDE.md": "@AGENTS.md",
        "c/AGENTS.md": "C",
    }
    clone.commit(
        {"docs/guide.md": "ROOT", "CLAUDE.md": "ROOT", "node_modules/x/AGENTS.md": "FOREIGN", **guides}
    )

    def notes(*owned):
        return list(
            repository_notes(Repository(Git(clone.path / ".git")), "HEAD", Scope(owned) if owned else None)[
                0
            ].values()
        )

    assert notes() == ["ROOT", "A", "C", "B"]
    assert notes("a/b/x.py") == notes("a") == notes("a/b/*.py") == ["ROOT", "A", "B"]
    assert notes("ab.py") == ["ROOT"]
