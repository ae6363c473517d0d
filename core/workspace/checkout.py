"""A person's clone. gitbeat reads it, and changes it only by pushing refs into it."""

import shutil
import tempfile
from pathlib import Path
from typing import Self

from gitbeat.core.config import CONFIG_PATH, Config, load_config
from gitbeat.core.errors import UsageError
from gitbeat.core.workspace.git import Git, nul_ended
from gitbeat.core.workspace.repository import Repository


class Checkout(Repository):
    def __init__(self, root: Path, git_dir: Path, object_format: str) -> None:
        super().__init__(Git(root))
        self.root = root
        self.git_dir = git_dir  # the one that all of its worktrees share
        self.object_format = object_format

    @classmethod
    def around(cls, folder: Path) -> Self:
        flags = ("--path-format=absolute", "--show-toplevel", "--git-common-dir", "--show-object-format")
        found = Git(folder).attempt("rev-parse", *flags)
        if found.code:
            raise UsageError(f"Run this inside a git checkout. git says: {found.stderr}")
        root, git_dir, object_format = found.text.split("\n")
        return cls(Path(root), Path(git_dir), object_format)

    def config(self) -> Config:
        path = self.root / CONFIG_PATH
        return load_config(path.read_bytes() if path.exists() else None)

    def setting(self, key: str) -> str:
        return self.git.attempt("config", "--get", key).text

    def default_branches(self) -> list[str]:
        """The remote's copy of the default branch, and the local one unless that is checked out and has a copy."""
        remote = self.git.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").text
        names = [
            remote.removeprefix("refs/remotes/origin/"),
            self.setting("init.defaultBranch"),
            "main",
            "master",
            "trunk",
        ]
        current = self.git("branch", "--show-current")
        for name in filter(None, names):
            if refs := [
                ref for ref in (f"refs/remotes/origin/{name}", f"refs/heads/{name}") if self.resolve(ref)
            ]:
                return refs[:1] if name == current else refs
        return []

    def snapshot(self, head: str, into: Repository) -> str:
        """The tree of the files as they stand, untracked ones too. Only `into`, which holds `head`, is written to."""
        from gitbeat.core.workspace.files import LITTER  # which brings in every language

        with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
            if (index := self.root / self.git("rev-parse", "--git-path", "index")).exists():
                shutil.copy2(index, f"{folder}/index")
            Path(folder, "objects", "info").mkdir(parents=True)
            Path(folder, "objects", "info", "alternates").write_bytes(bytes(self.git_dir / "objects") + b"\n")
            env = {"GIT_INDEX_FILE": f"{folder}/index", "GIT_OBJECT_DIRECTORY": f"{folder}/objects"}
            git = Git(
                self.root,
                env
                | {
                    "GIT_CONFIG_PARAMETERS": "'core.splitIndex=false' 'core.hooksPath=/dev/null' 'core.safecrlf=false'"
                },
            )
            git("add", "--update")
            others = git.records(
                "ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={each}" for each in LITTER)
            )
            files = [path for path in others if not path.endswith("/")]  # which is a repository of its own
            git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_ended(files))
            tree = git("write-tree")
            pack = git.raw(
                "pack-objects", "--revs", "--stdout", "--quiet", stdin=f"{tree}\n^{head}^{{tree}}\n".encode()
            )
        into.git("unpack-objects", "-q", stdin=pack)
        return tree

    def branch(self) -> str:
        if name := self.git("branch", "--show-current"):
            return name
        raise UsageError("HEAD is detached. Switch to the branch to build on, or name it with --base.")
