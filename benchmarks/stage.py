"""What the benchmarks share: a clean environment, a repository, and the real command line."""

import os
import subprocess
import sys
import time
from pathlib import Path

from gitbeat.bot.demo.server import without_credentials

BIN = Path(sys.executable).parent
SANDBOX = os.environ.get("GITBEAT_SANDBOX", "none")


def environment(root, **more):
    env = {name: value for name, value in without_credentials().items() if not name.startswith("GIT_")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env |= {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", "maintainer"), ("EMAIL", "maintainer@example.invalid"))
    }
    return env | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GITBEAT_SANDBOX": SANDBOX,
        "GITBEAT_SANDBOX_PATHS": os.environ.get("GITBEAT_SANDBOX_PATHS", ""),
        "GITBEAT_HOME": str(root / "home"),
        "PATH": f"{BIN}{os.pathsep}{env['PATH']}",
        **more,
    }


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def git(clone, *args):
    done = subprocess.run(
        ["git", *args], cwd=clone, env=environment(clone.parent), check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def repository(root, files):
    clone = root / "clone"
    for name, content in files.items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text(content, encoding="utf-8")
    git(clone, "init", "--quiet", "--initial-branch=main")
    git(clone, "add", "--all")
    git(clone, "commit", "--quiet", "--message", "Start")
    return clone


def gitbeat(clone, *args, codes=(0,), **env):
    done = subprocess.run(
        [BIN / "gitbeat", *args],
        cwd=clone,
        env=environment(clone.parent, **env),
        capture_output=True,
        text=True,
    )
    assert done.returncode in codes, done.stdout + done.stderr
    return done
