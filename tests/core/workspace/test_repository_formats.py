"""Whatever form a clone has, gitbeat gates and commits the tree that git would make."""

import os

import pytest

from tests.support.clone import Clone
from tests.support.downloads import conda_programs
from tests.support.job import Job
from tests.support.project import FILES, package
from tests.support.shop import gate

SPARSE = ("sparse-checkout", "set", "--cone", "--sparse-index", "tests", ".gitbeat")


def gate_and_run(clone, monkeypatch):
    monkeypatch.chdir(clone.path)
    clone.write({"greeting.txt": "hello\n"})
    head = gate(clone, "--test", "test -e left/out.txt")["head"]
    [store] = (clone.path.parent / "home").glob("local/*/store.git")
    gated = clone.git(f"--git-dir={store}", "rev-parse", f"{head}^{{tree}}")
    clone.git("add", "greeting.txt")
    assert gated == clone.git("write-tree")
    clone.git("reset", "--hard")

    job = Job(clone, monkeypatch)
    job.executor("echo hello > greeting.txt")
    job.run(package())

    assert clone.git("rev-parse", "gitbeat/job^{tree}") == gated
    clone.git("fsck", "--strict")
    clone.git(f"--git-dir={store}", "fsck", "--strict")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("GITBEAT_HOME", str(tmp_path / "home"))
    return FILES | {"left/out.txt": "text\n", ".gitbeat/config.yaml": "approval: never\n"}


def test_a_sparse_linked_worktree_of_a_sha256_clone(files, tmp_path, monkeypatch):
    Clone(tmp_path / "clone", files, "--object-format=sha256").git("worktree", "add", "../linked")
    linked = Clone(tmp_path / "linked", {})
    linked.git(*SPARSE)
    assert not (linked.path / "left").exists()
    gate_and_run(linked, monkeypatch)


@pytest.mark.downloads
@pytest.mark.long
@pytest.mark.parametrize("default", ["files", "reftable"])
def test_a_reftable_clone(files, tmp_path, monkeypatch, default):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(conda_programs("git=2.56.0") / "git")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", default)
    gate_and_run(Clone(tmp_path / "clone", files, "--ref-format=reftable"), monkeypatch)
