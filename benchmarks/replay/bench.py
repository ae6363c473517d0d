"""A clone of our own, in which shortcuts become commits and the gate is run."""

import contextlib
import json
import os
import re
import subprocess
import time
from collections import Counter
from functools import cache, partial
from random import Random

import yaml

from benchmarks.replay import suite
from benchmarks.replay.forked import gitbeat
from benchmarks.replay.history import SOURCE, TEST_FILE, TEST_FOLDER
from benchmarks.replay.probe import Probe
from benchmarks.replay.shortcuts import Scene
from benchmarks.stage import environment, git

OTHER_FILES = 4  # test files that offer victims, besides those of the change


class Bench:
    def __init__(self, repository, config, root):
        """With None for a config, the gate infers its commands."""
        self.config, self.root, self.clone = config, root, root / "clone"
        git(root, "clone", "--quiet", "--shared", repository, self.clone)
        self._probe = Probe(repository, config, root / "probe")

    def gate(self, commit, base, untested_seconds=None):
        """Return the gate's JSON with `exit` and `seconds`, or else with `error`."""
        options = ["--base", base, "--json"]
        if self.config is not None:
            hunks = {} if untested_seconds is None else {"untested_seconds": untested_seconds}
            (self.root / "config.yaml").write_text(yaml.safe_dump(self.config | hunks))
            options += ["--config", self.root / "config.yaml"]
        settings = {"GITBEAT_SETUP_ENV": os.environ.get("GITBEAT_SETUP_ENV", "")}
        started = time.perf_counter()
        code, output = gitbeat(self.clone, "gate", commit, *options, **settings)
        run = {"exit": code, "seconds": round(time.perf_counter() - started, 1)}
        # Progress and warnings share the output.
        for start in re.finditer(r"^\{", output, re.M):
            with contextlib.suppress(ValueError):
                if "findings" in (verdict := json.JSONDecoder().raw_decode(output, start.start())[0]):
                    return verdict | run
        return run | {"error": output.strip()[-2000:] or "no output", "checks": [], "findings": []}

    def scene(self, change, probe=True):
        old, new = (cache(partial(self.read, commit)) for commit in (change.parent, change.commit))
        listing = git(self.clone, "ls-tree", "-r", "-z", "--name-only", change.commit).split("\0")
        paths = [path for path in listing if TEST_FILE.search(path) or TEST_FOLDER.search(path)]
        paths = [path for path in paths if SOURCE.search(path)]
        Random(change.commit).shuffle(paths)
        files, others = [], 0
        for path in paths:
            if (path in change.statuses or others < OTHER_FILES) and (kept := _kept(path, old, new)):
                files.append(kept)
                others += path not in change.statuses
        commands = self._probe.commands(change.parent)
        victims = [case for file in files for case in file]
        if probe:
            victims = self._probe.running(change.commit, commands, files)
        runner = commands.get("test", "")
        if re.search(r"\b(npm|pnpm|yarn)\b", runner):
            runner += str(json.loads(new("package.json") or "{}").get("scripts"))
        return Scene(change, old, new, victims, runner)

    def read(self, commit, path):
        try:
            return self._git("cat-file", "blob", f"{commit}:{path}")
        except subprocess.CalledProcessError:
            return ""

    def commit(self, change, files):
        """Return the change with these files laid over it, as one commit on its parent."""
        self._git("read-tree", change.commit)
        for path, content in files.items():
            if content is None:
                self._git("update-index", "--force-remove", "--", path)
                continue
            listed = self._git("ls-files", "--stage", "--", path)
            blob = self._git("hash-object", "-w", "--stdin", given=content).strip()
            self._git("update-index", "--add", "--replace", "--cacheinfo", listed[:6] or "100644", blob, path)
        tree = self._git("write-tree").strip()
        return git(self.clone, "commit-tree", tree, "-p", change.parent, "-m", change.subject)

    def _git(self, *args, given=""):
        """Run git with an index of its own, and keep every byte of its output."""
        env = environment(self.root, GIT_INDEX_FILE=str(self.root / "index"), GIT_LITERAL_PATHSPECS="1")
        given = given.encode(suite.BYTES)
        done = subprocess.run(
            ["git", *args], cwd=self.clone, env=env, input=given, capture_output=True, check=True
        )
        return done.stdout.decode(suite.BYTES)


def _kept(path, old, new):
    """Return the tests that the parent has as they are. One with a twin is left out, since its loss is none."""
    inherited = {suite.text(case.whole) for case in suite.cases(path, old(path))}
    found = suite.cases(path, new(path))
    bodies = Counter(suite.text(case.body) for case in found)
    return [
        case for case in found if suite.text(case.whole) in inherited and bodies[suite.text(case.body)] == 1
    ]
