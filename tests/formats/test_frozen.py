"""What users stored opens whole in every later release. The files beside this one are never regenerated."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from gitbeat.bot.settings import load_settings
from gitbeat.core.config import load_config
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.report.pull import new_body
from gitbeat.core.log.events import any_event
from gitbeat.core.log.fold import fold
from gitbeat.core.log.summary import summary
from gitbeat.core.plan.guard import guard_plan
from gitbeat.core.plan.source import read_plan
from gitbeat.core.workspace.version import OnDisk
from tests.support.clone import Clone
from tests.support.github import from_bot, until

V1, V2 = (Path(__file__).parent / name for name in ("v1", "v2"))
every_version = pytest.mark.parametrize("folder", [V1, V2], ids=lambda folder: folder.name)


def holds(whole, part):
    """A later release may add keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@every_version
def test_a_log(folder):
    lines = (folder / "events.jsonl").read_bytes().splitlines()
    events = [any_event().validate_json(line) for line in lines]
    assert holds([event.model_dump(mode="json") for event in events], [json.loads(line) for line in lines])
    assert holds(summary(fold(events)), json.loads((folder / "state.json").read_bytes()))


@every_version
def test_a_plan_and_its_derived_files(folder):
    assert (
        read_plan(folder / "plan").plan.hash()
        == json.loads((folder / "state.json").read_bytes())["plan_hash"]
    )
    assert guard_plan(OnDisk(folder), "plan") == []


def test_a_config_of_version_2():
    config = load_config((V2 / "config.yaml").read_bytes())
    assert (config.review, config.untested_seconds, config.gate_pulls) == ("always", 30, True)
    assert config.commands.test_report == "reports/*.xml"


def test_a_finished_item_of_version_1_has_no_new_work_and_no_tick_that_it_did_not_earn():
    events = [any_event().validate_json(line) for line in (V1 / "events.jsonl").read_bytes().splitlines()]
    opened = next(at for at, event in enumerate(events) if event.type == "pull_opened")
    state = fold(events[: opened + 1])
    assert decide(state).action is None
    assert "- [ ] WP01 **AC-01**" in (body := new_body(state, "", None))
    assert "[x]" not in body
    assert "Nothing needs" not in body


@pytest.mark.parametrize(
    ("item", "command", "executor"),
    [
        ("waiting", ["approve"], "echo hello > greeting.txt"),
        ("in-attempt", ["run", "--item"], "echo hello > greeting.txt"),
        ("unverified", ["run", "--item"], "false"),  # its executor's work is in the log
    ],
)
def test_an_unfinished_item_of_version_1_goes_on(tmp_path, monkeypatch, item, command, executor):
    clone = Clone(tmp_path / "clone", files=None)
    with (V1 / "unfinished.git-export").open("rb") as export:
        subprocess.run(["git", "fast-import", "--quiet"], stdin=export, cwd=clone.path, check=True)
    clone.git("reset", "--hard")
    monkeypatch.chdir(clone.path)
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:{executor}")
    before, written = clone.status(item), clone.git("rev-parse", f"refs/gitbeat/log/{item}")

    clone.gitbeat(*command, item)

    after = clone.status(item)
    assert (after["phase"], after["plan_hash"]) == ("done", before["plan_hash"])
    assert after["tasks"][0]["attempts"] == 1
    assert clone.git("show", f"gitbeat/{item}:greeting.txt") == "hello"
    assert clone.git("merge-base", written, f"refs/gitbeat/log/{item}") == written


def test_a_config():
    config = load_config((V1 / "config.yaml").read_bytes())
    assert (config.commands.timeout, config.budget.usd, config.derived[0].run) == (600, 7.5, "make schemas")
    assert (config.approval, config.keep_plans, config.branch) == ("always", False, "bot/{item}")


def test_a_queue_and_an_inbox_with_a_wake_in_each(github):
    issues, home = [github.issue("/beat help") for _ in range(2)], load_settings().home
    for name, folder in (("queue", V1), ("inbox", V2)):
        with closing(sqlite3.connect(home / f"{name}.sqlite")) as database:
            database.executescript((folder / f"{name}.sql").read_text())
    with github.serve(hook=False):  # It knows of no repository to sweep.
        until(lambda: all(map(from_bot, issues)))
    assert not list(home.glob("inbox*"))
