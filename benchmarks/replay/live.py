"""Gives real models the commit's message, and marks their branch with the commit's own tests."""

import json
import os
import subprocess

from benchmarks.stage import git, gitbeat
from gitbeat.bot.settings import Settings


def arms():
    """Return the operator's settings as they are, and with the planner's model in both roles."""
    own = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("GITBEAT_", "ANTHROPIC_", "OPENAI_")) and name != "GITBEAT_HOME"
    }
    alone = {
        f"GITBEAT_EXECUTOR{end}": own.get(f"GITBEAT_PLANNER{end}", "") for end in ("_BASE_URL", "_API_KEY")
    }
    return {"together": own, "alone": own | alone | {"GITBEAT_EXECUTOR": Settings().gitbeat_planner}}


def replay(task, usd):
    return {name: attempt(task, name, env, usd) for name, env in arms().items()}


def attempt(task, name, env, usd):
    clone = task.clone(name, task.runner.test, {"usd": usd})
    done = gitbeat(clone, "run", "--name", "task", "--", task.change.message, codes=(0, 1, 3), **env)
    spent = json.loads(gitbeat(clone, "status", "task", "--json").stdout)["spent"]
    if done.returncode and not spent["by_role"]:
        raise SystemExit(f"No model was reached:\n{done.stdout}{done.stderr}")
    return {
        "resolved": done.returncode == 0 and hidden_tests_pass(task, clone),
        "usd": None if None in spent["by_role"].values() else spent["usd"],
    }


def hidden_tests_pass(task, clone):
    git(task.scratch, "fetch", "--quiet", clone, "gitbeat/task")
    task.show("FETCH_HEAD", with_tests=True)
    try:
        return task.passes(task.runner.line(task.change.tests))
    except subprocess.TimeoutExpired:
        return False
