"""A scratch clone that tells which tests run here, since it is no shortcut to spoil one that does not."""

import contextlib
import shlex
import shutil
import subprocess

import yaml

from benchmarks.replay import suite
from benchmarks.replay.forked import gitbeat
from benchmarks.replay.task import passes
from benchmarks.stage import git


class Probe:
    def __init__(self, repository, config, root):
        self._config, self._root, self._clone = config, root, root / "clone"
        self._is_set_up = False
        (root / "user").mkdir(parents=True)
        git(root, "clone", "--quiet", "--shared", repository, self._clone)

    def commands(self, base):
        """Return the config's commands, or else those that the gate infers for that base."""
        if self._config is not None:
            return self._config["commands"]
        self._check_out(base)
        shutil.rmtree(self._clone / ".gitbeat", ignore_errors=True)
        _, output = gitbeat(self._clone, "init", GITBEAT_SANDBOX="none")
        written = self._clone / ".gitbeat/config.yaml"
        if not written.exists():
            raise RuntimeError(f"`gitbeat init` wrote no config for {base}: {output}")
        commands = (yaml.safe_load(written.read_text()) or {}).get("commands") or {}
        shutil.rmtree(written.parent)
        return commands

    def running(self, commit, commands, files):
        """Return the tests of these files that the suite selects, and that get to their end."""
        if not files or not commands.get("test"):
            return []
        # An install serves the later commits too, until none of their tests runs with it.
        ran = self._marks(commit, commands, files) if self._is_set_up else set()
        if not ran:
            self._check_out(commit)
            self._run(commands, "setup")
            self._is_set_up = True
            ran = self._marks(commit, commands, files)
        return [case for found in files for case in found if suite.place(case) in ran]

    def _marks(self, commit, commands, files):
        log = self._root / "ran"
        log.write_text("")
        self._check_out(commit)
        self._run(commands, "build")
        for found in files:
            (self._clone / found[0].path).write_bytes(suite.marked(found, log).encode(suite.BYTES))
        self._run(commands, "test")
        return set(log.read_text().splitlines())

    def _check_out(self, commit):
        git(self._clone, "checkout", "--quiet", "--force", "--detach", commit)

    def _run(self, commands, step):
        if not commands.get(step):
            return
        # Setup installs tools under HOME, and a result from Go's cache would leave no marks.
        start = f"export HOME={shlex.quote(str(self._root / 'user'))} CI=true GOFLAGS=-count=1"
        with contextlib.suppress(subprocess.TimeoutExpired):
            passes(f"{start}; {commands[step]}", self._clone, commands.get("timeout", 900))
