"""Makes a worktree ready for a tree's checks: setup once for each state of the manifests, then the build."""

import hashlib
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from gitbeat.core.languages import LANGUAGES, is_a, is_foreign, patterns
from gitbeat.core.workspace.debris import remove
from gitbeat.core.workspace.installs import Install
from gitbeat.core.workspace.listing import SUBMODULE
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.sandbox import CHECKOUT, HOME, Ran
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.worktree import Built


def prepare(shell: Shell, commit: str, tree: str | None = None, *, build: bool = True) -> Ran | None:
    """Checks the tree out, whatever the last command wrote. Returns the failure, if any."""
    tree = tree or shell.worktree.store.tree_of(commit)
    if failure := _install(shell, commit, tree):
        return failure
    shell.worktree.reset(commit, tree)
    return _build(shell, tree) if build else None


def set_up_anew(shell: Shell) -> Ran | None:
    """For the trusted commit, in place of what an earlier setup installed."""
    return _set_up(shell, shell.trusted, shell.worktree.store.tree_of(shell.trusted), scope="")


def fingerprint(shell: Shell, tree: str) -> str:
    """All that is known to decide what setup installs."""
    line, sandbox = shell.commands.setup or "", shell.sandbox
    words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", line)}
    words |= {"Makefile", "makefile", "GNUmakefile"} if "make" in words else set()
    listing = shell.worktree.store.listing(tree)
    inputs = [
        f"{about}\t{path}"
        for path, about in (listing.entries.items() if line else ())
        if path in words or about.startswith(SUBMODULE) or is_a(path, "manifests", "locks", "setup_inputs")
    ]
    named = sorted(word for word in words if "/" not in word)
    programs = filter(None, (shutil.which(word, path=sandbox.env.get("PATH", "")) for word in named))
    toolchain = [(program, Path(program).stat().st_mtime) for program in programs]
    # Installed files name their own place, which only the sandbox keeps the same.
    place = sandbox.mount(shell.worktree.area).inside
    return hashlib.sha256(
        ascii((line, inputs, toolchain, sandbox.env.get("PATH"), place)).encode()
    ).hexdigest()


def is_installed_for(shell: Shell, tree: str) -> bool:
    install = shell.worktree.install
    return bool(install and install.scope in ("", shell.scope) and fingerprint(shell, tree) in install.keys)


def lacks_builds(shell: Shell) -> bool:
    """Whether running the trusted commit's suite first would spare later users from compiling everything."""
    if not _compiles(shell, shell.trusted):
        return False
    install = shell.worktree.lender.installs.find(fingerprint(shell, shell.trusted), "")
    return not (install and install.has_builds)


def keep_builds(shell: Shell) -> None:
    """After a run of the suite. Only what the trusted commit's own code compiled is kept."""
    worktree, install = shell.worktree, shell.worktree.install
    if install and not (install.has_builds or install.scope) and _compiles(shell, shell.trusted):
        tree = worktree.store.tree_of(shell.trusted)
        if worktree.trees <= {tree, shell.trusted}:
            builds = [f"{CHECKOUT}/{name}" for name in worktree.builds()]
            paths = [path for path in dict.fromkeys([*install.paths, *builds]) if _is_there(shell, path)]
            worktree.save(replace(install, tree=tree, paths=paths, has_builds=True))


def _compiles(shell: Shell, tree: str) -> bool:
    manifests = {each.manifests.split()[0] for each in LANGUAGES if each.compiles}
    return any(each in shell.worktree.store.listing(tree).entries for each in manifests)


def _install(shell: Shell, commit: str, tree: str) -> Ran | None:
    worktree = shell.worktree
    if is_installed_for(shell, tree):
        return None
    store, key = worktree.store, fingerprint(shell, tree)
    with locked(store.root / "locks" / "setup" / key[:2]):
        if install := worktree.lender.installs.find(key, shell.scope):
            worktree.hold(install)
            return None
        trusted = store.tree_of(shell.trusted)
        if fingerprint(shell, trusted) == key:
            failure = _set_up(shell, shell.trusted, trusted, scope="")
            if not failure or tree == trusted:
                return failure
        return _set_up(shell, commit, tree, shell.scope)


def _set_up(shell: Shell, commit: str, tree: str, scope: str) -> Ran | None:
    worktree, store, line = shell.worktree, shell.worktree.store, shell.commands.setup
    worktree.hold(None)
    worktree.reset(commit, tree)
    paths, with_locks = list[str](), tree
    if line:
        if failure := shell.run_step("setup", line, "setup"):
            worktree.hold(None)
            return failure
        paths = worktree.untracked()
        written = worktree.snapshot(leaving=paths)
        locks = [path for path in touched(store.changes(tree, written)) if is_a(path, "locks")]
        with_locks = store.restore(tree, written, locks)
    for name in patterns("downloads").split():
        if _is_there(shell, f"{HOME}/{name}"):
            remove(worktree.area / HOME / name)
    install = Install(
        keys=[fingerprint(shell, each) for each in dict.fromkeys((tree, with_locks))],
        scope=scope,
        tree=tree,
        with_locks=with_locks,
        paths=[
            *(f"{CHECKOUT}/{path}" for path in paths),
            *(each.name for each in worktree.area.iterdir() if each != worktree.path),
        ],
        binaries=_binaries(worktree.path, [path for path in paths if path not in worktree.builds()]),
    )
    if shell.commands.build and paths:  # so that each copy need only build what has changed
        worktree.install = install
        worktree.reset(commit, tree)
        _build(shell, tree)
    worktree.save(replace(install, paths=[path for path in install.paths if _is_there(shell, path)]))
    return None


def _build(shell: Shell, tree: str) -> Ran | None:
    worktree, commands, install = shell.worktree, shell.commands, shell.worktree.install
    assert install
    if worktree.built and worktree.built.is_whole:
        return None
    stale: list[str] = []
    if install.binaries:
        sources = _native_sources(shell, tree)
        if sources != (worktree.compiled_from or _native_sources(shell, install.tree)):
            stale, worktree.compiled_from = install.binaries, "nothing"
    # Many builds carry on when a compiler fails, and the old binary would then be tested.
    for path in stale:
        if _is_there(shell, f"{CHECKOUT}/{path}"):
            remove(worktree.path / path)
    if not (commands.build or stale):
        return None
    if commands.build and (failure := shell.run_step("build", commands.build)):
        return failure
    if commands.setup and _missing(shell, stale):  # which is what made them
        ran = shell.run(commands.setup, "setup")
        if ran.ok and (missing := _missing(shell, stale)):
            ran = replace(ran, code=1, cause=f"no longer builds {missing[0]}")
        if not ran.ok:
            return replace(ran, step="build", line=commands.setup)
    if stale:
        worktree.compiled_from = sources
    paths = worktree.untracked()
    worktree.built = Built(tree, paths, is_whole=worktree.snapshot(leaving=paths) == tree)
    return None


def _binaries(root: Path, paths: list[str]) -> list[str]:
    found = list(paths)
    for top in (path for path in paths if not (root / path).is_symlink()):
        for folder, folders, files in os.walk(root / top):
            inner = os.path.relpath(folder, root)
            found += [f"{inner}/{name}" for name in files]
            folders[:] = [] if is_foreign(f"{inner}/") else folders
    return [path for path in found if is_a(path, "binaries") and not is_foreign(path)]


def _native_sources(shell: Shell, tree: str) -> str:
    entries = shell.worktree.store.listing(tree).entries
    return repr([(path, entries[path]) for path in entries if is_a(path, "native_sources")])


def _missing(shell: Shell, binaries: list[str]) -> list[str]:
    """By name, since a build may leave copies on its way."""
    built = {Path(path).name for path in binaries if _is_there(shell, f"{CHECKOUT}/{path}")}
    return [path for path in binaries if Path(path).name not in built]


def _is_there(shell: Shell, path: str) -> bool:
    """And reached through no link."""
    file = shell.worktree.area.resolve() / path
    return os.path.lexists(file) and os.path.realpath(file.parent) == str(file.parent)
