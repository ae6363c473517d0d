"""Puts the shell hooks into a repository, and takes them out."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.hooks.layout import EARLIER, HOME, MARKER, NAMES, SCRIPTS

_PARTS = {
    "pre-commit": ("hook.sh", "judge.sh", "commit.sh"),
    "pre-merge-commit": ("hook.sh", "judge.sh", "commit.sh"),
    "commit-msg": ("hook.sh", "message.sh"),
    "pre-push": ("hook.sh", "judge.sh", "push.sh"),
}


def install(checkout: Checkout, *, with_gate: bool = False) -> list[Path]:
    """Install the hooks, and return the earlier ones, which go on running. A gate that was asked for once stays."""
    hooks, home, earlier = (checkout.git_dir / name for name in ("hooks", HOME, EARLIER))
    others = [name for name in NAMES if os.path.lexists(hooks / name) and not _is_ours(hooks / name)]
    for name in others:
        if os.path.lexists(earlier / name):
            raise GitbeatError(
                f"{hooks / name} has replaced gitbeat's hook, and {earlier / name} is from before both. "
                "Merge them into the first, delete the second, and run this again."
            )
    with_gate |= _is_ours(hooks / "pre-push") and b"hooks run gate" in (hooks / "pre-push").read_bytes()
    hooks.mkdir(exist_ok=True)
    shutil.rmtree(home, ignore_errors=True)
    (home / "watched").mkdir(parents=True)
    for script in ("trailer.sh", "uninstall.sh"):
        (home / script).write_text((SCRIPTS / script).read_text())
    if others:
        _set_aside(hooks, earlier, others)
    for name in NAMES:
        (hooks / name).write_bytes(os.fsencode(_script(name, with_gate=with_gate)))
        (hooks / name).chmod(0o755)
    return [earlier / name for name in NAMES if os.access(earlier / name, os.X_OK)]


def uninstall(checkout: Checkout) -> str:
    """Remove the hooks, and return what was done."""
    command = ["sh", str(SCRIPTS / "uninstall.sh"), str(checkout.git_dir)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise GitbeatError(f"{done.stderr}Make {checkout.git_dir / 'hooks'} writable, and run this again.")
    return done.stdout.strip()


def _is_ours(hook: Path) -> bool:
    return not hook.is_symlink() and hook.is_file() and MARKER.encode() in hook.read_bytes()


def _set_aside(hooks: Path, earlier: Path, names: list[str]) -> None:
    earlier.mkdir(exist_ok=True)
    for name in names:
        (hooks / name).rename(earlier / name)
    # A hook may look beside itself for its helpers.
    for neighbour in hooks.iterdir():
        link = earlier / neighbour.name
        if link.name not in NAMES and link.suffix != ".sample" and not os.path.lexists(link):
            link.symlink_to(f"../hooks/{link.name}")


def _script(name: str, *, with_gate: bool) -> str:
    parts = list(_PARTS[name])
    if with_gate and name == "pre-push":
        parts.append("gate.sh")
    text = "".join((SCRIPTS / part).read_text() for part in parts)
    for key, value in {"@NAME@": name, "@PYTHON@": sys.executable, "@LAUNCHER@": _launcher()}.items():
        text = text.replace(key, shlex.quote(value))
    return text


def _launcher() -> str:
    """Return a file that goes when gitbeat is uninstalled and stays through upgrades, for the shell to test."""
    files = (file for found in metadata.distributions(name="gitbeat") for file in found.files or [])
    return os.path.normpath(next((str(file.locate()) for file in files if file.name == "gitbeat"), __file__))
