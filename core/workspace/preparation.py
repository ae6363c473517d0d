"""Makes a worktree ready for a tree's checks: setup, unless a stored install serves, and then the build."""

import os
from dataclasses import replace
from pathlib import Path

from gitbeat.core.languages import LANGUAGES, is_a, is_foreign, patterns
from gitbeat.core.languages.base import matches
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.install_reuse import find_install, fingerprint, is_installed_for, keyed_paths
from gitbeat.core.workspace.installs import Install
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.products import METADATA
from gitbeat.core.workspace.reads import Reads, ReadWatch, set_back, was_read
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.sandbox import CHECKOUT, HOME, Ran
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.tracing import Trace
from gitbeat.core.workspace.worktree import Built

__all__ = [
    "compiles",
    "fingerprint",
    "is_installed_for",
    "keep_builds",
    "lacks_builds",
    "prepare",
    "set_up_anew",
]


def prepare(shell: Shell, commit: str, tree: str | None = None, *, build: bool = True) -> Ran | None:
    """Check the tree out, whatever the last command wrote. Return the failure, if any."""
    worktree = shell.worktree
    tree = tree or worktree.store.tree_of(commit)
    if failure := _check_out(shell, commit, tree):
        return failure
    # Only a checkout shows that a submodule, which setup found empty, can be fetched now.
    if worktree.install and set(worktree.install.unfetched) - set(worktree.empty_submodules):
        worktree.lender.installs.retire(worktree.install)
        worktree.hold(None)
        if failure := _check_out(shell, commit, tree):
            return failure
    return _build(shell, tree) if build else None


def set_up_anew(shell: Shell) -> Ran | None:
    """Run setup on the trusted commit, in place of what an earlier setup installed."""
    return _set_up(shell, shell.trusted, shell.worktree.store.tree_of(shell.trusted), scope="")


def lacks_builds(shell: Shell) -> bool:
    """Return whether compiling the trusted commit's tests first would spare later users from compiling everything."""
    if not compiles(shell):
        return False
    install = find_install(replace(shell, scope=""), shell.trusted)
    return not (install and install.has_builds)


def keep_builds(shell: Shell) -> None:
    """Keep what a run of the suite compiled, if only the trusted commit's own code has run."""
    worktree, install = shell.worktree, shell.worktree.install
    if install and not (install.has_builds or install.scope) and compiles(shell):
        tree = worktree.store.tree_of(shell.trusted)
        if worktree.trees <= {tree, shell.trusted}:
            builds = [f"{CHECKOUT}/{name}" for name in worktree.builds()]
            paths = [path for path in dict.fromkeys([*install.paths, *builds]) if _is_there(shell, path)]
            worktree.save(replace(install, tree=tree, paths=paths, has_builds=True))


def compiles(shell: Shell) -> bool:
    """Return whether the trusted commit is a project whose runner compiles it."""
    manifests = {each.manifests.split()[0] for each in LANGUAGES if each.compiles}
    return any(each in shell.worktree.store.listing(shell.trusted).entries for each in manifests)


def _check_out(shell: Shell, commit: str, tree: str) -> Ran | None:
    if not (failure := _install(shell, commit, tree)):
        shell.worktree.reset(commit, tree)
    return failure


def _install(shell: Shell, commit: str, tree: str) -> Ran | None:
    worktree, store = shell.worktree, shell.worktree.store
    if worktree.install and is_installed_for(shell, tree):
        worktree.lender.installs.use(worktree.install)
        return None
    key, trusted = fingerprint(shell, tree), store.tree_of(shell.trusted)
    with locked(store.root / "locks" / "setup" / key[:2]):
        if install := find_install(shell, tree):
            worktree.lender.installs.use(install)
            worktree.hold(install)
            return None
        # The trusted commit's install serves everyone, and most trees.
        if fingerprint(shell, trusted) == key and not find_install(shell, trusted):
            failure = _set_up(shell, shell.trusted, trusted, scope="")
            if tree == trusted or (not failure and is_installed_for(shell, tree)):
                return failure
        return _set_up(shell, commit, tree, shell.scope)


def _set_up(shell: Shell, commit: str, tree: str, scope: str) -> Ran | None:
    worktree, store, commands = shell.worktree, shell.worktree.store, shell.commands
    worktree.hold(None)
    worktree.reset(commit, tree)
    paths, rewritten, reads = list[str](), list[str](), Reads(set(), set())
    after_setup = with_locks = tree
    if commands.setup:
        failure, reads, rewritten = _watched_setup(shell, commands.setup, commit, tree)
        if failure:
            worktree.hold(None)
            return failure
        paths = worktree.untracked()
        after_setup = worktree.snapshot(leaving=paths)
        locks = [path for path in touched(store.changes(tree, after_setup)) if is_a(path, "locks")]
        with_locks = store.restore(tree, after_setup, locks)
    for name in patterns("downloads").split():
        if _is_there(shell, f"{HOME}/{name}"):
            remove(worktree.area / HOME / name)
    tops = [f"{CHECKOUT}/{path}" for path in paths]
    tops += [each.name for each in worktree.area.iterdir() if each != worktree.path]
    binaries = _binaries(worktree.path, [path for path in paths if path not in worktree.builds()])
    trace = Trace(shell, tree, reads, tops, rewritten, keyed_paths(shell))
    unaccepted = touched(store.changes(shell.trusted, tree)) if commands.setup else []
    install = Install(
        keys=[fingerprint(shell, each) for each in dict.fromkeys((tree, with_locks))],
        scope=scope,
        tree=tree,
        with_locks=with_locks,
        after_setup=after_setup,
        rewritten=rewritten,
        paths=tops,
        binaries=binaries,
        sources=trace.sources(has_binaries=bool(binaries)),
        unaccepted={path: path in reads.files for path in unaccepted},
        unfetched=worktree.empty_submodules if commands.setup else [],
    )
    if commands.build and paths:  # Then each copy need only build what has changed.
        worktree.install = install
        worktree.reset(commit, tree)
        if trace.can_be_rebuilt():
            install = replace(install, sources=trace.after_build(install.sources, commands.build))
        else:
            _build(shell, tree)
    worktree.save(replace(install, paths=[path for path in install.paths if _is_there(shell, path)]))
    return None


def _watched_setup(shell: Shell, line: str, commit: str, tree: str) -> tuple[Ran | None, Reads, list[str]]:
    """Run setup. Return its failure, what it read, and the tracked files that it built."""
    worktree, store = shell.worktree, shell.worktree.store
    watch = ReadWatch(worktree.path, store.listing(tree))
    if pack := worktree.packs.of_change:
        set_back(pack)
    failure = shell.run_step("setup", line, "setup")
    reads = watch.reads()
    if pack and was_read(pack):  # It read the change through git.
        reads.files.update(touched(store.changes(commit, tree)))
    built = [path for path in watch.written() if not is_a(path, "manifests", "locks", "setup_inputs")]
    return failure, reads, sorted(path for path in built if not matches(path, f"{METADATA} .*"))


def _build(shell: Shell, tree: str) -> Ran | None:
    worktree, commands, install = shell.worktree, shell.commands, shell.worktree.install
    assert install
    worktree.rewrite_as_setup_did()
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
    if commands.setup and _missing(shell, stale):  # It was setup that made them.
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
    """Return the binaries that did not come back. Names are compared, since a build may leave copies on its way."""
    built = {Path(path).name for path in binaries if _is_there(shell, f"{CHECKOUT}/{path}")}
    return [path for path in binaries if Path(path).name not in built]


def _is_there(shell: Shell, path: str) -> bool:
    """Return whether the path exists, and is reached through no link."""
    file = shell.worktree.area.resolve() / path
    return os.path.lexists(file) and os.path.realpath(file.parent) == str(file.parent)
