"""The git objects that a command may read, in packs apart from the store.

The store also holds private branches, earlier snapshots and other people's changes, so no command sees it.
"""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.disk import write_whole
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.store import Store

PACKS, LENT = "packs", "lent"  # These are folders of the store's root.
# History this far back gets a pack of its own, which outlasts an amended commit or another base.
SETTLED_COMMITS = 50
# Past the first number, all but the oldest few packs are made again as one.
MAX_USED, OLDEST = 24, 2
MAX_UNUSED = 8


@dataclass(frozen=True)
class Pack:
    name: str
    tips: list[str]  # It holds nothing that these do not reach.
    needs: list[str]  # These packs hold the rest of what the tips reach.
    shallow: str  # The store's history ended here when the pack was made.


class Packs:
    """Each part of the history is packed once, and serves everyone who may read all of it."""

    def __init__(self, store: Store, borrower: str) -> None:
        self._store, self._folder = store, store.root / PACKS
        self.objects = store.root / LENT / borrower  # The borrower's `.git` names this as its alternate.
        self._history: tuple[Collection[str], ...] = ()
        self._change: tuple[str, ...] = ()

    def lend(self, commit: str, tree: str, submodules: Collection[str], refs: Collection[str]) -> None:
        """Make `objects` hold what these reach, and nothing else."""
        history = (sorted(submodules), [commit], sorted(refs))
        if history != self._history:
            self._history, self._change = (), ()
            with locked(self._store.root / "locks" / PACKS):
                self._link(self._covering(commit, history))
            self._history = history
        change = (self._store.tree_of(commit), tree)
        if change != self._change:
            self._change = ()
            for file in self.objects.glob("pack/change-*"):
                file.unlink()
            if tree != change[0]:
                self._write(self.objects / "pack" / "change", [tree], [change[0]])
            self._change = change

    @property
    def of_change(self) -> Path | None:
        """Return the pack of what the tree has and the commit lacks."""
        return next(self.objects.glob("pack/change-*.pack"), None)

    def _covering(self, commit: str, groups: Sequence[Collection[str]]) -> list[Pack]:
        """Return packs that hold the groups' history. Each group gets its own, since later ones change more."""
        store, stored = self._store, self._stored()
        # The history of a partial store lacks the files that were fetched after it was packed.
        files = [store.tree_of(commit)] if store.is_partial else []
        used = self._usable(stored, {*files}.union(*groups))
        if len(used) > MAX_USED:
            self._drop(used[OLDEST:])
            used = used[:OLDEST]
        if not used and (settled := store.resolve(f"{commit}~{SETTLED_COMMITS}")):
            used.append(self._make([settled], []))
        for group in groups:
            if missing := set(group) - _tips(used):
                used.append(self._make(missing, used))
        if missing := set(files) - _tips(used):
            used.append(self._make(missing, []))
        unused = [pack for pack in stored if pack not in used]
        self._drop(unused[:-MAX_UNUSED])
        return used

    def _stored(self) -> list[Pack]:
        """Return them oldest first, so that each comes after those that it needs."""
        found = []
        for folder in sorted(self._folder.glob("*")):
            try:
                pack = Pack(**json.loads((folder / "pack.json").read_bytes()))
            except (OSError, ValueError):  # A kill or a full disk cut it off.
                remove(folder)
            else:
                found.append(pack)
        return found

    def _usable(self, stored: Sequence[Pack], wanted: set[str]) -> list[Pack]:
        barred, shallow = self._unreached(_tips(stored) - wanted, wanted), self._shallow()
        usable: dict[str, Pack] = {}
        for pack in stored:
            if pack.shallow == shallow and barred.isdisjoint(pack.tips) and usable.keys() >= set(pack.needs):
                usable[pack.name] = pack
        return list(usable.values())

    def _unreached(self, tips: set[str], wanted: set[str]) -> set[str]:
        """Return those of the tips that are no commits in the history of `wanted`."""
        store = self._store
        commits = {tip for tip in tips if store.is_commit(tip)}
        if not commits:
            return tips
        beyond = store.git("rev-list", "--stdin", stdin=_revisions(commits, wanted)).split()
        return (tips - commits) | commits.intersection(beyond)

    def _make(self, tips: Collection[str], after: Sequence[Pack]) -> Pack:
        last = max((int(each.name.partition("-")[0]) for each in self._folder.glob("*")), default=0)
        name = f"{last + 1:09}-{secrets.token_hex(4)}"
        pack = Pack(name, sorted(tips), [each.name for each in after], self._shallow())
        (self._folder / name).mkdir(parents=True)
        self._write(self._folder / name / "pack", tips, _tips(after))
        write_whole(self._folder / name / "pack.json", json.dumps(asdict(pack)))
        return pack

    def _write(self, prefix: Path, tips: Iterable[str], held: Iterable[str]) -> None:
        # The store's own deltas are copied, and no time goes into looking for new ones.
        options = ["--revs", "--quiet", "--window=0", "--delta-base-offset", "--missing=allow-any"]
        self._store.git("pack-objects", *options, str(prefix), stdin=_revisions(tips, held))

    def _link(self, packs: Iterable[Pack]) -> None:
        """Lend the packs as hard links, so that a command can go on reading one that is dropped meanwhile."""
        folder = self.objects / "pack"
        folder.mkdir(parents=True, exist_ok=True)
        files = {file.name: file for pack in packs for file in (self._folder / pack.name).glob("pack-*")}
        for file in folder.iterdir():
            remove(file)
        for name, file in files.items():
            try:
                os.link(file, folder / name)
            except OSError:
                shutil.copy(file, folder / name)

    def _drop(self, packs: Iterable[Pack]) -> None:
        for pack in packs:
            remove(self._folder / pack.name / "pack.json")
            remove(self._folder / pack.name)

    def _shallow(self) -> str:
        with contextlib.suppress(FileNotFoundError):
            return (self._store.path / "shallow").read_text()
        return ""


def _tips(packs: Iterable[Pack]) -> set[str]:
    return {tip for pack in packs for tip in pack.tips}


def _revisions(wanted: Iterable[str], unwanted: Iterable[str]) -> bytes:
    lines = [*wanted, *(f"^{each}" for each in unwanted)]
    return "".join(f"{line}\n" for line in lines).encode()
