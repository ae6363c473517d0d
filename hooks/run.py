"""Runs one hook. A refusal is a GitbeatError."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.problems import Problem
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.hooks.layout import HOME, PENDING, SCRIPTS
from gitbeat.hooks.staged import Staged
from gitbeat.hooks.verdict import problems_in


def run(name: str, args: Sequence[str]) -> None:
    checkout = Checkout.around(Path.cwd())
    first = args[0] if args else None
    if name == "pre-push":
        _pre_push(checkout, first)
    elif name == "commit-msg":
        _commit_msg(checkout, first)
    else:
        _pre_commit(checkout)


def _pre_commit(checkout: Checkout) -> None:
    staged = Staged.read(checkout)
    if problems := problems_in(checkout, staged.tree, staged.changed, next(iter(staged.parents), None)):
        advice = "gitbeat judged what is staged. Fix this, `git add` the result, and commit again."
        raise GitbeatError(_refusal(problems, advice))
    if (checkout.git_dir / HOME).is_dir() and (lines := _trailers(staged)):
        (staged.own_dir / PENDING).write_bytes(lines)


def _commit_msg(checkout: Checkout, file: str | None) -> None:
    if not file or not Path(file).is_file():
        raise UsageError('commit-msg needs the message\'s file. Type: gitbeat hooks run commit-msg "$1"')
    lines = _trailers(Staged.read(checkout))
    if lines and subprocess.run(["sh", SCRIPTS / "trailer.sh", Path(file).resolve()], input=lines).returncode:
        raise GitbeatError(f"gitbeat could not add to {file}. Make it writable, or commit with --no-verify.")


def _pre_push(checkout: Checkout, remote: str | None) -> None:
    refusals = [
        _refusal(problems, f"gitbeat judged {update.name}. Fix this there, commit, and push again.")
        for update in updates(checkout, remote)
        if (problems := problems_in(checkout, update.tip, update.changed, update.before))
    ]
    if refusals:
        raise GitbeatError("\n".join(refusals))


def _trailers(staged: Staged) -> bytes:
    return os.fsencode("".join(f"{line}\n" for line in staged.trailers()))


def _refusal(problems: Sequence[Problem], advice: str) -> str:
    # A plan or a rule's output may hold escape sequences, which a terminal would obey.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", "\n".join([*map(str, problems), advice]))


@dataclass(frozen=True)
class Update:
    """This is what a push would give the remote for one ref."""

    name: str
    tip: str
    before: str | None
    changed: set[str]  # The commits that the remote lacks change these paths.


def updates(checkout: Checkout, remote: str | None) -> Iterator[Update]:
    remote = remote or os.environ.get("PRE_COMMIT_REMOTE_NAME")
    for name, new, old in _refs():
        # A deletion, or a tag of something else, names no commit.
        if tip := checkout.resolve(f"{new}^{{commit}}"):
            before = checkout.resolve(f"{old}^{{commit}}") if old else None
            known = [*filter(None, [before]), f"--remotes={remote or '*'}"]
            commits = checkout.git.raw("rev-list", tip, "--not", *known, "--")
            options = ("--stdin", "--root", "-r", "-c", "-z", "--name-only", "--no-commit-id")
            paths = os.fsdecode(checkout.git.raw("diff-tree", *options, stdin=commits)).split("\0")
            yield Update(name, tip, before, set(filter(None, paths)))


def _refs() -> Iterator[tuple[str, str, str | None]]:
    if name := os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or os.environ.get("PRE_COMMIT_TO_REF"):
        # pre-commit and prek keep git's input to themselves, and tell of one ref.
        yield name, os.environ.get("PRE_COMMIT_TO_REF", name), os.environ.get("PRE_COMMIT_FROM_REF")
        return
    usage = "pre-push reads git's `LOCAL_REF SHA REMOTE_REF SHA` lines. By hand, run: gitbeat check"
    if sys.stdin.isatty():
        raise UsageError(usage)
    for line in filter(None, os.fsdecode(sys.stdin.buffer.read()).split("\n")):
        fields = line.rsplit(" ", 3)
        if len(fields) != 4:
            raise UsageError(usage)
        yield fields[0], fields[1], fields[3]
