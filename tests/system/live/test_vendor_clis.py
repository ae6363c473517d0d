"""The real Claude Code and Codex in the sandbox, started by the lines in docs/models.md. Replies are scripted."""

import json
import os
import sys
from pathlib import Path

import pytest

from gitbeat.bot.demo.models.script import say, use
from tests.standins.models.faults import fail
from tests.support.clis import MODELS, PINNED, codex_runs, installed
from tests.support.documented import exported
from tests.support.job import CALC, UNITTEST, calc_package
from tests.support.programs import need
from tests.support.project import plans

pytestmark = pytest.mark.live

LOOK = "touch stray && cat calc.py"
CHECK = "python3 -c 'import calc; print(\"sum\", calc.add(2, 3))'; pwd"


@pytest.fixture(params=PINNED)
def cli(request, job, models, monkeypatch):
    need("bwrap")
    env, address = exported(request.param), f"{models.url}/cli"
    # Whatever else they would call up goes to the stand-in too, which is no proxy.
    ours = {"HTTPS_PROXY": models.url, "NO_PROXY": "127.0.0.1"}
    if request.param == "Codex":
        for role in ("GITBEAT_PLANNER", "GITBEAT_EXECUTOR"):
            env[role] = env[role].replace("codex exec", f"codex exec -c openai_base_url={address}/v1")
    else:
        ours |= {"ANTHROPIC_BASE_URL": address, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    env |= {
        **ours,
        env["GITBEAT_AGENT_ENV"]: models.key,
        "GITBEAT_AGENT_ENV": " ".join([env["GITBEAT_AGENT_ENV"], *ours]),
        "GITBEAT_SANDBOX": "bubblewrap",
        "PATH": os.pathsep.join(
            [str(installed(request.param)), str(Path(sys.executable).parent), os.environ["PATH"]]
        ),
    }
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    job.configure(CALC, commands=UNITTEST)
    return request.param


def steps(cli):
    """The planner's look, and the executor's edit and check, in the CLI's own tools."""
    if cli == "Codex":
        patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n-    return a - b\n+    return a + b\n*** End Patch"
        edit = use("exec", input=f"text(await tools.apply_patch({json.dumps(patch)}))")
        return codex_runs(LOOK), [edit, codex_runs(CHECK)]
    path = "/gitbeat/repo/calc.py"
    read, edit = (
        use("Read", file_path=path),
        use("Edit", file_path=path, old_string="a - b", new_string="a + b"),
    )
    return use("Bash", command=LOOK), [read, edit, use("Bash", command=CHECK)]


def results(call):
    return [result for turn in call.turns for result in turn.results]


def test_it_plans_and_its_change_is_gated_and_committed(cli, job, clone, models):
    look, work = steps(cli)
    models.script(MODELS[cli], look, plans(calc_package()), *work, say("Done."))

    clone.gitbeat("run", "--name", "job", "Make add add.")

    assert "return a - b" in results(models.calls[1])[0]
    assert "sum 5" in results(models.calls[-1])[-1] and "/gitbeat/repo" in results(models.calls[-1])[-1]
    assert [path for path in job.landed() if not path.startswith(".gitbeat/")] == ["calc.py"]
    assert "return a + b" in clone.git("show", "gitbeat/job:calc.py")


def test_a_spend_limit_stops_for_a_person_and_spends_no_attempt(cli, job, clone, models):
    models.always(MODELS[cli], fail(400, "Your credit balance is too low."))

    job.run(calc_package(), code=3)

    [stop] = clone.events(type="escalated")
    assert stop["cause"] == "agent" and "balance is too low" in stop["detail"]
    assert not clone.events(type="implemented")
