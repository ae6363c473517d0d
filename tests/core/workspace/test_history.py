"""What a command can read of the repository's history."""

import os
import shutil
import threading

import pytest

from gitbeat.core.config import Commands
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.sandbox import Sandbox
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Remote, Store
from gitbeat.core.workspace.worktree import Worktrees
from tests.support.clone import Clone
from tests.support.shop import gate

EVERYTHING = "git cat-file --batch-all-objects --batch"


def test_setup_finds_neither_a_private_branch_nor_an_earlier_snapshot(walled, clone):
    clone.git("tag", "--annotate", "v1", "--message", "One")
    setup = f"mkdir ignored; {EVERYTHING} > ignored/seen"
    works = "git describe && git log && git diff origin/main && git diff main && git fsck"
    test = f"{works} && ! ls $GITBEAT/local/*/store.git && ! grep -r 'hush[-]hush' . $HOME"
    test = test.replace("$GITBEAT", os.environ["GITBEAT_HOME"])
    clone.commit({".gitbeat/config.yaml": f"commands:\n  setup: {setup}\n  test: >\n    {test}\n"})
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")
    clone.git("switch", "--create", "private")
    clone.commit({"private.txt": "hush-hush, on a branch"})
    clone.git("switch", "--create", "work", "main")
    clone.write({"notes.txt": "hush-hush, untracked", "requirements.txt": ""})
    gate(clone, code=1)
    clone.write({"notes.txt": None})
    assert {each["outcome"] for each in gate(clone)["checks"] if each["check"] == "test"} == {"passed"}


@pytest.fixture
def run(clone, tmp_path):
    """Runs a line at the head of main, with a store that is opened anew."""

    def run(line, url=str(clone.path / ".git"), **options):
        store, sandbox = Store(tmp_path / "store", Remote(url)), Sandbox(os.environ)
        head = store.fetch("refs/")["refs/heads/main"]
        with Worktrees(store, sandbox, **options) as worktrees:
            worktree = worktrees.take()
            worktree.reset(head)
            ran = Shell(worktree, sandbox, Commands(), threading.Event(), head, "").run(line)
        assert ran.ok, ran.output
        return ran.output

    return run


@pytest.mark.parametrize("ref", ["refs/heads/topic", "refs/tags/topic"])
def test_a_remotes_ref_is_read_only_while_it_lasts_and_old_history_is_packed_once(run, clone, tmp_path, ref):
    url = clone.path.as_uri()
    clone.git("switch", "--detach")
    clone.git("update-ref", ref, clone.commit({"topic.txt": "withdrawn"}))
    clone.git("update-ref", "refs/pull/1/head", clone.commit({"pull.txt": "a stranger's"}))
    clone.git("switch", "main")
    seen = run(EVERYTHING, url)
    assert "withdrawn" in seen and "a stranger's" not in seen
    first = min((tmp_path / "store/packs").iterdir())
    clone.git("update-ref", "-d", ref)
    clone.commit({"more.txt": "more"})
    assert "withdrawn" not in run(f"git fsck && git diff origin/main~ && {EVERYTHING}", url)
    assert next(first.glob("*.pack")).stat().st_nlink == 2  # it is still lent


def test_a_local_branch_is_read_only_as_the_bases(run, clone):
    clone.git("switch", "--create", "develop")
    clone.commit({"later.txt": "not pushed"})
    assert "not pushed" in run("git show develop:later.txt", base_branch="refs/heads/develop")
    assert "not pushed" not in run(f"git fsck && {EVERYTHING}")


def test_a_submodule_that_cannot_be_fetched_is_named_and_tried_once(clone, tmp_path, monkeypatch):
    library = Clone(tmp_path / "library", {"words.txt": "hello\n"})
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "library")
    head = clone.commit({})
    for folder in (library.path, clone.path / ".git/modules"):
        shutil.rmtree(folder)
    store, tries = Store(tmp_path / "store", Remote(str(clone.path / ".git"))), []
    fetch = store.fetch_from
    monkeypatch.setattr(store, "fetch_from", lambda *args: tries.append(args) or fetch(*args))
    store.fetch_commits(head=head)
    with Worktrees(store, Sandbox(os.environ)) as worktrees:
        worktree = worktrees.take()
        for tree in (head, store.with_files(head, {"new": b""}), store.with_files(head, {"library": None})):
            worktree.reset(head, tree)
    assert list(worktree.unfetched) == ["library"] and len(tries) == 1
    assert "git submodule update" in worktree.unfetched["library"]


def test_setup_runs_again_once_a_submodule_can_be_fetched(clone, tmp_path):
    library = Clone(tmp_path / "library", {"words.txt": "hello\n"})
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "library")
    head = clone.commit({})
    shutil.rmtree(clone.path / ".git/modules")
    hidden = library.path.rename(tmp_path / "hidden")
    store, sandbox = Store(tmp_path / "store", Remote(str(clone.path / ".git"))), Sandbox(os.environ)
    store.fetch_commits(head=head)

    def installed():
        with Worktrees(store, sandbox) as worktrees:
            commands = Commands(setup="ls library > listed")
            shell = Shell(worktrees.take(), sandbox, commands, threading.Event(), head, "")
            assert prepare(shell, head) is None
            return shell.run("cat listed").output

    assert installed() == ""
    hidden.rename(library.path)
    assert installed() == "words.txt\n"


def test_a_shallow_clones_history_grows_with_it(run, clone, tmp_path):
    clone.commit({"more.txt": "more"})
    clone.git("clone", "--depth=1", clone.path.as_uri(), str(tmp_path / "shallow"))
    url = str(tmp_path / "shallow/.git")
    assert run("git rev-list --count HEAD", url) == "1\n"
    clone.commit({"most.txt": "most"})
    Clone(tmp_path / "shallow", None).git("pull", "--quiet")
    assert run("git rev-list --count HEAD", url) == "2\n"
