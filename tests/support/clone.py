"""A person's clone, and the terminal in it."""

import json
import re
import subprocess

import yaml
from click.testing import CliRunner

from gitbeat.bot.cli.main import main
from tests.support.project import FILES


class Clone:
    def __init__(self, path, files=FILES, *init_options):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        if not (path / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main", *init_options)
            self.git("config", "user.name", "maintainer")
        if files:
            self.commit(files, "Start")

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.removesuffix("\n")

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)
        return self.git("rev-parse", "HEAD")

    def write_plan(self, plan, name="job"):
        self.write({f".gitbeat/plans/{name}/wps.yaml": yaml.safe_dump(plan, sort_keys=False)})
        return f".gitbeat/plans/{name}"

    def gitbeat(self, *args, code=0):
        """Run in this process, in the folder that `clone` has set. Return what it printed, but for its progress."""
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return re.sub(r"(?m)^… .*\n", "", result.output)

    def status(self, item="job"):
        return json.loads(self.gitbeat("status", item, "--json"))

    def events(self, item="job", type=None):
        events = map(json.loads, self.gitbeat("log", item, "--json").splitlines())
        return [event for event in events if type in (None, event["type"])]

    def has_branch(self, item="job"):
        return bool(self.git("branch", "--list", f"gitbeat/{item}"))
