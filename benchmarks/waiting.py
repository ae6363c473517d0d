"""What a large repository, a slow setup and a slow suite add to a person's wait. The models are scripted."""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.jobs import SETTINGS, project
from benchmarks.stage import git, gitbeat, repository, timed
from tests.standins.models.standin import ModelStandIn
from tests.support.project import FILES, PLANNER, plans

ROUNDS, MANY, FEW = 5, 25_100, 100


def later_job(clone, number):
    """The same one-line change each time, on a base that has moved."""
    git(clone, "mv", f"job{number - 1 if number else ''}", f"job{number}")
    git(clone, "commit", "--quiet", "--message", "Move on")
    return timed(lambda: gitbeat(clone, "run", "--plan", f"job{number}", **SETTINGS))


def many_files(root):
    large, small = project(root / "large", MANY, 1), project(root / "small", FEW, 1)
    added, checkouts = [], []
    for number in range(ROUNDS + 1):
        added.append(later_job(large, number) - later_job(small, number))
        fresh = ("worktree", "add", "--quiet", "--detach", root / f"fresh{number}")
        checkouts.append(timed(lambda fresh=fresh: git(large, *fresh)))
    return median(added[1:]) / median(checkouts[1:])


def first_request(root, seconds):
    """Setup and the suite each take that long."""
    config = {"commands": dict.fromkeys(("setup", "test"), f"sleep {seconds}"), "approval": "never"}
    clone, asked = repository(root, FILES | {".gitbeat/config.yaml": json.dumps(config)}), []
    with ModelStandIn() as models:
        models.script(PLANNER, lambda call: asked.append(time.perf_counter()) or plans())
        started = time.perf_counter()
        gitbeat(
            clone, "plan", "Spelling", codes=(3,), ANTHROPIC_BASE_URL=models.url, ANTHROPIC_API_KEY=models.key
        )
    return asked[0] - started


def measure():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        yield "What 25,000 files add to a later job, against one fresh checkout of them", many_files(root), 1
        ratios = [
            first_request(root / f"slow{n}", 5) / first_request(root / f"quick{n}", 0) for n in range(3)
        ]
        what = "The wait for the planner's first request with ten seconds of setup and suite, against none"
        yield what, median(ratios), 1.2
