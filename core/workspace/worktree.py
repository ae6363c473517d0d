"""Checkouts of the store for an executor or the gate to work in. They are reused, and always start clean."""

import contextlib
import itertools
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from gitbeat.core.errors import GitbeatError
from gitbeat.core.languages import LANGUAGES
from gitbeat.core.workspace import copying
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.disk import DiskFull, is_nearly_full, require_room, write_whole
from gitbeat.core.workspace.files import Files
from gitbeat.core.workspace.git import GitError
from gitbeat.core.workspace.installs import Install, Installs
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.packs import Packs
from gitbeat.core.workspace.refs import visible_refs
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.sandbox import CHECKOUT, HOME, Sandbox
from gitbeat.core.workspace.store import Store
from gitbeat.core.workspace.submodules import Origin, Submodules

TREES_LINK = "trees-elsewhere"  # This is a link to a temporary folder.


def is_ours(link: Path) -> bool:
    """Return whether the folder is still ours. A cleaner may have removed it, and someone taken its name."""
    return link.is_dir() and link.stat().st_uid == os.geteuid()


@dataclass(frozen=True)
class Built:
    """This is what `commands.build` left."""

    tree: str
    paths: list[str]
    is_whole: bool  # It wrote no tracked file, which a reset would undo.


class Worktrees:
    """Lends a store's worktrees, each to one user at a time, until this is closed."""

    def __init__(
        self, store: Store, sandbox: Sandbox, base_branch: str | None = None, *, lasting: int = 1
    ) -> None:
        """`base_branch` is the full name of the base's ref, which commands may read even if it is local.

        Each worktree holds a whole copy of what setup installed, so at the end only the first `lasting` keep theirs.
        """
        self._lasting = lasting
        self.store, self.installs = store, Installs(store.root)
        self.submodules = Submodules(store)
        self._base_branch = base_branch
        self._refs: dict[str, dict[str, str]] = {}  # The keys are commits.
        self._sandbox = sandbox
        self._leases = contextlib.ExitStack()
        self._taken: list[Worktree] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._leases:
            if isinstance(error, GitbeatError | OSError):
                self._give_room_back(error)
            with contextlib.suppress(OSError, GitbeatError):
                for worktree in self._taken[self._lasting :]:
                    worktree.uninstall()

    def _give_room_back(self, error: Exception) -> None:
        """If a full disk caused the error, remove the worktrees and raise with that cause."""
        try:
            if isinstance(error, DiskFull):
                raise error
            require_room(self.store.root, error)
        except DiskFull as full:
            for worktree in self._taken:
                worktree.discard()
            if not self._taken or is_nearly_full(full.place):
                raise
            # This is no outage, since trying again would fill the disk again.
            raise GitbeatError(
                f"The checkout and what the repository's commands wrote filled the disk that holds {full.place}. "
                "All of that was removed. Have the commands write less, or make more room."
            ) from full

    def take(self) -> "Worktree":
        # Nothing that commands use is pruned meanwhile.
        self._leases.enter_context(locked(self.store.root / "locks" / "lent", shared=True))
        for number in itertools.count():
            with contextlib.ExitStack() as lease:
                if lease.enter_context(locked(self.store.root / "locks" / "trees" / str(number), wait=False)):
                    self._taken.append(worktree := Worktree(self, self._folder() / str(number)))
                    self._leases.push(lease.pop_all())
                    return worktree
        raise AssertionError

    def refs(self, commit: str) -> dict[str, str]:
        if commit not in self._refs:
            self._refs[commit] = visible_refs(self.store, commit, self._base_branch)
        return self._refs[commit]

    def _folder(self) -> Path:
        """Return the worktrees' folder. With no sandbox it avoids dot folders, whose files many tools refuse."""
        root = self.store.root
        if self._sandbox.bubblewrap or not any(part.startswith(".") for part in root.parts):
            return root / "trees"
        link = root / TREES_LINK
        with locked(root / "locks" / "trees" / "link"):
            if not is_ours(link):
                remove(link)
                link.symlink_to(tempfile.mkdtemp(prefix="gitbeat-trees-"))
        return link.resolve()


class Worktree:
    def __init__(self, lender: Worktrees, folder: Path) -> None:
        self.lender, self.store = lender, lender.store
        self.area = folder / "area"  # A command can write only here.
        self.path = self.area / CHECKOUT
        self.packs = Packs(self.store, folder.name)
        self.install: Install | None = None
        self.built: Built | None = None
        self.compiled_from: str | None = None  # These are the binaries' sources, if not the install's.
        self.trees: set[str] = set()  # It has held these since it was last clean.
        self._folder, self._record = folder, folder / "installed.json"
        self._files: Files | None = None
        self._rewritten: copying.Stamps = {}
        self._is_chosen = self._is_clean = False

    def hold(self, install: Install | None) -> None:
        """Hold the install from the next reset on, which also undoes whatever was done to its files."""
        self.install, self._is_chosen, self._is_clean = install, True, False

    def reset(self, commit: str, tree: str | None = None) -> None:
        """Hold exactly `tree` (by default the commit's), and what setup installed.

        The first reset undoes whatever an earlier user did. Later ones leave HOME and the installed files alone.
        """
        try:
            self._check_out(commit, tree or commit)
        except (GitError, OSError):
            # Whoever was inside, or a kill, can leave anything. Starting over always works.
            self.discard()
            self._check_out(commit, tree or commit)

    def discard(self) -> None:
        remove(self._folder)
        self._is_clean = False

    def snapshot(self, planned: Sequence[str] = (), leaving: Sequence[str] = ()) -> str:
        """Return the id of the tree that the files now make."""
        assert self._files
        tree = self._files.snapshot([*self._kept(), *leaving], planned)
        stamps = {path: copying.stamp(status) for path, status in copying.walk(self.path, self._rewritten)}
        untouched = [path for path, stamp in self._rewritten.items() if stamps.get(path) == stamp]
        return self.store.restore(tree, self._files.tree, untouched)

    def rewrite_as_setup_did(self) -> None:
        """Write the tracked files that setup builds, which a reset puts back. A snapshot leaves that out."""
        assert self._files and self.install
        store, tree = self.store, self._files.tree
        for path in filter(store.listing(tree).is_regular, self.install.rewritten):
            content = store.read(self.install.after_setup, path)
            if content is not None and content != store.read(tree, path):
                (self.path / path).write_bytes(content)
                self._rewritten |= copying.stamps(self.path, [path])

    def untracked(self) -> list[str]:
        assert self._files
        return self._files.untracked()

    @property
    def submodules(self) -> list[str]:
        return list(self._files.submodules) if self._files else []

    @property
    def empty_submodules(self) -> list[str]:
        """Return the empty submodules of the tree that it holds now, at any depth."""
        every = [self._files, *self._files.nested()] if self._files else []
        empty = [each.path / path for each in every for path, inner in each.submodules.items() if not inner]
        return [path.relative_to(self.path).as_posix() for path in empty]

    @property
    def unfetched(self) -> dict[str, str]:
        """Return the submodules that were left empty in any tree so far, here or in the lender's other worktrees.

        Each path has one sentence, with the cause and the fix.
        """
        return dict(self.lender.submodules.unfetched)

    def save(self, install: Install) -> None:
        """Keep the install's files for other worktrees, and hold them from now on."""
        stamps = copying.stamps(self.area, install.paths)

        def is_replaced(old: Install) -> bool:
            return not (self.store.has(old.tree) and old.sources.differ(self.store, old.tree, install.tree))

        self.install = self.lender.installs.save(install, self.area, is_replaced)
        write_whole(self._record, json.dumps([self.install.name, stamps]))

    def uninstall(self) -> None:
        if self.install and self._files:
            self.hold(None)
            self._record.unlink(missing_ok=True)
            self.reset(self._files.commit)

    def mend(self) -> None:
        """Make the checkout and HOME real folders again. A command can put a link in the place of either."""
        self._folder.mkdir(parents=True, exist_ok=True)
        for folder in (self.area, self.path, self.area / HOME):
            copying.make_folder(folder)

    def builds(self) -> list[str]:
        """Return the folders in which compilers keep what they need not compile again."""
        manifests = {each: self.path / each.manifests.split()[0] for each in LANGUAGES}
        return [
            name for each, file in manifests.items() if os.path.lexists(file) for name in each.builds.split()
        ]

    def _installed(self) -> list[str]:
        paths = self.install.paths if self.install else []
        return [path.removeprefix(f"{CHECKOUT}/") for path in paths if path.startswith(f"{CHECKOUT}/")]

    def _kept(self) -> list[str]:
        return [*self._installed(), *self.builds(), *(self.built.paths if self.built else ())]

    def _check_out(self, commit: str, tree: str) -> None:
        store, self._rewritten = self.store, {}
        self.mend()
        files = Files(store, Origin(store.origin_url, store.clone), self.path, self._folder, commit, tree)
        if self._is_clean:
            self.built = self.built if self.built and self.built.tree == tree else None
            files.check_out(self.lender.submodules, self._kept())
        else:
            self.built, self.compiled_from, self.trees = None, None, set()
            self._reinstall()
            # A build tells a changed source by its time alone.
            changed = store.changes(self.install.tree, tree) if self.install and self._installed() else []
            files.check_out(self.lender.submodules, self._installed(), rewrite=touched(changed))
        self._give_history(files)
        self._files, self._is_clean = files, True
        self.trees.add(tree)

    def _give_history(self, files: Files) -> None:
        refs, nested = self.lender.refs(files.commit), list(files.nested())
        self.packs.lend(files.commit, files.tree, {each.commit for each in nested}, set(refs.values()))
        files.write_dot_git(self.packs.objects, refs)
        for each in nested:
            each.write_dot_git(self.packs.objects, {})

    def _reinstall(self) -> None:
        installs, name, known = self.lender.installs, "", {}
        with contextlib.suppress(OSError, ValueError):
            name, known = json.loads(self._record.read_bytes())
        if (
            not self._is_chosen
        ):  # Whoever needs no install keeps the one that is there, for the next who does.
            self.install = next((each for each in installs.all() if each.name == name), None)
            self._is_chosen = True
        for entry in self.area.iterdir():
            if entry != self.path and not (self.install and entry.name in self.install.paths):
                remove(entry)
        if self.install:
            known = known if name == self.install.name else {}
            if (stamps := installs.copy(self.install, self.area, known)) != known:
                write_whole(self._record, json.dumps([self.install.name, stamps]))
        self.mend()
