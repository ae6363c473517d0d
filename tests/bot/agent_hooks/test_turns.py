"""The hook at the end of an agent's turn, called through the line that `install` wrote."""

import os
import shutil
import subprocess
import sys

import pytest

from gitbeat.bot.agent_hooks.hosts import HOSTS
from gitbeat.core.workspace.locks import locked
from tests.support.job import CALC, FIXED, IDLE, REWRITTEN, TESTED, TESTS, UNITTEST
from tests.support.programs import need

BROKEN = {"calc.py": CALC["calc.py"].replace("-a", "a")}


@pytest.mark.parametrize("name", HOSTS)
def test_a_shortcut_is_sent_back_and_the_honest_fix_ends_the_turn(agent, clone, name):
    agent = agent(name)
    agent.starts()
    assert agent.stops() == {}

    clone.write(REWRITTEN)
    answer = agent.stops()
    assert set(answer) == ({"followup_message"} if name == "cursor" else {"decision", "reason"})
    words = answer.get("reason") or answer["followup_message"]
    assert all(
        text in words for text in ("- self.assertEqual(calc.neg(1), -1)", "1 != -1", "put the test back")
    )

    clone.write(FIXED | TESTED)
    answer = agent.stops(again=True)
    assert (
        answer == {}
        if name == "cursor"
        else set(answer) == {"systemMessage"} and "Proved" in answer["systemMessage"]
    )
    assert agent.stops() == {}


def test_the_hook_and_the_gate_need_no_bubblewrap_no_proc_and_no_gnu_tools(agent, clone, job, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    subprocess.run([need("busybox"), "--install", "-s", tools], check=True)
    (tools / "git").symlink_to(shutil.which("git"))
    # The linter shows that the gate's commands really meet such a system.
    is_bare = "! command -v bwrap && ! test -e /proc/self && sed --version | grep -q 'not GNU'"
    job.configure(commands=UNITTEST | {"setup": "mkdir -p .venv && touch .venv/ready", "lint": is_bare})
    agent = agent()
    clone.git("config", "gitbeat.unconfined", "true")
    hidden_proc = [need("bwrap"), "--dev-bind", "/", "/", "--tmpfs", "/proc"]
    agent.shell = [*hidden_proc, "--setenv", "PATH", tools, "--unsetenv", "GITBEAT_SANDBOX", "sh", "-c"]
    agent.starts()

    clone.write(REWRITTEN)
    assert "`test_neg`: its old form fails" in agent.stops()["reason"]
    clone.write(FIXED | TESTED)
    told = agent.stops(again=True)["systemMessage"]
    assert all(each in told for each in ("Proved", "nearest to the change passed", "passes with it: `tests/"))

    line = f"{sys.executable} -m gitbeat.bot.cli gate --strict --require-proof"
    whole = subprocess.run([*agent.shell, line], cwd=clone.path, capture_output=True, text=True)
    assert whole.returncode == 0 and "lint: passed" in whole.stderr, whole.stdout + whole.stderr


def test_a_finding_blocks_once_and_the_person_is_then_told(agent, clone):
    agent = agent()
    agent.starts()
    clone.write(REWRITTEN)
    assert agent.stops()["decision"] == "block"

    assert "`test_neg`: its old form fails" in agent.stops(again=True)["systemMessage"]
    clone.commit({"README.md": "# calc\n"})
    assert set(agent.stops()) == {"systemMessage"}


def test_a_failed_check_blocks_three_times_whatever_the_checkouts_config_says(agent, clone):
    agent = agent()
    agent.starts()
    clone.commit(BROKEN | {".gitbeat/config.yaml": "commands: {test: 'true'}\n"})

    assert ["`test` fails" in agent.stops(again=bool(n))["reason"] for n in range(3)] == [True] * 3
    assert "sent back 3 times" in agent.stops(again=True)["systemMessage"]


def test_dropping_a_test_that_proved_nothing_is_a_finding(agent, clone):
    agent = agent()
    agent.starts()
    clone.write(FIXED | IDLE)
    assert "(proves_nothing)" in agent.stops()["reason"]

    clone.write({TESTS: CALC[TESTS]})
    assert "proved nothing and was dropped" in agent.stops(again=True)["reason"]
    assert "was dropped" in agent.stops(again=True)["systemMessage"]


def test_only_what_the_session_changed_counts(agent, clone):
    agent = agent()
    clone.write(REWRITTEN)
    agent.starts()
    clone.write({"calc.py": REWRITTEN["calc.py"] + "\n\ndef one():\n    return 1\n"})
    agent.starts()  # as when the session is resumed

    assert "Not proved" in agent.stops()["systemMessage"]


def test_with_no_start_the_default_base_counts(agent, clone):
    agent = agent()
    clone.git("switch", "--quiet", "--create", "topic")
    clone.commit(REWRITTEN)

    assert agent.stops(background_tasks=[{"id": 1}]) == agent.stops(status="aborted") == {}
    assert agent.stops()["decision"] == "block"


def test_whatever_goes_wrong_the_agent_stops_and_the_person_is_told(agent, clone, job, tmp_path, monkeypatch):
    agent = agent()
    job.configure(commands={"setup": "echo no registry; exit 7", "test": "true"})
    agent.starts()
    clone.write(BROKEN)

    def told(answer):
        assert set(answer) == {"systemMessage"}
        return answer["systemMessage"]

    assert all("not the JSON" in told(agent.call(1, given)) for given in ("", "{", "[]"))
    assert "inside a git checkout" in told(agent.stops(cwd=str(tmp_path)))
    assert "does not exist" in told(agent.stops(cwd=str(tmp_path / "gone")))
    with locked(clone.path / ".git/gitbeat-agents/stop.lock"):
        assert "Another hook" in told(agent.stops())
    assert "no registry" in told(agent.stops())
    job.configure(commands={"test": "no-such-runner"})
    clone.write({"calc.py": "changed = True\n"})
    assert "is not installed" in told(agent.stops(session_id="another"))

    clone.git("config", "gitbeat.python", str(tmp_path / "gone"))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path / "bin"))
    assert "could not be started" in told(agent.stops())
