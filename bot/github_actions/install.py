"""Installs gitbeat for one job, in a new environment at the given path. So it imports only the standard library.

The libraries are kept in the runner's tool cache, under a name that stands for the lock file and the Python.
"""

import contextlib
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).parents[2]


def pins() -> list[str]:
    """Return the lock's first part, and the part for each cloud that a role's model is on."""
    first, *others = (SOURCE / "requirements.lock").read_text(encoding="utf-8").split("\n\n")
    roles = [os.environ.get(name, "") for name in ("GITBEAT_PLANNER", "GITBEAT_EXECUTOR")]
    headings = tuple(f"# What the Action adds for {role.strip().partition(':')[0]}:" for role in roles)
    parts = [first, *(part for part in others if part.startswith(headings))]
    return [line for line in "\n".join(parts).splitlines() if not line.startswith("#")]


def libraries(cache: Path) -> Path:
    what = [sys.version, platform.machine(), *platform.libc_ver(), *pins()]
    kept = cache / hashlib.sha256(" ".join(what).encode()).hexdigest()[:16]
    if kept.exists():
        return kept
    cache.mkdir(parents=True, exist_ok=True)
    # Named only once it is whole, since a job may be cancelled, and jobs may share a machine.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        tools, made = Path(scratch, "pip"), Path(scratch, "libraries")
        venv.create(tools, symlinks=True, with_pip=True)
        options = ("--quiet", "--disable-pip-version-check", "--no-compile", "--no-deps", "--target", made)
        if subprocess.call([tools / "bin/python", "-I", "-m", "pip", "install", *options, *pins()]):
            sys.exit("::error::pip could not install gitbeat's libraries. Its reason is above.")
        with contextlib.suppress(OSError):  # another job was first
            made.rename(kept)
    return kept


def install(folder: Path) -> None:
    cache = os.environ.get("RUNNER_TOOL_CACHE", "")
    found = libraries(
        Path(cache, "gitbeat") if os.access(cache, os.W_OK) else folder.with_suffix(".libraries")
    )
    venv.create(folder, symlinks=True, clear=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "libraries.pth").write_text(f"{found}\n", encoding="utf-8")
    for name in ("core", "bot", "hooks"):
        shutil.copytree(SOURCE / name, packages / "gitbeat" / name)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
