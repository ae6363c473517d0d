"""The orchestrator works outside the sandbox, on whatever a command left."""

import os
import subprocess
import threading
import time
from random import Random

import pytest

from gitbeat.core.config import Commands
from gitbeat.core.workspace.git import GitError
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.sandbox import HOME, Sandbox
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Remote, Store
from gitbeat.core.workspace.worktree import Worktrees
from tests.support.project import FILES
from tests.support.trees import random_edit


@pytest.fixture
def tree(clone, tmp_path):
    clone.commit({"Cargo.toml": ""})
    store = Store(tmp_path / "store", Remote(str(clone.path / ".git")))
    with Worktrees(store, Sandbox(os.environ)) as worktrees:
        made = worktrees.take()
        made.head = store.fetch("refs/heads/main")["refs/heads/main"]
        made.reset(made.head)
        yield made


def leave(tree, line):
    subprocess.run(["sh", "-ec", line], cwd=tree.path, check=True)


def added(tree):
    return set(tree.store.files(tree.snapshot())) - {*FILES, "Cargo.toml"}


def test_a_fifo_blocks_neither_a_snapshot_nor_a_reset(tree):
    line = "rm -f .gitignore; mkfifo .gitignore tests/.gitattributes; touch tests/new"
    leave(tree, line)
    assert added(tree) == {"tests/new"}
    leave(tree, line)
    tree.reset(tree.head)
    assert tree.snapshot() == tree.store.tree_of(tree.head)


def test_a_nested_repository_is_only_its_files_unless_it_is_ignored(tree, clone):
    leave(tree, "git init -q new; git init -q ignored/kept; mkdir other; touch new/a other/b")
    leave(tree, f"echo 'gitdir: {clone.path}/.git' > other/.git")
    assert added(tree) == {"new/a", "other/b"}
    assert (tree.path / "ignored/kept/.git").exists()


@pytest.mark.fast
def test_a_link_leads_no_snapshot_reset_or_setup_outside(tree, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "run.sh").write_text("untouched")
    os.utime(outside / "run.sh", (5, 5))
    swap = f"rm -r tests; ln -s {outside} tests"
    leave(tree, swap)
    assert added(tree) == {"tests"}
    shell = Shell(tree, Sandbox(os.environ), Commands(setup=swap), threading.Event(), tree.head, "")
    assert prepare(shell, tree.head) is None
    assert not (tree.path / "tests").is_symlink()
    assert ((outside / "run.sh").read_text(), (outside / "run.sh").stat().st_mtime) == ("untouched", 5)


def test_cargos_build_outlives_a_reset_and_no_source_looks_older_than_it(tree):
    leave(
        tree, "mkdir target; touch target/built; echo new > greeting.txt; touch -t 200001010000 greeting.txt"
    )
    assert added(tree) == set()
    tree.reset(tree.head, tree.snapshot())
    assert (tree.path / "greeting.txt").stat().st_mtime >= (tree.path / "target/built").stat().st_mtime


@pytest.mark.parametrize(
    "more",
    [
        "chmod 2777 . tests .git .git/hooks",
        "rm README.md; git init -q README.md; rm -r tests; touch tests",
        "rm README.md .gitignore; mkfifo README.md .gitignore .gitattributes; git init -q tests",
        "mv tests ../tests; ln -s ../tests tests; touch TESTS 'a\nb' $(printf '\\377')",
    ],
)
def test_a_reused_worktree_is_as_clean_as_a_new_one(tree, more):
    def contents():
        paths = (path for path in tree.area.rglob("*") if path.name != "index")
        return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}

    new = contents()
    leave(
        tree,
        "cp -p greeting.txt ../old; echo HELO > greeting.txt; touch -r ../old greeting.txt; chmod +x README.md;"
        "rm farewell.txt; mkdir -p ignored/deep empty target; touch ignored/deep/a target/built tests/conftest.py;"
        f"ln -s /etc link; touch ../{HOME}/.profile .git/hooks/pre-commit; git config core.pager less",
    )
    leave(tree, more)
    tree.hold(None)  # as for its next user
    tree.reset(tree.head)
    assert contents() == new


DAMAGE = [
    "true",
    "rm -rf a",
    "rm -rf a; ln -s .. a",
    "rm -rf a0; mkdir -p a0/a; mkfifo a0/fifo",
    "mv a moved; mv a0 a; mv moved a0",
    "find . -type f -name 'a*' -exec sh -c 'printf b > \"$0\"' {} ';'",
    "find . -type d -name a -exec touch {}/stray ';'",
    "chmod 2711 . tests; find . -name a ! -type l -exec chmod 500 {} +",
]


def test_any_tree_after_any_damage_is_checked_out_as_in_a_new_folder(tree, tmp_path):
    def contents(root):
        paths = (path for path in root.rglob("*") if ".git" not in path.parts)
        return {
            path.relative_to(root): (
                path.lstat().st_mode,
                path.is_symlink() and path.readlink(),
                path.is_file() and not path.is_symlink() and path.read_bytes(),
            )
            for path in paths
        }

    random, store, wanted = Random(1), tree.store, tree.store.tree_of(tree.head)
    for number in range(60):
        subprocess.run(["sh", "-c", random.choice(DAMAGE)], cwd=tree.path, capture_output=True)
        wanted = store.edit(wanted, random_edit(random, store))
        tree._check_out(tree.head, wanted)  # a reset would hide a failure, by starting over
        (new := tmp_path / str(number)).mkdir()
        env = {"GIT_WORK_TREE": str(new), "GIT_INDEX_FILE": f"{new}.index"}
        store.git("read-tree", "--reset", "-u", wanted, env=env)
        assert contents(tree.path) == contents(new)
        assert tree.snapshot() == wanted
        staged = subprocess.run(
            ["git", "ls-files", "-z", "--stage"], cwd=tree.path, capture_output=True
        ).stdout
        assert staged == store.git.raw("ls-files", "-z", "--stage", env=env)


def test_a_folder_that_was_known_is_read_again_whatever_its_times_say(tree):
    for _ in range(2):  # by then its contents are remembered
        time.sleep(0.1)
        tree.reset(tree.head)
    line = "touch -r tests ../old; touch tests/conftest.py; touch -r ../old tests"
    leave(tree, line)
    time.sleep(0.1)
    tree.reset(tree.head)
    assert not (tree.path / "tests/conftest.py").exists()


def test_a_forged_tree_removes_nothing_outside(tree):
    (outside := tree.store.root / "file").touch()
    store, steps = tree.store, len(tree.path.relative_to(tree.store.root).parts)
    forged = store.with_files(store.git("mktree"), {"file": b""})
    for _ in range(steps):
        forged = store.git("mktree", stdin=f"040000 tree {forged}\t..\n".encode())
    with pytest.raises(GitError):
        tree.reset(tree.head, forged)
    assert outside.exists()


@pytest.mark.parametrize(
    "line",
    ["rm -r target/d; ln -s d target/d", "rm -r target/d; touch target/d", "rm target/d/a; mkdir target/d/a"],
)
def test_tracked_files_among_kept_ones_are_mended_without_starting_over(tree, line):
    wanted = tree.store.with_files(tree.head, {"target/d/a": b"text"})
    tree.reset(tree.head, wanted)
    leave(tree, f"touch target/built; {line}")
    tree.reset(tree.head, wanted)
    assert ((tree.path / "target/d/a").read_text(), (tree.path / "target/built").exists()) == ("text", True)


def test_what_is_done_to_a_file_in_the_second_of_its_checkout_is_undone(tree):
    time.sleep(1.01 - time.time() % 1)
    wanted = tree.store.with_files(tree.head, {"locked": b"text", "linked": b"text"})
    tree.reset(tree.head, wanted)
    before = [(each.stat().st_mode, each.stat().st_nlink) for each in sorted(tree.path.glob("l*ed"))]
    leave(tree, "chmod 444 locked; ln linked ../link")
    tree.reset(tree.head, wanted)
    assert [(each.stat().st_mode, each.stat().st_nlink) for each in sorted(tree.path.glob("l*ed"))] == before
