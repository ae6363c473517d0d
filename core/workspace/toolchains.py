"""Finds the files that the programs on PATH need. A folder's neighbours are shown only for a known layout."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

_PREFIX = ("bin", "lib", "lib64", "libexec", "include")
_MANAGER = ("bin", "lib", "libexec", "shims", "plugins", "*.d", "version", "versions", "installs")
# Each mark of an installation has its parts. The whole is never shown, since a key can lie beside them.
_LAYOUTS = {
    "pyvenv.cfg": (*_PREFIX, "pyvenv.cfg"),
    "lib/python3*/os.py": _PREFIX,
    "conda-meta": (*_PREFIX, "share", "ssl", "*-conda-*"),
    "lib/node_modules": _PREFIX,
    "lib/ruby": _PREFIX,
    "lib/rustlib": _PREFIX,
    "pkg/tool": (*_PREFIX, "pkg", "src", "api", "misc", "go.env", "VERSION"),
    "lib/jvm.cfg": (*_PREFIX, "conf", "jmods", "release"),
    "bin/m2.conf": (*_PREFIX, "boot", "conf"),
    "lib/gradle-*.jar": _PREFIX,
    "Cellar": (*_PREFIX, "Cellar", "opt", "share"),
    "tools/image": ("bin", "tools", "layout.*"),  # Volta
    "shims": _MANAGER,  # pyenv, rbenv, asdf
}
_RUSTUP = ("toolchains", "settings.toml", "update-hashes")


def toolchains(env: Mapping[str, str], home: Path) -> set[Path]:
    folders = [Path(entry) for entry in env.get("PATH", "").split(os.pathsep) if entry.startswith("/")]
    folders += [Path(env[name], "bin") for name in ("JAVA_HOME", "GOROOT") if name in env]
    folders = [folder for folder in folders if os.access(folder, os.R_OK | os.X_OK)]
    # A checkout that is on PATH holds far more than programs.
    folders = [folder for folder in folders if not os.path.lexists(folder / ".git")]
    found, roots = set(folders), {folder.parent for folder in folders}
    for folder in {folder.resolve() for folder in folders}:
        roots.add(folder.parent)
        found.update(_node_packages(folder))
        for link, program in _linked_programs(folder):
            found.add(link)
            roots.add(program.parent.parent)
            found.update(_node_packages(program))
    roots |= {base for root in roots for base in _base_python(root)}
    for root in roots:
        # These two hold a person's own files under the same names as an installation's.
        if root.resolve() not in (home, (home / ".local").resolve(), Path("/"), Path("/usr")):
            found.update(_parts(root))
    if "RUSTUP_HOME" in env and any(os.path.lexists(folder / "cargo") for folder in folders):
        found.update(Path(env["RUSTUP_HOME"], part) for part in _RUSTUP)
    return found


def uv_pythons(home: Path) -> list[str]:
    """Return uv's Pythons, for the end of PATH. If uv were told their folder, it would try to install there."""
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local" / "share")
    folder = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv" / "python")
    with contextlib.suppress(OSError):
        return sorted(map(str, folder.glob("*/bin")), reverse=True)
    return []


def _node_packages(path: Path) -> list[Path]:
    """Return the `node_modules` folders that hold the path. Their scripts load the packages beside them."""
    return [parent for parent in path.parents if parent.name == "node_modules"]


def _linked_programs(folder: Path) -> Iterator[tuple[Path, Path]]:
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(folder)):
            if entry.is_symlink() and os.access(entry, os.X_OK) and entry.is_file():
                program = os.path.realpath(entry)
                if not program.startswith("/usr/"):
                    yield Path(entry), Path(program)


def _base_python(root: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        if found := re.search(r"(?m)^home *= *(/.*)", (root / "pyvenv.cfg").read_text(errors="replace")):
            yield Path(found[1].strip()).parent


def _parts(root: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        for mark, parts in _LAYOUTS.items():
            if any(root.glob(mark)):
                yield from (path for part in parts for path in root.glob(part))
