"""A detached checkout of the store, for an executor or the gate to work in."""

import json
import os
import re
import shutil
from pathlib import Path

from gitbeat.core.languages import LANGUAGES, patterns
from gitbeat.core.workspace.debris import clear_special_files, remove
from gitbeat.core.workspace.git import Git, GitError
from gitbeat.core.workspace.store import Store

__all__ = ["LITTER", "Worktree", "remove"]

# What running tests leaves behind is never part of a change, even where .gitignore forgets it.
LITTER = [*patterns("litter").split(), ".DS_Store"]


class Worktree:
    """Its `.git` is a throwaway that borrows the store's objects, so `git diff` works for whoever is inside.

    The orchestrator never reads it, and keeps its own index outside. Nothing that an executor commits,
    stages or configures there has any effect: only the files count.
    """

    def __init__(self, store: Store, folder: Path) -> None:
        self.store = store
        self.path = folder / "tree"
        self._folder = folder
        self._index = folder / "index"
        self._setup = folder / "setup.json"
        self._git = Git(
            self.path, {**store.git.env, "GIT_WORK_TREE": str(self.path), "GIT_INDEX_FILE": str(self._index)}
        )

    @property
    def git_files(self) -> list[Path]:
        """What git reads when it is run inside."""
        return [self.path / ".git", self.store.path / "objects"]

    def spare(self) -> "Worktree":
        """Another beside it, which takes no room until it is used."""
        return Worktree(self.store, self._folder.with_name(f"{self._folder.name}-spare"))

    def reset(self, commit: str, tree: str | None = None) -> None:
        """Hold exactly `tree` (by default the commit's), and what `commands.setup` installed."""
        try:
            self._check_out(commit, tree or commit)
        except (GitError, OSError):
            # Whoever was inside, or a kill, can leave anything. Starting over always works.
            remove(self._folder)
            self._check_out(commit, tree or commit)

    def snapshot(self) -> str:
        """The id of the tree that the files now make."""
        self._make_safe()
        self._git(*self._excluding(), "add", "--all")
        return self._git("write-tree")

    @property
    def set_up_for(self) -> str | None:
        return json.loads(self._setup.read_text())["fingerprint"] if self._setup.exists() else None

    def keep_untracked(self, fingerprint: str | None) -> None:
        """Mark what is untracked now as installed, so that it outlives a reset and joins no snapshot."""
        clear_special_files(self.path)
        paths = self._git.records("ls-files", "-z", "--others", "--directory")
        self._setup.write_text(json.dumps({"fingerprint": fingerprint, "paths": paths}))
        self._make_safe()
        # A link in place of a tracked folder would lead whoever opens a tracked path out of the worktree.
        if gone := self._git.raw("diff-files", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules"):
            self._git("checkout-index", "--force", "-z", "--stdin", stdin=gone)

    def _excluding(self) -> list[str]:
        excludes = self._folder / "excludes"
        excludes.write_text("\n".join([*LITTER, *self._installed()]), errors="surrogateescape")
        return ["-c", f"core.excludesFile={excludes}"]

    def _make_safe(self) -> None:
        """git obeys a nested repository's configuration, which can name programs. It enters no ignored folder."""
        for dot_git in clear_special_files(self.path):
            folder = f"./{dot_git.parent.relative_to(self.path)}"
            asked = [*self._excluding(), "check-ignore", "--quiet", folder]
            if self._git.attempt(*asked, env={"GIT_LITERAL_PATHSPECS": "0"}).code:
                remove(dot_git)

    def _expose_backdated(self) -> None:
        """A kept build tells a changed source by its time alone, so no source may look older than it is."""
        for name in self._git.records("ls-files", "-z"):
            file = self.path / name
            if os.path.lexists(file):
                status = file.lstat()
                if status.st_mtime < status.st_ctime - 1:
                    os.utime(file, follow_symlinks=False)

    def _installed(self) -> list[str]:
        paths = json.loads(self._setup.read_text())["paths"] if self._setup.exists() else []
        for language in LANGUAGES:
            if os.path.lexists(self.path / language.manifests.split()[0]):
                paths += language.builds.split()
        # Bytecode is told from its source by time and size alone, so kept bytecode could hide a change.
        return ["/" + re.sub(r"([*?\[\\ ])", r"\\\1", path) for path in paths if "__pycache__" not in path]

    def _check_out(self, commit: str, tree: str) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self._make_safe()
        self._git("read-tree", "--reset", "-u", tree)
        if self._installed():
            self._expose_backdated()
        self._git("clean", "-ffdxq", *(f"--exclude={pattern}" for pattern in self._installed()))
        dot_git = self.path / ".git"
        remove(dot_git)
        (dot_git / "refs").mkdir(parents=True)
        (dot_git / "objects" / "info").mkdir(parents=True)
        (dot_git / "objects" / "info" / "alternates").write_text(f"{self.store.path / 'objects'}\n")
        (dot_git / "HEAD").write_text(f"{commit}\n")
        shutil.copy2(self._index, dot_git / "index")
        if self.store.remote.object_format != "sha1":
            extension = f"[extensions]\nobjectFormat = {self.store.remote.object_format}\n"
            (dot_git / "config").write_text("[core]\nrepositoryFormatVersion = 1\n" + extension)
        if (self.store.path / "shallow").exists():
            shutil.copy(self.store.path / "shallow", dot_git)
