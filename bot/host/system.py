"""The part of the operating system that commands read."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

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
