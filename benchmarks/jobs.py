"""Our own time for a package, and how a job grows. The executor is a shell line that returns at once."""

import json
import os
import subprocess
import tempfile
import time
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.stage import BIN, environment, gitbeat, repository

EXECUTOR = 'echo "# done" >> "pkg0/mod${GITBEAT_TASK#WP}.py"'
ROUNDS = 5  # the machine's speed drifts between a job and its yardstick
SETTINGS = {"GITBEAT_EXECUTOR": f"command:{EXECUTOR}"}


def check(number):
    return f"grep -q done pkg0/mod{number}.py"


def project(root, files, packages):
    def package(n):
        prompt = {
            "objective": "It is done.",
            "acceptance": [{"id": "A", "statement": "It says so.", "verify": check(n)}],
        }
        return {
            "id": f"WP{n}",
            "title": f"Finish {n}",
            "dependencies": [f"WP{n - 1}"][:n],
            "owned_files": [f"pkg0/mod{n}.py"],
            "prompt": prompt,
        }

    sources = {f"pkg{n // 100}/mod{n}.py": f"def f{n}():\n    return {n}\n" for n in range(files)}
    plan = json.dumps({"work_packages": [package(n) for n in range(packages)]})
    return repository(
        root, sources | {"job/wps.yaml": plan, ".gitbeat/config.yaml": "budget: {beats: 10000}\n"}
    )


def whole_job(clone):
    """Its seconds, its peak memory, and the seconds from each commit to the next."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [BIN / "gitbeat", "run", "--plan", "job"],
        cwd=clone,
        env=environment(clone.parent, **SETTINGS),
        **quiet,
    ) as running:
        _, status, usage = os.wait4(running.pid, 0)
    seconds = time.perf_counter() - started
    assert status == 0
    events = map(json.loads, gitbeat(clone, "log", "job", "--json").stdout.splitlines())
    commits = [datetime.fromisoformat(event["at"]) for event in events if event["type"] == "committed"]
    return (
        seconds,
        usage.ru_maxrss,
        [(later - earlier).total_seconds() for earlier, later in pairwise(commits)],
    )


def plain_script(clone, number):
    script = f"{EXECUTOR} && {check(number)} && git add -A && git -c gc.auto=0 commit -qm Finish"
    started = time.perf_counter()
    subprocess.run(
        ["sh", "-c", script], cwd=clone, env=environment(clone.parent, GITBEAT_TASK=f"WP{number}"), check=True
    )
    return time.perf_counter() - started


def against_plain(clone):
    ours = median(whole_job(clone)[2])
    return ours / median(plain_script(clone, number) for number in range(10))


def measure():
    with tempfile.TemporaryDirectory() as folder:
        ratios = [against_plain(project(Path(folder, str(number)), 5000, 10)) for number in range(ROUNDS)]
        sizes = {"long": (500, 100), "small": (500, 10), "wide": (5000, 10)}
        long, small, wide = (whole_job(project(Path(folder, name), *size)) for name, size in sizes.items())
    yield "Our own time for a package in 5,000 files, against a plain script", median(ratios), 15
    for what, large in (("packages and the log's length", long), ("repository's files", wide)):
        yield f"Ten times the {what}: time", large[0] / small[0], 12
        yield f"Ten times the {what}: memory", large[1] / small[1], 12
    yield (
        "The last ten of 100 packages, against the first ten",
        median(long[2][-10:]) / median(long[2][:10]),
        2,
    )
