"""Which commit a change is compared with."""

import pytest

from tests.support.clone import Clone
from tests.support.shop import gate


def publish(repo, remote, branch, commit="HEAD"):
    repo.git("config", f"remote.{remote}.url", str(repo.path))
    repo.git("config", f"remote.{remote}.fetch", f"+refs/heads/*:refs/remotes/{remote}/*")
    repo.git("update-ref", f"refs/remotes/{remote}/{branch}", commit)


def work(repo, text="Work"):
    return repo.commit({"README.md": text})


def test_in_a_fork_that_is_behind_the_base_is_upstream(repo):
    publish(repo, "origin", "main")
    repo.git("switch", "--quiet", "--create", "topic")
    upstream = work(repo, "Theirs")
    publish(repo, "upstream", "main")

    repo.write({"README.md": "Uncommitted"})
    assert gate(repo)["base"] == upstream
    work(repo)
    assert gate(repo)["base_name"] == "upstream/main"


def test_a_branch_that_holds_the_head_is_passed_over(repo):
    publish(repo, "upstream", "main")
    work(repo)
    publish(repo, "origin", "main")

    assert gate(repo)["base_name"] == "upstream/main"
    repo.write({"stray.txt": ""})
    assert gate(repo)["base_name"] == "upstream/main"


def test_a_stacked_branch_is_compared_with_the_one_that_it_tracks(repo):
    publish(repo, "origin", "main")
    repo.git("switch", "--quiet", "--create", "lower")
    work(repo, "Lower")
    repo.git("switch", "--quiet", "--create", "upper", "--track", "lower")
    work(repo)

    assert gate(repo)["base_name"] == "lower"
    repo.git("switch", "--quiet", "--detach")
    assert gate(repo)["base_name"] == "origin/main"
    assert gate(repo, "upper")["base_name"] == "lower"


@pytest.mark.parametrize("pushed_as", ["topic", "renamed"])
def test_its_own_pushed_copy_is_no_base(repo, tmp_path, pushed_as):
    repo.git("init", "--quiet", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    repo.git("switch", "--quiet", "--create", "topic")
    work(repo, "Pushed")
    repo.git("push", "--quiet", "--set-upstream", "origin", f"topic:{pushed_as}")
    work(repo)

    assert gate(repo)["base_name"] == "main"


@pytest.mark.parametrize(("name", "remote"), [("trunk", ""), ("develop", "origin"), ("stable", "origin")])
def test_the_default_branch_is_found_without_a_remotes_head(repo, name, remote):
    repo.git("branch", "--move", name)
    if remote:
        publish(repo, remote, name)
    repo.git("switch", "--quiet", "--create", "topic")
    work(repo)

    assert gate(repo)["base_name"] == f"{remote}/{name}".lstrip("/")


def test_a_remotes_head_names_the_default_in_a_linked_worktree(repo, tmp_path, monkeypatch):
    publish(repo, "origin", "main", "HEAD~")
    publish(repo, "origin", "next")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/next")
    repo.git("worktree", "add", "--quiet", "--detach", tmp_path / "linked")
    linked = Clone(tmp_path / "linked", None)
    linked.write({"README.md": "Work"})
    monkeypatch.chdir(linked.path)

    assert gate(linked)["base_name"] == "origin/next"


@pytest.mark.parametrize("typed", ["HEAD~..HEAD", "HEAD~...main", "HEAD~.."])
def test_a_range_names_both_ends(repo, typed):
    base, head = work(repo, "One"), work(repo, "Two")
    repo.write({"README.md": "Uncommitted"})

    report = gate(repo, typed)

    assert (report["base"], report["head"], report["base_name"]) == (base, head, "HEAD~")


def test_ends_that_cannot_be_compared_are_told_the_fix(repo):
    repo.git("switch", "--quiet", "--orphan", "pages")
    work(repo)

    assert "--base BRANCH" in gate(repo, "main..pages", code=2)["error"]
    assert "Leave out --base" in gate(repo, "main..pages", "--base", "main", code=2)["error"]
    assert "`^main` is no commit" in gate(repo, "^main", code=2)["error"]


def test_a_commit_is_not_compared_with_itself(repo):
    report = gate(repo)

    assert (report["proof"], report["checks"]) == ("unknown", [])
    assert report["proof_summary"].startswith("nothing to compare")
    assert "`gitbeat gate --base HEAD~`" in report["proof_summary"]
    assert "✓" not in repo.gitbeat("gate", "--strict", code=1)
