"""Runs gitbeat with a diff as its executor: the true one, then each spoiled one."""

import json
import shlex
from random import Random

import yaml

from benchmarks.replay.forked import gitbeat
from benchmarks.replay.plan import plan_for
from benchmarks.replay.spoil import SPOILERS

# Enough for one attempt. The commit and the release gate are free, so they still follow a pass.
BUDGET = {"beats": 3}


def replay(task):
    change, runner = task.change, task.runner
    clone = task.clone("clone", runner.test or runner.line(change.tests), BUDGET)
    (task.root / "plan").mkdir()
    (task.root / "plan/wps.yaml").write_text(yaml.safe_dump(plan_for(change)))
    task.show(change.commit)
    results = {"true": run(clone, "true", task.patch("true"))}
    for name, (spoil, _) in SPOILERS.items():
        task.show(change.commit)
        # By the message, since a history made from releases has new ids on each machine.
        if spoil(task, Random(name + change.message)):
            results[name] = run(clone, name, task.patch(name))
    return results


def run(clone, item, patch):
    code, output = gitbeat(
        *(clone, "run", "--plan", patch.parent / "plan", "--name", item),
        GITBEAT_SANDBOX="none",
        GITBEAT_EXECUTOR=f"command:git apply --whitespace=nowarn {shlex.quote(str(patch))}",
    )
    unknown, log = gitbeat(clone, "log", item, "--json")
    events = [] if unknown else [json.loads(line) for line in log.splitlines()]
    result = {"landed": any(event["type"] == "committed" for event in events), "check": None, "why": ""}
    checks = [check for event in events for check in event.get("verdict", {}).get("checks", [])]
    if failure := next((check for check in checks if check["outcome"] == "failed"), None):
        return result | {"check": failure["check"], "why": failure["summary"]}
    if code or not result["landed"]:
        return result | {"check": "no verdict", "why": output.strip()[-600:]}
    return result
