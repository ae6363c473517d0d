"""Decides which of the host's folders are mounted in the sandbox."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gitbeat.core.errors import GitbeatError

_SHARED = ("/tmp", "/var/tmp", "/run", "/proc", "/dev")
_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
# These are chosen one by one, because /etc also holds services' passwords, and often gitbeat's own settings.
_ETC = (
    *("passwd", "group", "nsswitch.conf", "os-release", "debian_version", "localtime", "timezone"),
    *("hosts", "host.conf", "resolv.conf", "gai.conf", "services", "protocols"),
    *("alternatives", "ld.so.*", "ld-musl-*", "locale.alias", "mime.types", "fonts", "terminfo"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("python3*", "java*", "maven", "perl", "php", "R", "texmf", "chromium*"),
)
# These can hold a registry's password, so only setup reads them.
INSTALLER_SETTINGS = (Path("/etc/pip.conf"), Path("/etc/uv/uv.toml"), Path("/etc/npmrc"))


def system_folders() -> list[Path]:
    return [*map(Path, _FOLDERS), *_configuration()]


def private_files() -> Iterator[Path]:
    """Yield the settings that not every user may read. Root owns them, so it could read them with no capability."""
    for top in [*_configuration(), *INSTALLER_SETTINGS]:
        paths = [top.resolve()]
        for folder, folders, files in os.walk(top):
            paths += [Path(folder, name) for name in (*folders, *files)]
        for path in paths:
            if os.path.lexists(path) and not path.lstat().st_mode & stat.S_IROTH:
                yield path


def operators_paths(setting: str, state: Path) -> list[Path]:
    """Return the paths that GITBEAT_SANDBOX_PATHS names, or raise if one may not be shown."""
    paths = [Path(entry).expanduser() for entry in setting.split(":") if entry]
    for path in paths:
        if not (path.is_absolute() and os.access(path, os.R_OK)):
            raise GitbeatError(
                f"GITBEAT_SANDBOX_PATHS names {path}. Give the full path of something that exists and is readable."
            )
        if not safe_to_show([path], state):
            raise GitbeatError(
                f"GITBEAT_SANDBOX_PATHS names {path}, which would show commands the home folder, GITBEAT_HOME "
                "or other programs' private files. Name only the folders that they need."
            )
    return paths


def safe_to_show(paths: Iterable[Path], state: Path) -> list[Path]:
    """Return the paths that show neither the home folder, gitbeat's `state` nor other programs' private files."""
    home = Path.home().resolve()
    closed = [home, home / ".local", home / ".config", *(Path(name).resolve() for name in _SHARED)]
    too_wide = {wider for folder in closed for wider in (folder, *folder.parents)}

    def is_safe(target: Path) -> bool:
        return not (target in too_wide or target.is_relative_to(state) or target.is_relative_to("/proc"))

    return [path for path in paths if os.access(path, os.R_OK) and is_safe(path.resolve())]


def paths_in(variables: Mapping[str, str]) -> list[Path]:
    """Return the files and folders that the variables name, since such a variable is of no use without them."""
    # A key's own text is too long a name for Path.exists.
    return [
        Path(value) for value in variables.values() if value.startswith("/") and os.access(value, os.F_OK)
    ]


def _configuration() -> list[Path]:
    return [path for pattern in _ETC for path in Path("/etc").glob(pattern)]
