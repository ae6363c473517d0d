"""What the reporters of pytest and unittest share. They run under the repository's own Python."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from gitbeat_loads import append, loads

VARIABLE = "GITBEAT_RECORDING"


class Recorder:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.hooks = os.path.join(folder, "python.zip")
        with open(os.path.join(folder, "run.json"), encoding="utf-8") as file:
            run = json.load(file)
        self.root: str = run["root"]
        self.narrowed = run["selection"] is not None
        self.listing = os.path.exists(os.path.join(folder, "listing"))
        self.lenient = self.listing or os.path.exists(os.path.join(folder, "lenient"))
        # By the last name alone, since a class may inherit a test from one of another name.
        self.wanted = {
            path: {names[-1] for names in tests} if all(tests) else set()
            for path, tests in (run["selection"] or {}).items()
        }
        self.paths: dict[str, str] = {}
        self.name = self.file = ""

    def path(self, file: object) -> str:
        name = str(file)
        if name not in self.paths:
            folder, base = os.path.split(os.path.abspath(name))
            found = os.path.relpath(os.path.join(os.path.realpath(folder), base), self.root)
            self.paths[name] = "" if found.split("/")[0] == ".." else found
        return self.paths[name]

    def wants(self, path: str, names: Sequence[str] = ()) -> bool:
        if not self.narrowed or path not in self.wanted:
            return not self.narrowed
        return not names or not self.wanted[path] or not self.wanted[path].isdisjoint(names)

    def hide(self) -> None:
        """Hide the recording, so that a runner which a test starts is left alone."""
        self.before = {
            name: os.environ.pop(name, None) for name in (VARIABLE, "PYTHONPATH", "PYTEST_PLUGINS")
        }
        plugins = [
            each
            for each in (self.before["PYTEST_PLUGINS"] or "").split(",")
            if each not in ("", "gitbeat_pytest")
        ]
        if plugins:
            os.environ["PYTEST_PLUGINS"] = ",".join(plugins)
        others = [part for part in (self.before["PYTHONPATH"] or self.hooks).split(":") if part != self.hooks]
        if others:
            os.environ["PYTHONPATH"] = ":".join(others)
        sys.path[:] = [part for part in sys.path if part != self.hooks]

    def reveal(self) -> None:
        """Offer the recording again, to the next run in this process."""
        os.environ.update({name: value for name, value in self.before.items() if value is not None})
        sys.path.append(self.hooks)

    def begin(self) -> None:
        self.name = os.urandom(8).hex() + ".jsonl"
        self.file = os.path.join(self.folder, "results", self.name)
        self.write("begin")
        if self.listing:
            append(os.path.join(self.folder, "listed"), "")
        loads.write_to(os.path.join(self.folder, "loads", self.name))

    def tell_loads(self) -> None:
        """Close the record of loads. What the process reads from now on, as for coverage, is not the tests'."""
        loads.stop()
        self.write("loads", self.name)

    # The default is bound now, since tests mock it.
    def write(self, *record: object, dumps: Any = json.dumps) -> None:
        append(self.file, dumps(record) + "\n")


def offered() -> Recorder | None:
    """Return a recorder, unless this runs under another runner or outside the checkout."""
    try:
        recorder = Recorder(os.environ[VARIABLE])
        return recorder if recorder.path(os.path.join(os.getcwd(), "_")) else None
    except (KeyError, OSError, ValueError):
        return None
