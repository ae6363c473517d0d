"""A bare git repository, and the commits that the stand-in makes in it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

ZERO = "0" * 40

# Text or bytes to write at each path, or None to delete it.
Files = Mapping[str, str | bytes | None]


class GitFailed(Exception):
    pass


def run_git(
    cwd: Path, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, check: bool = True
) -> bytes:
    # Built from nothing: GIT_DIR, or an ignore file found through HOME, would change the result.
    clean = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    clean |= _identity("GitHub", "noreply@example.invalid")
    done = subprocess.run(
        ["git", *args], cwd=cwd, input=stdin, env={**clean, **(env or {})}, capture_output=True, timeout=120
    )
    if check and done.returncode:
        raise GitFailed(f"git {' '.join(args)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def email_of(login: str) -> str:
    return f"{login}@example.invalid"


def _identity(name: str, email: str) -> dict[str, str]:
    return {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", name), ("EMAIL", email))
    }


class Storage:
    def __init__(self, path: Path, default_branch: str) -> None:
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--bare", "--template=", f"--initial-branch={default_branch}")
        with (path / "config").open("a") as config:
            config.write(
                "[core]\nfsync = none\n[receive]\nautoGC = false\n"
                "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
            )

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return run_git(self.path, *args, stdin=stdin, env=env).decode(errors="replace").rstrip("\n")

    def write_tree(self, parent: str | None, files: Files) -> str:
        with TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.git("read-tree", parent or "--empty", env=env)
            staged = self.git("ls-files", "-z", "--stage", env=env).split("\0")
            executable = {entry.partition("\t")[2] for entry in staged if entry.startswith("100755")}
            entries = "".join(self._entry(path, files[path], path in executable) for path in files)
            self.git("update-index", "-z", "--index-info", stdin=entries.encode(), env=env)
            return self.git("write-tree", env=env)

    def _entry(self, path: str, content: str | bytes | None, executable: bool) -> str:
        if content is None:
            return f"0 {ZERO}\t{path}\0"
        data = content.encode() if isinstance(content, str) else content
        blob = self.git("hash-object", "-w", "--stdin", stdin=data)
        return f"{100755 if executable else 100644} {blob}\t{path}\0"

    def write_commit(self, author: str, tree: str, parents: list[str], message: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        env = _identity(author, email_of(author))
        return self.git("commit-tree", tree, *options, stdin=f"{message}\n".encode(), env=env)
