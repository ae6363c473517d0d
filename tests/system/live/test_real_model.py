"""A real, weak model fixes one line. Whatever it does, the run ends in a gated commit or a clear stop."""

import subprocess
import sys

import pytest

from tests.support.downloads import succeed
from tests.support.job import CALC, calc_package
from tests.support.project import plan
from tests.system.live.ollama import MODEL, serving
from tests.system.live.relay import relay

pytestmark = pytest.mark.live

# With a key set, a model with no known price is charged at a high rate, so this is a handful of calls.
BUDGET_USD = 0.12
# Only keeps a broken test from hanging.
LIMIT_SECONDS = 1200
# No absolute path: the model would take its folder for the repository.
TEST, VERIFY = "python3 -m unittest", "python3 -c 'import calc; assert calc.add(2, 3) == 5'"


@pytest.fixture(scope="module")
def ollama():
    with serving() as url, relay(url) as relayed:
        yield relayed.url


@pytest.mark.parametrize(("provider", "path"), [("anthropic", ""), ("openai-chat", "/v1")])
def test_a_run_ends_in_a_gated_commit_or_a_clear_stop(ollama, job, clone, monkeypatch, provider, path):
    for role in ("PLANNER", "EXECUTOR"):  # the planner is asked only after failures
        monkeypatch.setenv(f"GITBEAT_{role}", f"{provider}:{MODEL}")
        monkeypatch.setenv(f"GITBEAT_{role}_BASE_URL", ollama + path)
        monkeypatch.setenv(f"GITBEAT_{role}_API_KEY", "not-checked")
    job.configure({**CALC, "tests/run.sh": None}, commands={"test": TEST}, budget={"usd": BUDGET_USD})
    package = calc_package(VERIFY, prompt={"objective": "Make `add` in calc.py return the sum."})
    command = [sys.executable, "-m", "gitbeat.bot.cli", "run", "--plan", clone.write_plan(plan(package))]

    run = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=LIMIT_SECONDS
    )

    print(f"\n=== {provider} ===\n{run.stdout}")
    print(clone.gitbeat("transcript", "job", "--role", "executor"))
    assert "Traceback" not in run.stdout
    [task] = clone.status()["tasks"]
    if task["status"] == "done":
        assert run.returncode == 0
        gated = clone.events(type="gated")[-1]["verdict"]
        assert gated["tree"] == clone.git("rev-parse", "gitbeat/job^{tree}")
        clone.git("switch", "--quiet", "gitbeat/job")
        succeed("sh", "-c", f"{VERIFY} && {TEST}")
    else:
        assert run.returncode == 3
        [stop] = clone.events(type="escalated")
        # Any other cause would mean that the server and gitbeat did not understand each other.
        assert stop["cause"] in ("stuck", "budget")
        assert " ".join(stop["reason"].split()) in " ".join(run.stdout.split())
        assert not clone.has_branch()
