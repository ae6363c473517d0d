"""Trees and commits that gitbeat has git write."""

import os
from random import Random

import pytest

from gitbeat.core.workspace.git import GitError
from gitbeat.core.workspace.repository import Author
from gitbeat.core.workspace.store import Remote, Store
from tests.support.trees import random_edit


@pytest.fixture(params=["sha1", "sha256"])
def store(tmp_path, request):
    return Store(tmp_path, Remote("none", object_format=request.param))


def test_an_edited_tree_is_that_of_gits_index(store, tmp_path):
    random, tree, env = Random(1), store.git("mktree"), {"GIT_INDEX_FILE": str(tmp_path / "index")}
    for _ in range(40):
        edit = random_edit(random, store)
        removed = ("0", "0" * len(tree))
        records = "".join(f"{' '.join(file or removed)}\t{path}\0" for path, file in edit.items())
        tree = store.edit(tree, edit)
        store.git("update-index", "-z", "--index-info", stdin=os.fsencode(records), env=env)
        assert tree == store.git("write-tree", env=env)
    assert store.git("for-each-ref") == ""
    store.git("fsck", "--strict")


def test_names_and_messages_stay_text(store):
    files = {'"a"\\\nM 100644 inline b': b"done\n", "A/x": b"", "a/x": b"\0"}
    made = store.commit_files(None, "One\ndone\n", files)
    assert store.read_many(made, store.files(made)) == files
    assert store.git("log", "--format=%B", made) == "One\ndone\n"


def test_a_timeless_commit_has_the_id_that_git_gives_it(store):
    tree = store.with_files(store.git("mktree"), {"a/b": b"text"})
    first = store.commit(tree, [], "Première\n", author=Author(" A <b>\nc", "a@example.invalid"))
    assert store.git("log", "--format=%an|%ce|%s", first) == "A bc|a@example.invalid|Première"
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@1 +0000")
    by_git = store.git("commit-tree", tree, "-p", first, stdin=b"no newline", env=dates)
    assert store.commit(tree, [first, first], "no new\0line", timeless=True) == by_git
    store.git("fsck", "--strict")


def test_nothing_is_built_on_what_is_missing_or_of_another_kind(store):
    tree = store.git("mktree")
    for wrong in ("1" * len(tree), store.git("hash-object", "-w", "--stdin"), f"{tree}\nparent {tree}", ""):
        for made_of in ((wrong, []), (tree, [wrong])):
            with pytest.raises(GitError, match="git finds no"):
                store.commit(*made_of, "Text")


@pytest.mark.parametrize(
    "path", ["../a", "a/./b", "a//b", "/a", ".GIT/config", "a/.git", "git~1/a", ".git /a", "", "a\0b"]
)
def test_a_path_that_git_forbids_is_refused(store, path):
    with pytest.raises(GitError, match="cannot hold"):
        store.commit_files(None, "Text", {path: b""})


def test_a_look_at_a_clone_sees_each_move(clone, tmp_path):
    store, main, other = (
        Store(tmp_path / "store", Remote(str(clone.path / ".git"))),
        "refs/heads/main",
        "refs/heads/ma",
    )
    first = store.head(main)
    assert store.heads(main, other) == {main: first}
    clone.git("branch", "ma")
    clone.commit({"new": "text"})
    clone.git("pack-refs", "--all")
    assert store.heads(main, other) == {main: clone.git("rev-parse", "main"), other: first}
    assert store.read(store.head(main), "new") == b"text"
    clone.git("branch", "--delete", "ma")
    clone.git("reset", "--hard", first)
    assert store.heads(main, other) == {main: first}


def test_a_look_takes_no_name_for_a_revision(clone, tmp_path):
    store = Store(tmp_path / "store", Remote(str(clone.path / ".git")))
    absent = f"refs/heads/v1-g{store.head('refs/heads/main')[:7]}"
    assert [store.head(absent), store.head(absent)] == [None, None]


def test_a_tree_that_has_gone_is_not_taken_for_no_change(store):
    old = store.git("mktree")
    new = store.with_files(old, {"a": b"text"})
    store.git("prune")
    with pytest.raises(GitError):
        store.changes(old, new)
