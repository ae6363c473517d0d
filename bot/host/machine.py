"""What gitbeat takes from the machine that it runs on."""

import contextlib
import functools
import hashlib
import os
import shutil
import socket
import tempfile
import threading
from pathlib import Path

from gitbeat.bot.host.bubblewrap import bubblewrap, system
from gitbeat.bot.host.toolchains import uv_pythons
from gitbeat.bot.settings import Settings, words
from gitbeat.core.errors import GitbeatError
from gitbeat.core.log.shapes import Holder
from gitbeat.core.text import one_line
from gitbeat.core.workspace.bubblewrap import Bubblewrap
from gitbeat.core.workspace.sandbox import Sandbox

# Where toolchains and certificates are. None of these holds a credential.
_PASSED = (
    "PATH LANG LC_ALL TZ USER LOGNAME JAVA_HOME GOROOT RUSTUP_TOOLCHAIN PYENV_VERSION "
    "SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT"
)
# Version managers look under HOME, which commands do not get.
_MANAGERS = {
    "RUSTUP_HOME": ".rustup",
    "PYENV_ROOT": ".pyenv",
    "ASDF_DATA_DIR": ".asdf",
    "VOLTA_HOME": ".volta",
}


def sandbox(settings: Settings) -> Sandbox:
    env = _named(_PASSED)
    for name, folder in _MANAGERS.items():
        if (path := Path(os.environ.get(name) or Path.home() / folder)).is_dir():
            env[name] = str(path)
    setup_env, agent_env = _named(settings.gitbeat_setup_env), _named(settings.gitbeat_agent_env)
    if settings.gitbeat_sandbox == "bubblewrap":
        _refuse_if_broken()
    if settings.gitbeat_sandbox == "none" or _sandbox_problem() or not (program := _bwrap()):
        return Sandbox(env, setup_env, agent_env)
    env["PATH"] = os.pathsep.join([env.get("PATH", os.defpath), *uv_pythons(Path.home())])
    setup_env.pop("HOME", None)  # only an agent is lent a home
    return Sandbox(env, setup_env, agent_env, bubblewrap(settings, program, env, setup_env, agent_env))


def require_sandbox(settings: Settings) -> None:
    """For whatever runs with nobody there to read a warning."""
    if settings.gitbeat_sandbox != "none":
        _refuse_if_broken()
        sandbox(settings)  # a bad GITBEAT_SANDBOX_PATHS shows now, and not at the first wake


def sandbox_warning(settings: Settings) -> str | None:
    if settings.gitbeat_sandbox is None and (problem := _sandbox_problem()):
        return (
            f"Commands run without a sandbox, and can reach your files and the network: {problem} "
            "To accept that, set GITBEAT_SANDBOX=none."
        )
    return None


def _refuse_if_broken() -> None:
    if problem := _sandbox_problem():
        raise GitbeatError(
            f"There is no sandbox: {problem} To run repositories' code without one, set GITBEAT_SANDBOX=none."
        )


def passed_variables(settings: Settings) -> dict[str, str]:
    """Return the variables that the operator passes to setup or to an agent."""
    return _named(f"{settings.gitbeat_setup_env} {settings.gitbeat_agent_env}")


def holder(disk: str) -> Holder:
    return Holder(machine=_machine(), pid=os.getpid(), disk=disk)


def process_is_gone(other: Holder) -> bool:
    if other.machine != _machine():
        return False
    try:
        os.kill(other.pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _machine() -> str:
    # A process id means something only within one boot and one namespace.
    parts = [socket.gethostname()]
    with contextlib.suppress(OSError):
        parts += [
            Path("/proc/sys/kernel/random/boot_id").read_text(),
            str(Path("/proc/self/ns/pid").readlink()),
        ]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


def _named(names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in words(names) if name in os.environ}


def _bwrap() -> str | None:
    found = shutil.which("bwrap")
    return str(Path(found).absolute()) if found else None


def _sandbox_problem() -> str | None:
    """What is wrong and how to mend it, or None. Only running it tells: kernels and containers can forbid it."""
    if found := _bwrap():
        return _try(found)
    return "bubblewrap is not installed. On Linux, install it: `apt-get install bubblewrap`."


@functools.cache
def _try(found: str) -> str | None:
    sandbox = Sandbox({}, bubblewrap=Bubblewrap(found, system(), memory=10**9))
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as name:
        try:
            ran = sandbox.run(":", Path(name), timeout=60, cancel=threading.Event())
        except OSError as error:
            return f"{found} cannot start ({error.strerror}). Install bubblewrap again."
    if ran.ok:
        return None
    return (
        f"bubblewrap does not work here ({one_line(ran.output) or ran.ending}). Allow user namespaces: "
        "on Ubuntu, with `sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, with "
        "`--security-opt` for each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined."
    )
