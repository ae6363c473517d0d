"""Whether bubblewrap works here. Only running it tells: kernels and containers can each forbid it."""

import functools
import shutil
import tempfile
import threading
from pathlib import Path

from gitbeat.bot.host.system import system
from gitbeat.core.text import one_line
from gitbeat.core.workspace.bubblewrap import Bubblewrap
from gitbeat.core.workspace.sandbox import Sandbox


def program() -> str | None:
    found = shutil.which("bwrap")
    return str(Path(found).absolute()) if found else None


def problem() -> str | None:
    """What is wrong and how to mend it, or None."""
    if found := program():
        return _try(found)
    return "bubblewrap is not installed. On Linux, install it: `apt-get install bubblewrap`."


@functools.cache
def _try(found: str) -> str | None:
    sandbox = Sandbox({}, bubblewrap=Bubblewrap(found, system(), memory=10**9))
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as name:
        try:
            ran = sandbox.run(":", Path(name), cache=Path(name), timeout=60, cancel=threading.Event())
        except OSError as error:
            return f"{found} cannot start ({error.strerror}). Install bubblewrap again."
    if ran.ok:
        return None
    return (
        f"bubblewrap does not work here ({one_line(ran.output) or ran.ending}). Allow user namespaces: "
        "on Ubuntu, with `sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, with "
        "`--security-opt` for each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined."
    )
