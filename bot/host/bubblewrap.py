"""Decides which host folders are mounted in the sandbox, from the operator's settings and the machine's files."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gitbeat.bot.host.toolchains import toolchains
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.bubblewrap import AgentHome, Bubblewrap

_SHARED = ("/tmp", "/var/tmp", "/run", "/proc", "/dev")
_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
# Chosen one by one, because /etc also holds services' passwords, and often gitbeat's own settings.
_ETC = (
    *("passwd", "group", "nsswitch.conf", "os-release", "debian_version", "localtime", "timezone"),
    *("hosts", "host.conf", "resolv.conf", "gai.conf", "services", "protocols"),
    *("alternatives", "ld.so.*", "ld-musl-*", "locale.alias", "mime.types", "fonts", "terminfo"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("python3*", "pip.conf", "uv", "npmrc", "java*", "maven", "perl", "php", "R", "texmf", "chromium*"),
)
# Naming HOME in GITBEAT_AGENT_ENV lends only these. A CLI's settings name hooks and servers
# that it would later run outside the sandbox.
_LOGINS = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "gemini": ".gemini/oauth_creds.json",
    "opencode": ".local/share/opencode/auth.json",
}


def bubblewrap(
    settings: Settings,
    program: str,
    env: Mapping[str, str],
    setup_env: Mapping[str, str],
    agent_env: Mapping[str, str],
) -> Bubblewrap:
    home = Path.home().resolve()
    certificates = {name: value for name, value in env.items() if "CERT" in name or "_CA_" in name}
    found = [*toolchains(env, home), *_paths_in(certificates)]
    lent = Path(agent_env.get("HOME", ""))
    logins = {agent: lent / file for agent, file in _LOGINS.items()}
    return Bubblewrap(
        program,
        readable=[*system(), *_narrow(found, settings), *_operators_paths(settings)],
        memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2,
        hidden=[home, settings.home, *_key_files(settings), *private_files()],
        network=settings.gitbeat_sandbox_network == "on",
        named={
            "setup": _narrow(_paths_in(setup_env), settings),
            "agent": _narrow(_paths_in(agent_env), settings),
        },
        agent_home=AgentHome(lent, logins) if lent.is_absolute() else None,
    )


def _operators_paths(settings: Settings) -> list[Path]:
    paths = [Path(entry).expanduser() for entry in settings.gitbeat_sandbox_paths.split(":") if entry]
    for path in paths:
        if not (path.is_absolute() and os.access(path, os.R_OK)):
            raise GitbeatError(
                f"GITBEAT_SANDBOX_PATHS names {path}. Give the full path of something that exists and is readable."
            )
        if not _narrow([path], settings):
            raise GitbeatError(
                f"GITBEAT_SANDBOX_PATHS names {path}, which would show commands the home folder, GITBEAT_HOME "
                "or other programs' private files. Name only the folders that they need."
            )
    return paths


def _narrow(paths: Iterable[Path], settings: Settings) -> list[Path]:
    """Without those that would show what no command may see."""
    home, state = Path.home().resolve(), settings.home
    closed = [home, home / ".local", home / ".config", *(Path(name).resolve() for name in _SHARED)]
    too_wide = {wider for folder in closed for wider in (folder, *folder.parents)}
    real = {path: path.resolve() for path in paths if os.access(path, os.R_OK)}
    return [
        path
        for path, target in real.items()
        if target not in too_wide and not target.is_relative_to(state) and not target.is_relative_to("/proc")
    ]


def _paths_in(variables: Mapping[str, str]) -> list[Path]:
    """A variable that names a file is of no use without the file."""
    return [Path(value) for value in variables.values() if value.startswith("/") and _exists(value)]


def _key_files(settings: Settings) -> list[Path]:
    keys = [key.get_secret_value() for key in (settings.gitbeat_app_key, settings.gitbeat_signing_key) if key]
    names = [os.path.expanduser(key) for key in keys]  # noqa: PTH111 - Path's raises for an unknown user
    return [Path(name).absolute() for name in names if _exists(name)]


def _exists(name: str) -> bool:
    return os.access(name, os.F_OK)  # a key's own text is too long a name for Path.exists


def system() -> list[Path]:
    return [*map(Path, _FOLDERS), *_configuration()]


def private_files() -> Iterator[Path]:
    """Those that not every user may read. Root owns them, so it would need no capability."""
    for top in _configuration():
        paths = [top.resolve()]
        for folder, folders, files in os.walk(top):
            paths += [Path(folder, name) for name in (*folders, *files)]
        for path in paths:
            if os.path.lexists(path) and not path.lstat().st_mode & stat.S_IROTH:
                yield path


def _configuration() -> list[Path]:
    return [path for pattern in _ETC for path in Path("/etc").glob(pattern)]
