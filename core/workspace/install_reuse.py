"""Decides whether a stored install is what setup would make of a tree."""

import hashlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from gitbeat.core.languages import is_a
from gitbeat.core.workspace.installs import Install
from gitbeat.core.workspace.listing import SUBMODULE
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.tracing import compilers


def fingerprint(shell: Shell, tree: str) -> str:
    """Return a digest of all that is known, before setup runs, to decide what it installs."""
    commands, sandbox, is_keyed = shell.commands, shell.sandbox, keyed_paths(shell)
    listing = shell.worktree.store.listing(tree)
    inputs = [
        f"{about}\t{path}"
        for path, about in (listing.entries.items() if commands.setup else ())
        if about.startswith(SUBMODULE) or is_keyed(path)
    ]
    named = sorted(word for word in _words(shell) if "/" not in word)
    programs = filter(None, (shutil.which(word, path=sandbox.env.get("PATH", "")) for word in named))
    toolchain = [(program, Path(program).stat().st_mtime) for program in programs]
    # Installed files name their own place, which only the sandbox keeps the same.
    place = sandbox.mount(shell.worktree.area).inside
    # What these build need not come from setup again.
    builders = (commands.build, compilers(commands))
    return hashlib.sha256(
        ascii((commands.setup, builders, inputs, toolchain, sandbox.env.get("PATH"), place)).encode()
    ).hexdigest()


def keyed_paths(shell: Shell) -> Callable[[str], bool]:
    """Return a test of whether a file is part of the fingerprint."""
    words = {*_words(shell), ".gitmodules"}
    return lambda path: path in words or is_a(path, "manifests", "locks", "setup_inputs")


def is_installed_for(shell: Shell, tree: str) -> bool:
    install = shell.worktree.install
    return bool(install and _serves(shell, install, tree, fingerprint(shell, tree)))


def find_install(shell: Shell, tree: str) -> Install | None:
    """Return a stored install that serves the tree. The trusted commit's is preferred."""
    key = fingerprint(shell, tree)
    installs = sorted(shell.worktree.lender.installs.all(), key=lambda each: bool(each.scope))
    return next((each for each in installs if _serves(shell, each, tree, key)), None)


def _serves(shell: Shell, install: Install, tree: str, key: str) -> bool:
    store = shell.worktree.store
    if install.scope not in ("", shell.scope) or key not in install.keys:
        return False
    if not (store.has(install.tree) and store.has(install.after_setup)):
        return False
    return not (
        install.sources.differ(store, install.tree, tree) or _holds_earlier_work(shell, install, tree)
    )


def _holds_earlier_work(shell: Shell, install: Install, tree: str) -> bool:
    """Return whether an earlier run's install could show something that has since left the change."""
    store = shell.worktree.store
    if not install.unaccepted or install.name in shell.worktree.lender.installs.used:
        return False
    since = install.unaccepted.keys() & touched(store.changes(install.tree, tree))
    still_changed = set(touched(store.changes(shell.trusted, tree)))
    return any(install.unaccepted[path] or path not in still_changed for path in since)


def _words(shell: Shell) -> set[str]:
    words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", shell.commands.setup or "")}
    return words | {"Makefile", "makefile", "GNUmakefile"} if "make" in words else words
