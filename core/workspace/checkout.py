"""A person's clone. gitbeat reads it, and changes it only by pushing refs into it."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from gitbeat.core.errors import UsageError
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository

if TYPE_CHECKING:
    from gitbeat.core.config import Config


class Checkout(Repository):
    def __init__(self, root: Path, git_dir: Path, object_format: str) -> None:
        super().__init__(Git(root))
        self.root = root
        self.git_dir = git_dir  # All of its worktrees share this one.
        self.object_format = object_format

    @classmethod
    def around(cls, folder: Path) -> Self:
        flags = ("--path-format=absolute", "--show-toplevel", "--git-common-dir", "--show-object-format")
        found = Git(folder).attempt("rev-parse", *flags)
        if found.code:
            raise UsageError(f"Run this inside a git checkout. git says: {found.stderr}")
        root, git_dir, object_format = found.text.split("\n")
        return cls(Path(root), Path(git_dir), object_format)

    def config(self) -> "Config":
        # An agent's hook does not wait for pydantic to load when nothing has changed.
        from gitbeat.core.config import CONFIG_PATH, load_config

        path = self.root / CONFIG_PATH
        return load_config(path.read_bytes() if path.exists() else None)

    def setting(self, key: str) -> str:
        return self.git.attempt("config", "--get", key).text

    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository") == "true"

    def branch(self) -> str:
        if name := self.git("branch", "--show-current"):
            return name
        raise UsageError("HEAD is detached. Switch to the branch to build on, or name it with --base.")
