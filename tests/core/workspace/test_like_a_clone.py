"""What passes in a person's clone passes in the gate, and what is committed is what their git would store."""

import subprocess

import pytest

from tests.support.clone import Clone
from tests.support.programs import need
from tests.support.project import EXECUTOR, PLANNER, package, plans, writes

GREET = "echo hello > greeting.txt"
LFS = {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"}
NEW_BINARY = package(file="new.bin", create_intent=["new.bin"])


def greets(job, test, line=GREET, code=0, **more):
    job.configure(commands={"test": test})
    job.executor(line)
    said = job.run(package(**more), code=code)
    assert code or job.clone.events(type="base_checked")[0]["result"]["outcome"] == "passed"
    return said


def test_the_sandbox_shows_an_ordinary_place_and_no_odd_variable(walled, job, monkeypatch, tmp_path):
    monkeypatch.setenv("GITBEAT_HOME", str(tmp_path / ".hidden"))
    job.configure(commands={"test": 'test "$PWD $CI ${NO_COLOR-none}" = "/gitbeat/repo true none"'})
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:{GREET}")
    job.run(package())
    assert job.clone.events(type="base_checked")[0]["result"]["outcome"] == "passed"


def test_with_no_sandbox_the_worktree_lies_under_no_dot_folder(job, monkeypatch, tmp_path):
    monkeypatch.setenv("GITBEAT_HOME", str(tmp_path / ".hidden"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    greets(job, "pwd -P | grep -v '/[.]'")
    assert job.landed() == ["greeting.txt"]


def test_checks_see_tags_and_branches(job):
    job.clone.git("tag", "--annotate", "v1.0", "--message", "One")
    greets(job, "git describe | grep ^v1.0- && git merge-base main HEAD")
    assert job.landed() == ["greeting.txt"]


@pytest.fixture
def library(job, tmp_path):
    made = Clone(tmp_path / "library", {"words.txt": "hello\n"})
    job.clone.git("-c", "protocol.file.allow=always", "submodule", "add", str(made.path), "vendor/library")
    return made


def test_a_submodule_is_checked_out_and_stays_as_it_was(job, library):
    greets(job, "grep hello vendor/library/words.txt", "cp vendor/library/words.txt greeting.txt")
    assert job.landed() == ["greeting.txt"]


def test_a_submodule_that_cannot_be_fetched_is_left_empty(job, library):
    subprocess.run(["rm", "-rf", library.path, job.clone.path / ".git/modules"], check=True)
    (job.clone.path / "vendor/library/.git").unlink()
    greets(job, "rmdir vendor/library")
    assert job.landed() == ["greeting.txt"]


def test_lfs_content_is_checked_out_and_a_new_file_is_a_pointer(walled, job, monkeypatch):
    need("git-lfs")
    job.clone.git("lfs", "install", "--local")
    job.configure(LFS | {"old.bin": "old content\n"}, commands={"test": "grep 'old content' old.bin"})
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo hello > new.bin")
    job.run(NEW_BINARY)
    assert job.clone.git("show", "gitbeat/job:new.bin").startswith("version https://git-lfs")
    job.clone.git("checkout", "gitbeat/job")
    assert (job.clone.path / "new.bin").read_text() == "hello\n"


def test_new_lfs_content_is_uploaded_to_github(github, models):
    need("git-lfs")
    github.repo.commit("maintainer", "main", LFS, "Use LFS")
    models.script(PLANNER, plans(NEW_BINARY))
    models.script(EXECUTOR, *writes("new.bin"))
    assert github.wake(github.issue("/beat run")).phase == "done"
    [(oid, content)] = github.repo.lfs.items()
    assert content == b"hello\n"
    assert oid in github.repo.git("show", f"{github.state().branch.head}:new.bin")


def test_a_missing_git_lfs_stops_before_the_executor(job, monkeypatch, tmp_path):
    job.clone.commit(LFS)
    (tmp_path / "bin").mkdir()
    for name in ("git", "sh"):
        (tmp_path / "bin" / name).symlink_to(need(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "git-lfs is not installed" in greets(job, "true", code=1)
    assert (tmp_path / "attempts").read_text() == ""


def test_a_file_that_is_older_than_its_attribute_is_not_the_executors_change(job):
    job.clone.commit({"run.bat": b"one\r\ntwo\r\n"})
    job.configure(commands={"test": "true"})
    job.clone.write({".gitattributes": "*.bat text eol=crlf\n"})
    job.clone.git("add", ".gitattributes")
    job.clone.git("commit", "--message", "Convert")
    job.executor(f"{GREET}; touch run.bat")
    job.run(package())
    assert job.landed() == ["greeting.txt"]


def test_line_ends_are_stored_as_the_clone_would_store_them(job):
    job.clone.git("config", "core.autocrlf", "input")
    job.configure()
    job.executor(rf"{GREET}; printf 'bye\r\n' > farewell.txt")
    job.run(package(owned_files=["*.txt"]))
    assert job.clone.git("cat-file", "-s", "gitbeat/job:farewell.txt") == "4"


def test_a_file_that_the_plan_names_lands_though_git_ignores_it(job):
    line = "mkdir ignored; echo hello | tee ignored/named > ignored/other"
    greets(job, "true", line, file="ignored/named", create_intent=["ignored/named"])
    assert job.landed() == ["ignored/named"]


def test_a_partial_clone_works(job, tmp_path, monkeypatch):
    job.clone.commit({"greeting.txt": "an older blob\n"})
    job.configure({"greeting.txt": "helo\n"}, commands={"test": "true"})
    job.clone.git("config", "uploadpack.allowFilter", "true")
    job.clone.git("clone", "--filter=blob:none", job.clone.path.as_uri(), str(tmp_path / "partial"))
    job.clone = Clone(tmp_path / "partial", None)
    assert "?" in job.clone.git("rev-list", "--objects", "--missing=print", "HEAD")
    monkeypatch.chdir(job.clone.path)
    job.executor(GREET)
    job.run(package())
    assert job.landed() == ["greeting.txt"]


def test_a_checkout_of_another_user_works_where_safe_directory_allows_it(job, tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    config.write_text(f"[safe]\ndirectory = {job.clone.path}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv(
        "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"
    )  # Git's own switch spares the test from being root.
    job.executor("echo hello > greeting.txt")
    job.run(package())
    assert job.landed() == ["greeting.txt"]

    config.write_text("")
    assert "safe.directory" in job.clone.gitbeat("gate", code=2)
