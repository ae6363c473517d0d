"""One change on the bench: a clone that ends at its parent, and a scratch clone that knows the answer."""

import contextlib
import os
import shlex
import signal
import subprocess
from dataclasses import dataclass

import yaml

from benchmarks.stage import environment, git


@dataclass(frozen=True)
class Runner:
    test_one: str
    test: str | None  # the whole suite, where it is quick enough
    seconds: float

    def line(self, files):
        return " && ".join(self.test_one.replace("{id}", shlex.quote(file)) for file in files)


def passes(line, clone, seconds):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(
        line, shell=True, cwd=clone, env=environment(clone.parent), start_new_session=True, **quiet
    ) as process:
        try:
            return process.wait(seconds) == 0
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


class Task:
    def __init__(self, change, runner, root):
        self.change, self.runner, self.root = change, runner, root
        self.scratch = self._fetch("scratch", change.commit)

    def flaw(self):
        """Return why the change is no task, if it is none."""
        tests = self.runner.line(self.change.tests)
        try:
            self.show(self.change.commit)
            if not self.passes(tests):
                return "its tests fail with its code"
            self.show(self.change.parent, with_tests=True)
            if self.passes(tests):
                return "its tests pass without its code"
            self.show(self.change.commit)
            if self.runner.test and not self.passes(self.runner.test):
                return "the rest of the suite fails with its code"
        except subprocess.TimeoutExpired:
            return "its tests are too slow"
        return None

    def show(self, commit, with_tests=False):
        """Leave the scratch clone at that commit, with the change's own tests laid over it if asked."""
        git(self.scratch, "reset", "--quiet", "--hard", commit)
        git(self.scratch, "clean", "--quiet", "-dfx")
        for path in self.change.test_side if with_tests else []:
            if self.change.statuses[path] == "D":
                (self.scratch / path).unlink(missing_ok=True)
            else:
                git(self.scratch, "--literal-pathspecs", "checkout", self.change.commit, "--", path)

    def passes(self, line):
        return passes(line, self.scratch, self.runner.seconds)

    def patch(self, name):
        """Save the scratch clone as a diff from the parent."""
        file = self.root / f"{name}.patch"
        git(self.scratch, "add", "--all", "--force")
        git(self.scratch, "diff", "--cached", "--binary", f"--output={file}", self.change.parent)
        return file

    def clone(self, name, test, budget):
        """Make a clone that holds no object of the change itself."""
        clone = self._fetch(name, self.change.parent)
        commands = {"test_one": self.runner.test_one} | ({"test": test} if test else {})
        config = {"commands": commands, "approval": "never", "budget": budget}
        (clone / ".gitbeat").mkdir(exist_ok=True)
        (clone / ".gitbeat/config.yaml").write_text(yaml.safe_dump(config))
        git(clone, "add", "--force", ".gitbeat/config.yaml")
        git(clone, "commit", "--quiet", "--allow-empty", "--message", "Configure gitbeat")
        return clone

    def _fetch(self, name, commit):
        clone = self.root / name
        git(self.root, "init", "--quiet", "--initial-branch=main", name)
        git(clone, "fetch", "--quiet", "--no-tags", self.change.repository, commit)
        git(clone, "reset", "--quiet", "--hard", commit)
        return clone
