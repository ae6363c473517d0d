"""Checks out the tracked files of one repository or submodule, and makes a tree of them again."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.languages import patterns
from gitbeat.core.markdown import code
from gitbeat.core.workspace import lfs
from gitbeat.core.workspace.cleanup import clear_special_files, clear_untracked, remove
from gitbeat.core.workspace.copying import make_folder
from gitbeat.core.workspace.git import GitError, configured, nul_ended
from gitbeat.core.workspace.index import Index
from gitbeat.core.workspace.store import Store
from gitbeat.core.workspace.submodules import Origin, Submodules

# What running tests leaves behind is never part of a change, even where .gitignore forgets it.
LITTER = [*patterns("litter").split(), ".DS_Store"]
_DOT_GIT = ("", "refs", "refs/heads", "refs/tags", "objects", "objects/info", "hooks", "info")


class Files:
    """Its `.git` is a throwaway that borrows the objects that it may read, so git works for whoever is inside.

    The orchestrator never reads it, and keeps its own index outside. Nothing that an executor commits,
    stages or configures there has any effect: only the files count.
    """

    def __init__(
        self, store: Store, origin: Origin, path: Path, outside: Path, commit: str, tree: str
    ) -> None:
        self.store, self.path, self.tree = store, path, store.tree_of(tree)
        self._folder_mode = stat.S_IMODE(outside.stat().st_mode)  # A new folder gets this mode.
        self._origin, self._outside, self.commit = origin, outside, commit
        self.submodules: dict[str, Files | None] = {}
        self._listing = store.listing(tree)
        attributes = {path: self._listing.id(path) for path in self._listing.named(".gitattributes")}
        self._uses_lfs = lfs.is_used(store.read_many(tree, list(attributes)).values())
        self._converts = bool(attributes or store.conversions)
        # With other attributes the same blob is another file, so the old index must not vouch for it.
        self._index = outside / f"index-{_digest(path)}-{_digest((attributes, store.conversions))}"
        settings = store.conversions | (
            lfs.settings(origin.nearest) | store.login() if self._uses_lfs else {}
        )
        settings["core.excludesFile"] = str(outside / "excludes")
        env = {"GIT_WORK_TREE": str(path), "GIT_INDEX_FILE": str(self._index)}
        self._git = store.git.within(path, env | configured(settings))

    def check_out(
        self, submodules: Submodules, kept: Sequence[str], rewrite: Sequence[str] = (), prefix: str = ""
    ) -> None:
        """Write the tree, and remove all else that is not `kept`. The files in `rewrite` get a new time."""
        for file in self._outside.glob(f"index-{_digest(self.path)}-*"):
            if file.stem != self._index.name:
                file.unlink()
        clear_untracked(self.path, self._listing, [*kept, ".git"], self._folder_mode)
        try:
            Index(self.store, self._git, self._index).check_out(self.tree, rewrite)
        except GitError as error:
            if self._uses_lfs and "lfs" in str(error):
                fix = "Run `git lfs fetch --all` in your clone" if self._origin.clone else "Push it there"
                raise GitbeatError(f"Content in Git LFS could not be fetched. {fix}.\n{error}") from None
            raise
        for each in submodules.of(self._origin, self.commit, self.tree, prefix):
            folder = self.path / each.path
            if each.commit:
                inner = Files(self.store, each.origin, folder, self._outside, each.commit, each.commit)
                below = [
                    path.removeprefix(f"{each.path}/") for path in kept if path.startswith(f"{each.path}/")
                ]
                inner.check_out(submodules, below, prefix=f"{prefix}{each.path}/")
                self.submodules[each.path] = inner
            else:
                self.submodules[each.path] = None
                remove(folder)
                folder.mkdir()

    def nested(self) -> Iterator["Files"]:
        """Yield the submodules that are checked out, at any depth."""
        for inner in filter(None, self.submodules.values()):
            yield inner
            yield from inner.nested()

    def snapshot(self, kept: Sequence[str], planned: Sequence[str] = ()) -> str:
        """Return the tree that the files now make. `planned` files join it even where git ignores them."""
        self._make_safe(kept)
        # A copy of the index is used, so that the next checkout writes anew whatever was touched.
        env = {"GIT_INDEX_FILE": str(shutil.copy2(self._index, self._outside / "snapshot"))}
        self._git("add", "--all", env=env)
        if hidden := [path for path in planned if self._is_new_file(path, kept)]:
            self._git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_ended(hidden), env=env)
        tree = self._git("write-tree", env=env)
        if self._converts:
            tree = self.store.restore(tree, self.tree, self._only_converted(tree))
        self._refuse_filtered(tree)
        return tree

    def untracked(self) -> list[str]:
        clear_special_files(self.path)
        found = [
            path.removesuffix("/") for path in self._git.records("ls-files", "-z", "--others", "--directory")
        ]
        for folder, inner in self.submodules.items():
            if inner and inner.path.is_dir() and inner.path.resolve() == self.path.resolve() / folder:
                found += [f"{folder}/{path}" for path in inner.untracked()]
        # Bytecode is told from its source by time and size alone, so kept bytecode could hide a change.
        return [path for path in found if "__pycache__" not in path]

    def _is_new_file(self, path: str, kept: Sequence[str]) -> bool:
        file = self.path.resolve() / path
        is_elsewhere = any(f"{path}/".startswith(f"{each}/") for each in (*kept, *self.submodules))
        if is_elsewhere or path in self._listing.entries:
            return False
        return file.is_file() and os.path.realpath(file) == str(file)

    def _only_converted(self, tree: str) -> list[str]:
        """Return the files that nobody edited, but that `git add` stores anew under their attributes."""

        def is_as_checked_out(path: str) -> bool:
            if not self._listing.is_regular(path) or self._listing.mode(path) != self.store.listing(
                tree
            ).mode(path):
                return False
            return (
                self._git.raw("cat-file", "--filters", f"{self.tree}:{path}")
                == (self.path / path).read_bytes()
            )

        modified = [change.path for change in self.store.changes(self.tree, tree) if change.status == "M"]
        return list(filter(is_as_checked_out, modified))

    def _refuse_filtered(self, tree: str) -> None:
        """Raise if a changed file needs a filter, whose command would run outside the sandbox."""
        if not self.store.filters:
            return
        changed = [each.path for each in self.store.changes(self.tree, tree) if each.status != "D"]
        fields = self._git("check-attr", "-z", "--stdin", "filter", stdin=nul_ended(changed)).split("\0")
        for path, name in zip(fields[::3], fields[2::3], strict=False):
            if name in self.store.filters:
                raise GitbeatError(
                    f"Your clone stores {code(path)} through the filter {code(name)}, which gitbeat does not run. "
                    "Change that file yourself, and leave it out of the plan."
                )

    def _make_safe(self, kept: Sequence[str]) -> None:
        """Remove each nested `.git` that is not ignored, since git obeys its config, which can name programs."""
        lines = "\n".join([*LITTER, *map(_pattern, kept)])
        (self._outside / "excludes").write_text(lines, errors="surrogateescape")
        for dot_git in clear_special_files(self.path):
            folder = f"./{dot_git.parent.relative_to(self.path)}"
            if self._git.attempt("check-ignore", "--quiet", folder, env={"GIT_LITERAL_PATHSPECS": "0"}).code:
                remove(dot_git)

    def write_dot_git(self, objects: Path, refs: Mapping[str, str]) -> None:
        store, dot_git = self.store, self.path / ".git"
        # The folders are emptied, which costs less than making them anew.
        for folder in (dot_git / name for name in _DOT_GIT):
            make_folder(folder)
            folder.chmod(self._folder_mode)
            for path in folder.iterdir():
                if str(path.relative_to(dot_git)) not in _DOT_GIT:
                    remove(path)
        (dot_git / "objects" / "info" / "alternates").write_text(f"{objects}\n")
        (dot_git / "HEAD").write_text(f"{self.commit}\n")
        shutil.copy2(self._index, dot_git / "index")
        settings = {"core.bare": "false", "submodule.active": ".", "remote.origin.url": self._origin.url}
        # Otherwise `git status` reads every file whose owner the sandbox maps, or whose access time was set.
        settings |= {"core.checkStat": "minimal", "core.trustCtime": "false"}
        settings |= {key: value for key, value in store.conversions.items() if key != "core.attributesFile"}
        settings |= {"filter.lfs.process": lfs.FILTER["filter.lfs.process"]} if self._uses_lfs else {}
        if store.remote.object_format != "sha1":
            settings |= {
                "core.repositoryFormatVersion": "1",
                "extensions.objectFormat": store.remote.object_format,
            }
        (dot_git / "config").write_text(
            "".join(map(_config_entry, settings.items())), errors="surrogateescape"
        )
        lines = "".join(f"{target} {ref}\n" for ref, target in refs.items())
        (dot_git / "packed-refs").write_bytes(os.fsencode(lines))
        if (store.path / "shallow").exists():
            shutil.copy(store.path / "shallow", dot_git)


def _config_entry(setting: tuple[str, str]) -> str:
    section, _, key = setting[0].rpartition(".")
    value = re.sub(r'(["\\])', r"\\\1", setting[1]).replace("\n", " ")
    return f'[{section}]\n{key} = "{value}"\n'


def _pattern(path: str) -> str:
    return "/" + re.sub(r"([*?\[\\ ])", r"\\\1", path).replace("\n", "?")


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
