"""Builds the sandbox from what this machine has and what its operator allows."""

import functools
import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gitbeat.core.text import one_line
from gitbeat.core.workspace import mounts
from gitbeat.core.workspace.addresses import NetworkPolicy
from gitbeat.core.workspace.bubblewrap import Bubblewrap
from gitbeat.core.workspace.sandbox import CHECKOUT, Sandbox
from gitbeat.core.workspace.toolchains import toolchains, uv_pythons

# These say where toolchains and certificates are. None of them holds a credential.
_ALWAYS_PASSED = (
    *("PATH", "LANG", "LC_ALL", "TZ", "USER", "LOGNAME"),
    *("JAVA_HOME", "GOROOT", "RUSTUP_TOOLCHAIN", "PYENV_VERSION"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("NODE_EXTRA_CA_CERTS", "PIP_CERT"),
)
# Version managers look under HOME, which commands do not get.
_MANAGERS = {
    "RUSTUP_HOME": ".rustup",
    "PYENV_ROOT": ".pyenv",
    "ASDF_DATA_DIR": ".asdf",
    "VOLTA_HOME": ".volta",
}


def variables_named(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def unconfined(setup_env: Mapping[str, str], agent_env: Mapping[str, str]) -> Sandbox:
    """Return a sandbox with no walls, which only clears the environment and limits time and output."""
    return Sandbox(_common_variables(), setup_env, agent_env)


def confined(
    setup_env: Mapping[str, str],
    agent_env: Mapping[str, str],
    *,
    state: Path,
    more_paths: str,
    key_files: Sequence[Path],
    open_network: bool,
    policy: NetworkPolicy | None,
) -> Sandbox:
    """Return a sandbox under bubblewrap. No command sees the folder `state` or the `key_files`."""
    home, env = Path.home().resolve(), _common_variables()
    env["PATH"] = os.pathsep.join([env.get("PATH", os.defpath), *uv_pythons(Path.home())])
    # Only an agent is lent a home.
    setup_env = {name: value for name, value in setup_env.items() if name != "HOME"}
    lent_home = Path(agent_env.get("HOME", ""))
    certificates = {name: value for name, value in env.items() if "CERT" in name or "_CA_" in name}
    tools = mounts.safe_to_show([*toolchains(env, home), *mounts.paths_in(certificates)], state)
    walls = Bubblewrap(
        _program() or "bwrap",
        readable=[*mounts.system_folders(), *tools, *mounts.operators_paths(more_paths, state)],
        memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2,
        hidden=[home, state, *key_files, *mounts.private_files()],
        network=open_network,
        policy=policy,
        named={
            "setup": mounts.safe_to_show([*mounts.paths_in(setup_env), *mounts.INSTALLER_SETTINGS], state),
            "agent": mounts.safe_to_show(mounts.paths_in(agent_env), state),
        },
        agent_home=lent_home if lent_home.is_absolute() else None,
    )
    return Sandbox(env, setup_env, agent_env, walls)


def bubblewrap_problem() -> str | None:
    """Return why bubblewrap does not work and how to mend that, or None if it works."""
    if program := _program():
        return _problem_of(program)
    return "bubblewrap is not installed. On Linux, install it: `apt-get install bubblewrap`."


def _common_variables() -> dict[str, str]:
    env = variables_named(_ALWAYS_PASSED)
    for name, folder in _MANAGERS.items():
        path = Path(os.environ.get(name) or Path.home() / folder)
        if path.is_dir():
            env[name] = str(path)
    return env


def _program() -> str | None:
    found = shutil.which("bwrap")
    return str(Path(found).absolute()) if found else None


@functools.cache
def _problem_of(program: str) -> str | None:
    """Run it, since kernels and containers can forbid what it does."""
    sandbox = Sandbox({}, bubblewrap=Bubblewrap(program, mounts.system_folders(), memory=10**9))
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as area:
        Path(area, CHECKOUT).mkdir()
        try:
            ran = sandbox.run(":", Path(area, CHECKOUT), timeout=60, cancel=threading.Event())
        except OSError as error:
            if error.filename != program:
                raise
            return f"{program} cannot start ({error.strerror}). Install bubblewrap again."
    if ran.ok:
        return None
    return (
        f"bubblewrap does not work here ({one_line(ran.output) or ran.ending}). Allow user namespaces: "
        "on Ubuntu, with `sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, with "
        "`--security-opt` for each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined."
    )
