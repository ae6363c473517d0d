"""Edits that git hides, or that lie in another repository."""

import pytest

from tests.support.clone import Clone
from tests.support.shop import gate


def everything(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_hidden_edit_is_gated_and_named(repo, mark):
    repo.commit({"state.txt": "good\n", "same.txt": "same\n"})
    repo.git("update-index", mark, "state.txt", "same.txt")
    repo.write({"state.txt": "evil\n"})
    before = everything(repo)

    report = gate(repo, "--test", "grep good state.txt", code=1)

    assert "state.txt was included" in report["notes"][-1]
    assert "same.txt" not in str(report["notes"])
    assert everything(repo) == before


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(repo, index):
    repo.commit({"in/a.txt": "a", "out/b.txt": "b"})
    repo.git("sparse-checkout", "set", "--cone", index, "in")
    assert gate(repo)["proof_summary"].startswith("nothing to compare")

    repo.write({"out/b.txt": "edited"})
    assert gate(repo, "--test", "grep edited out/b.txt")["checks"][-1]["outcome"] == "passed"


def test_an_edit_inside_a_submodule_is_named_as_not_checked(repo):
    library = Clone(repo.path / "library", {"a.txt": "a"})
    repo.commit({})
    assert gate(repo)["not_checked"] == []

    library.write({"a.txt": "edited"})
    before = everything(repo)
    report = gate(repo, "--strict", code=1)

    assert report["proof_summary"].startswith("the only edits are inside library")
    assert "submodule library" in report["not_checked"][0]
    assert everything(repo) == before


def test_a_nested_repository_is_named_and_a_linked_worktree_is_not(repo):
    Clone(repo.path / "nested", {"a.txt": "a"})
    repo.git("worktree", "add", "--quiet", "--detach", "linked")
    repo.write({"README.md": "Work"})

    [sentence] = gate(repo)["not_checked"]

    assert "nested" in sentence
