"""A program written against a release keeps working. Each interface.json is a release's, and never changes."""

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
from tests.support.job import CALC, REWRITTEN, UNITTEST
from tests.support.project import plan
from tests.support.shop import gate

ROOT = Path(__file__).parents[2]
V1, V2 = (json.loads((Path(__file__).parent / name / "interface.json").read_bytes()) for name in ("v1", "v2"))
RELEASES = (V1, V2)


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


def promised(part):
    """Return the names that any release lists under `part`."""
    return {name for release in RELEASES for name in release.get(part, ())}


@pytest.mark.parametrize("release", RELEASES, ids=["d5ad233", "2951bf9"])
@pytest.mark.parametrize("part", declared())
def test_what_is_declared(release, part):
    assert list(broken(release[part], declared()[part], part)) == []


def test_a_break_is_noticed():
    today = dict(commands())
    del today["gitbeat run"]["--budget"]
    today["gitbeat serve"]["--port"]["default"] = 80
    today["gitbeat stop"]["--why"] = {"required": True}

    assert len(list(broken(V1["commands"], today))) == 3


def test_the_keys_of_status(clone, monkeypatch):
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo hello > greeting.txt")
    clone.gitbeat("run", "--plan", clone.write_plan(plan()))

    assert promised("status") <= set(paths(clone.status()))
    assert json.loads(clone.gitbeat("status", "--json")) == [clone.status()]


def test_the_keys_of_the_gates_report_and_the_kinds_that_it_accepts(job):
    job.configure(CALC, commands=UNITTEST)
    job.clone.write(REWRITTEN)

    report = gate(job.clone, "--strict", *(f"--accept={kind}" for kind in promised("kinds")))

    assert promised("gate") <= set(paths(report))
    assert promised("gate checks") <= {each["check"] for each in report["checks"]}


def test_the_verbs_and_options_of_a_thread(github):
    issue = github.issue()
    github.say(issue, "/beat help")
    [table] = from_bot(issue, "acknowledged")
    today = {verb: re.findall(r"--\w+", rest) for verb, rest in re.findall(r"`/beat (\w+)(.*?)` \|", table)}

    assert [each for release in RELEASES for each in broken(release["verbs"], today)] == []


def test_the_checks_that_can_be_waived(clone, monkeypatch):
    clone.gitbeat("run", "--plan", clone.write_plan(plan()), "--budget", "0", code=3)
    refusal = clone.gitbeat("waive", "job", "nonesuch", "a reason", code=2)

    assert promised("checks") <= set(re.findall(r"\w+", refusal.partition("They are:")[2]))


def test_the_routes_and_metrics(github):
    with github.serve(hook=False, GITBEAT_DASHBOARD_TOKEN="dummy-token") as server:
        ping = {"X-GitHub-Event": "ping", "X-Hub-Signature-256": signed(b"{}")}
        assert requests.post(f"{server.url}/webhook", b"{}", headers=ping).json() == {"queued": False}
        assert requests.get(f"{server.url}/healthz").json()["status"] == "ok"
        assert requests.get(server.url, auth=("anyone", "dummy-token")).status_code == 200
        served = re.findall(r"(?m)^# TYPE (\w+)", requests.get(f"{server.url}/metrics").text)

    assert promised("metrics") <= set(served)
