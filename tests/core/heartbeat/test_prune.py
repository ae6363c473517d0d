import os
import subprocess
import sys
import time
from contextlib import ExitStack

from gitbeat.core.heartbeat.prune import DAY, prune
from gitbeat.core.log.local_logs import local_heads
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.worktree import Worktrees
from tests.support.project import EXECUTOR, PLANNER, plans, writes

DEBRIS = ["store.git/objects/pack/tmp_pack_killed", "store.git/packed-refs.lock"]
OUTDATED = ["work/issue-1/gate/a", "cache/gate/a", "gate/a", "doctor/a", "pushed/a", "passed/a"]
CLOSED = ["turns/issue-1", "witnessed/issue-1", "locks/items/issue-1"]
OPEN = ["turns/issue-2", "witnessed/issue-2", "trees/0", "runs/gate/recent"]


def test_what_goes_and_when(github, models):
    github.configure("commands: {setup: touch installed}\n")
    closed, _ = github.finished(models)
    github.say(closed, "/beat stop")
    github.configure("commands: {setup: touch installed}\nbudget: {beats: 4}\n")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes(word="wrong"))
    stopped = github.issue("/beat run")
    state = github.wake(stopped)
    store, item = github.store(), state.item
    still_open = [path.replace("issue-2", item) for path in OPEN]
    planted = [*DEBRIS, *OUTDATED, *CLOSED, *still_open, "trees/1/area/a", "runs/gate/old"]
    for path in (store.root / each for each in planted):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    os.utime(store.root / "runs/gate/old", (time.time() - 15 * DAY,) * 2)
    logs = local_heads(store)

    def gone():
        return {path for path in planted if not (store.root / path).exists()}

    with ExitStack() as in_use:
        in_use.enter_context(locked(store.git.in_use, shared=True))
        in_use.enter_context(locked(store.root / "locks/items/issue-1"))
        in_use.enter_context(Worktrees(store, github.runner().sandbox())).take()
        prune(store, 0)
    assert gone() == {"runs/gate/old"}
    prune(store, 14)
    assert gone() == {"runs/gate/old", *DEBRIS}
    said = subprocess.run([sys.executable, "-m", "gitbeat.bot.cli", "prune"], capture_output=True, text=True)
    assert (said.returncode, said.stdout[:6]) == (0, "Freed ")
    assert gone() == set(planted) - set(still_open)
    assert list(store.root.glob("installs/*/install.json"))
    assert local_heads(store) == logs
    store.git("gc", "--quiet", "--prune=now")
    attempt = state.task.result or state.task.last_failure.result
    assert github.store().has(attempt.tree)

    github.say(stopped, "/beat stop")
    prune(store, 0)
    assert [path for name in ("turns", "trees", "installs") for path in store.root.glob(f"{name}/*")] == []
    assert (local_heads(store).keys(), store.git("for-each-ref", "refs/kept")) == (logs.keys(), "")
