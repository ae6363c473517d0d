"""A clone of our own, in which a fix's tests are laid over another commit and run."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from benchmarks.regressions.commits import runnable
from benchmarks.stage import environment, git
from gitbeat.core.languages.runners import collect, instrument
from gitbeat.core.mount import Mount


class Overlay:
    def __init__(self, repository, root, test, setup, seconds):
        self.root, self.clone = root, root / "clone"
        self.test, self.setup, self.seconds = test, setup, seconds
        # Trees change within a second, which Python's cache of bytecode would not notice.
        self.env = environment(root, PYTHONDONTWRITEBYTECODE="1")
        git(root, "clone", "--quiet", "--shared", "--no-checkout", repository, self.clone)

    def run(self, fix, commit, only=None):
        """The outcome of each of the fix's tests on this commit, by its key. `only` holds the keys to run."""
        git(self.clone, "checkout", "--quiet", "--force", "--detach", commit)
        git(self.clone, "clean", "--quiet", "--force", "-d")
        laid = [path for path in fix.test_side if fix.statuses[path] != "D"]
        git(self.clone, "checkout", "--quiet", fix.commit, "--", *laid)
        if self.setup:
            self._shell(self.setup, {})
        selection = only and {path: {key[1] for key in only if key[0] == path} for path, _, _ in only}
        files = [path for path in runnable(fix) if not only or path in selection] or runnable(fix)
        line = self.test.replace("{files}", shlex.join(files))
        with tempfile.TemporaryDirectory(dir=self.root) as name:
            self._shell(*instrument(line, Path(name), self.clone, self.env, selection, Mount()))
            recording = collect(Path(name), self.clone, Mount())
        outcomes = {}
        for result in recording.results if recording else []:
            # Where tests share a name, one failure counts for them all.
            if result.names and (not only or result.key in only) and outcomes.get(result.key) != "failed":
                outcomes[result.key] = result.outcome
        return outcomes

    def _shell(self, line, env):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(
            line, shell=True, cwd=self.clone, env=self.env | env, process_group=0, **quiet
        ) as process:
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(self.seconds)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
