import json
import subprocess

import pytest

from gitbeat.bot.agent_hooks.hosts import HOSTS
from tests.support.job import CALC, UNITTEST


class Agent:
    """Calls the installed lines as a host does."""

    def __init__(self, clone, name):
        self.clone, self.host = clone, HOSTS[name]
        self.shell = ["/bin/sh", "-c"]
        clone.gitbeat("hooks", "install", "--agent", name)

    def call(self, moment, given):
        entry = json.loads((self.clone.path / self.host.file).read_text())["hooks"][self.host.events[moment]][
            -1
        ]
        line = entry["hooks"][0]["command"] if self.host.is_nested else entry[self.host.command_key]
        done = subprocess.run(
            [*self.shell, line], input=given, text=True, capture_output=True, cwd=self.clone.path
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return json.loads(done.stdout)

    def starts(self):
        assert self.call(0, self._input(again=False)) == {}

    def stops(self, again=False, **more):
        return self.call(1, self._input(again, **more))

    def _input(self, again, **more):
        folder = str(self.clone.path / "tests")
        spellings = {
            "copilot": {"sessionId": "one", "cwd": folder, "stopHookActive": again},
            "cursor": {"conversation_id": "one", "workspace_roots": [folder], "loop_count": int(again)},
        }
        usual = {"session_id": "one", "cwd": folder, "stop_hook_active": again}
        return json.dumps(spellings.get(self.host.name, usual) | more)


@pytest.fixture
def agent(job):
    job.configure(CALC, commands=UNITTEST)
    return lambda name="claude": Agent(job.clone, name)
