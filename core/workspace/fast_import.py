"""Has `git fast-import` edit a tree. That costs only the edit, where an index would cost the whole tree."""

import os
import re
from collections.abc import Mapping

from gitbeat.core.workspace.git import Git, GitError, configured

# Older versions of fast-import take any path. Some of these are `.git` on Windows.
_FORBIDDEN = re.compile(r"(?i)(^|/)(\.{0,2}(/|\Z)|(\.git|git~1)[ .]*([/\\:]|\Z))|\0")
# The objects end up loose, so the pack that holds them on the way need not reach the disk.
_SETTINGS = configured(
    {"fastimport.unpackLimit": "1000000", "core.fsync": "none", "core.ignoreCase": "false"}
)
_BRANCH = b"refs/gitbeat-unused"  # It is reset before the stream ends, so it is never written.

# A file is its mode with its content, or with the id of its object. None removes a path, even a folder.
Edits = Mapping[str, tuple[str, bytes | str] | None]


def edited_tree(git: Git, tree: str, edits: Edits) -> str:
    """Return the id of `tree` with the edits made. Whatever is in a new file's way is removed."""
    root = b'M 040000 %b ""\n' % tree.encode()
    answer = _import(git, "gitbeat <> 1 +0000", "", root + _commands(edits) + b'ls ""\n\n')
    return answer.split()[2]


def edited_commit(
    git: Git, parent: str | None, committer: str, message: str, edits: Edits, ref: str | None
) -> str:
    """Return the id of a new commit on `parent`, and move `ref` to it. The `committer` includes the time."""
    start = f"from {parent}\n" if parent else ""
    move = f"reset {ref}\nfrom :1\n\n" if ref else ""
    return _import(
        git, committer, message, start.encode() + _commands(edits) + f"\nget-mark :1\n{move}".encode()
    )


def _import(git: Git, committer: str, message: str, body: bytes) -> str:
    header = b"commit %b\nmark :1\ncommitter %b\n" % (_BRANCH, committer.encode())
    stream = header + _data(message.replace("\0", "").encode()) + body + b"reset %b\n\ndone\n" % _BRANCH
    return git("fast-import", "--quiet", "--force", "--done", stdin=stream, env=_SETTINGS)


def _commands(edits: Edits) -> bytes:
    commands = [b"D %b\n" % _quoted(path) for path, file in edits.items() if not file]
    for path, file in edits.items():
        if not file:
            continue
        if _FORBIDDEN.search(path):
            raise GitError(f"git cannot hold a file named {path!r}.")
        mode, source = file
        if isinstance(source, bytes):
            commands.append(b"M %b inline %b\n%b" % (mode.encode(), _quoted(path), _data(source)))
        else:
            commands.append(b"M %b %b %b\n" % (mode.encode(), source.encode(), _quoted(path)))
    return b"".join(commands)


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    escaped = re.sub(rb'["\\\n]', lambda found: b"\\%03o" % ord(found[0]), os.fsencode(path))
    return b'"%b"' % escaped
