"""A program written against a release keeps working. v1/interface.json is that release's, and never changes."""

import json
import re
from pathlib import Path

import click
import pytest
import requests
import yaml

from gitbeat.bot.cli.main import main
from gitbeat.bot.settings import Settings
from gitbeat.core.config import Config
from gitbeat.core.log.events import TYPES
from gitbeat.core.plan.model import Plan
from tests.support.github import from_bot, signed
from tests.support.project import plan

ROOT = Path(__file__).parents[2]
RELEASED = json.loads((Path(__file__).parent / "v1" / "interface.json").read_bytes())


def commands(command=main, name="gitbeat"):
    """Each command's flags, and its arguments by their place."""
    context, found = click.Context(command), {}
    for place, param in enumerate(param for param in command.params if isinstance(param, click.Argument)):
        found[f"argument {place}"] = {"required": param.required, "many": param.nargs == -1}
    for param in (param for param in command.params if isinstance(param, click.Option)):
        about = {"required": param.required, "flag": param.is_flag}
        about |= {"default": param.default} if isinstance(param.default, str | int) else {}
        found |= dict.fromkeys(param.opts, about | {"choices": list(getattr(param.type, "choices", []))})
    yield name, found
    for inner in command.list_commands(context) if isinstance(command, click.Group) else []:
        yield from commands(command.get_command(context, inner), f"{name} {inner}")


def keys(model, prefix=""):
    for name, field in model.model_fields.items():
        plain = isinstance(field.default, str | int | float) and name != "v"
        yield prefix + name, {"required": field.is_required()} | ({"default": field.default} if plain else {})
        for inner in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if hasattr(inner, "model_fields"):
                yield from keys(inner, f"{prefix}{name}.")


def declared():
    action = yaml.safe_load((ROOT / "action.yml").read_bytes())
    return {
        "commands": dict(commands()),
        "settings": dict(keys(Settings)),
        "config": dict(keys(Config)),
        "plan": dict(keys(Plan)),
        "events": {name: sorted(dict(keys(kind))) for name, kind in TYPES.items()},
        "action": {
            "inputs": {name: {"default": given["default"]} for name, given in action["inputs"].items()},
            "outputs": list(action["outputs"]),
        },
        "hooks": [hook["id"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())],
    }


def broken(released, today, where=""):
    """What the release had and today lacks. Anything may be added, unless it is required."""
    if isinstance(released, list):
        yield from (f"{where} lacks {each}" for each in released if each not in today)
    elif not isinstance(released, dict):
        yield from [f"{where} was {released} and is {today}"] * (released != today)
    else:
        for key in released:
            yield from broken(released[key], today[key], f"{where}/{key}") if key in today else [f"no {key}"]
        for key in today.keys() - released.keys():
            if isinstance(today[key], dict) and today[key].get("required") and "." not in key:
                yield f"{where} now requires {key}"


def paths(value, prefix=""):
    for key, inner in value.items():
        yield prefix + key
        inner = inner[0] if isinstance(inner, list) and inner else inner
        if isinstance(inner, dict) and not key.startswith("by_"):
            yield from paths(inner, f"{prefix}{key}.")


@pytest.mark.parametrize("part", declared())
def test_what_is_declared(part):
    assert list(broken(RELEASED[part], declared()[part], part)) == []


def test_a_break_is_noticed():
    today = dict(commands())
    del today["gitbeat run"]["--budget"]
    today["gitbeat serve"]["--port"]["default"] = 80
    today["gitbeat stop"]["--why"] = {"required": True}

    assert len(list(broken(RELEASED["commands"], today))) == 3


def test_the_keys_of_status(clone, monkeypatch):
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo hello > greeting.txt")
    clone.gitbeat("run", "--plan", clone.write_plan(plan()))

    assert set(RELEASED["status"]) <= set(paths(clone.status()))
    assert json.loads(clone.gitbeat("status", "--json")) == [clone.status()]


def test_the_verbs_and_options_of_a_thread(github):
    issue = github.issue()
    github.say(issue, "/beat help")
    [table] = from_bot(issue, "acknowledged")
    today = {verb: re.findall(r"--\w+", rest) for verb, rest in re.findall(r"`/beat (\w+)(.*?)` \|", table)}

    assert list(broken(RELEASED["verbs"], today)) == []


def test_the_checks_that_can_be_waived(clone, monkeypatch):
    clone.gitbeat("run", "--plan", clone.write_plan(plan()), "--budget", "0", code=3)
    refusal = clone.gitbeat("waive", "job", "nonesuch", "a reason", code=2)

    assert set(RELEASED["checks"]) <= set(re.findall(r"\w+", refusal.partition("They are:")[2]))


def test_the_routes_and_metrics(github):
    with github.serve(hook=False, GITBEAT_DASHBOARD_TOKEN="dummy-token") as server:
        ping = {"X-GitHub-Event": "ping", "X-Hub-Signature-256": signed(b"{}")}
        assert requests.post(f"{server.url}/webhook", b"{}", headers=ping).json() == {"queued": False}
        assert requests.get(f"{server.url}/healthz").json()["status"] == "ok"
        assert requests.get(server.url, auth=("anyone", "dummy-token")).status_code == 200
        served = re.findall(r"(?m)^# TYPE (\w+)", requests.get(f"{server.url}/metrics").text)

    assert set(RELEASED["metrics"]) <= set(served)
