"""`gitbeat --help` and `status`, against importing click and pydantic."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.jobs import SETTINGS, project
from benchmarks.stage import BIN, environment, gitbeat

COMMANDS = {
    "bare": [sys.executable, "-c", "import click; from pydantic import BaseModel"],
    "--help": [BIN / "gitbeat", "--help"],
    "status": [BIN / "gitbeat", "status", "job"],
}


def measure():
    with tempfile.TemporaryDirectory() as folder:
        clone, times = project(Path(folder), 10, 3), {name: [] for name in COMMANDS}
        gitbeat(clone, "run", "--plan", "job", **SETTINGS)
        for _ in range(31):
            for name, command in COMMANDS.items():
                started = time.perf_counter()
                subprocess.run(
                    command, cwd=clone, env=environment(clone.parent), check=True, capture_output=True
                )
                times[name].append(time.perf_counter() - started)
    for name in ("--help", "status"):
        ratios = (ours / bare for ours, bare in zip(times[name], times["bare"], strict=True))
        yield (
            f"`gitbeat {name}`, against importing click and pydantic",
            median(ratios),
            4 if "status" in name else 2,
        )
