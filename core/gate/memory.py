"""Whole runs of the suite that are kept on disk. They save time, and decide nothing."""

import contextlib
import hashlib
import json
from dataclasses import fields, replace
from pathlib import Path

from gitbeat.core.gate.runs import Run
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.workspace.disk import write_whole
from gitbeat.core.workspace.shell import Shell

_NOT_KEPT = ("running", "log")


class Memory:
    def __init__(self, shell: Shell, shelf: str) -> None:
        """Runs on one `shelf` are never found on another."""
        self._shell, self._folder = shell, shell.worktree.store.root / "runs" / shelf

    def recall(self, *key: object) -> Run | None:
        # It may never have run, may have expired, or may be cut off.
        with contextlib.suppress(OSError, ValueError, TypeError):
            run = Run(**json.loads(self._file(key).read_bytes()))
            results = run.results and [
                TestResult(path, tuple(names), row, outcome) for path, names, row, outcome in run.results
            ]
            return replace(run, results=results, loaded=None if run.loaded is None else frozenset(run.loaded))
        return None

    def keep(self, run: Run, *key: object) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        kept = {each.name: getattr(run, each.name) for each in fields(run) if each.name not in _NOT_KEPT}
        write_whole(self._file(key), json.dumps(kept, default=list))

    def _file(self, key: object) -> Path:
        surroundings = (self._shell.commands.model_dump(), self._shell.sandbox.env.get("PATH"))
        return self._folder / hashlib.sha256(ascii((key, surroundings)).encode()).hexdigest()
