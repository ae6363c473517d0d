"""Tiny projects under real test runners, run as the gate runs them."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from gitbeat.core.languages.runners import ask_for_a_listing, collect, instrument
from gitbeat.core.mount import Mount
from tests.support.downloads import cached, npm
from tests.support.programs import need

NPM = ("jest@30.5.2", "mocha@12.0.3", "vitest@4.1.12", "@vitest/coverage-v8@4.1.12", "c8@12.0.0")


def node_modules():
    name = "runners/" + "-".join(pin.rpartition("/")[2] for pin in NPM)
    return cached(name, lambda folder: npm("install", "--prefix", folder, *NPM)) / "node_modules"


class Checkout:
    def __init__(self, folder, files, program=None, from_npm=False):
        if program:
            need(program)
        self.folder, self.root = folder, folder / "the checkout"
        self.write(files)
        paths = [Path(sys.executable).parent, os.environ["PATH"]]
        if from_npm:
            (self.root / "node_modules").symlink_to(node_modules())
            paths.insert(0, self.root / "node_modules/.bin")
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
            "PATH": ":".join(map(str, paths)),
            "NO_COLOR": "1",
            "CARGO_TARGET_DIR": str(folder / "target"),
            "npm_config_update_notifier": "false",
        }

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def files(self):
        found = (path.relative_to(self.root) for path in self.root.rglob("*"))
        return {path for path in found if not {"__pycache__", ".pytest_cache"} & set(path.parts)}

    @contextmanager
    def _started(self, line, selection, listing=False):
        self.records = Path(tempfile.mkdtemp(prefix="the records", dir=self.folder))
        line, added = instrument(line, self.records, self.root, self.env, selection, Mount())
        if listing:
            ask_for_a_listing(self.records)
        with subprocess.Popen(
            line,
            shell=True,
            cwd=self.root,
            env=self.env | added,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, line, selection=None, listing=False):
        """The outcomes by id. The rest is kept in `code`, `output` and `recording`."""
        with self._started(line, selection, listing) as process:
            self.output = process.communicate(timeout=200)[0]
        self.code, self.recording = process.returncode, collect(self.records, self.root, Mount())
        print(self.output)
        return self.recording and {result.id: result.outcome for result in self.recording.results}

    def kill(self, line, once):
        """The recording of a run that is killed once it has made the file `once`."""
        with self._started(line, None) as process:
            while not (self.root / once).exists():
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.05)
        return collect(self.records, self.root, Mount())
