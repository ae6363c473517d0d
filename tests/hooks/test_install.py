import os
import shutil
import subprocess

import pytest

from gitbeat.hooks.layout import NAMES
from tests.hooks.person import planned, ruled, stale


def hook_files(person):
    paths = (path for folder in person.path.glob(".git/*hooks*") for path in (folder, *folder.rglob("*")))
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@pytest.fixture
def off_path(monkeypatch):
    folders = [folder for folder in os.get_exec_path() if not shutil.which("gitbeat", path=folder)]
    return lambda: monkeypatch.setenv("PATH", os.pathsep.join(folders))


def test_earlier_hooks_keep_their_name_arguments_input_and_place(person):
    person.add_remote()
    person.script(".git/hooks/helper", '{ echo "$@"; cat; } >> ../calls')
    person.script(".git/hooks/dispatch", '"$(dirname "$0")/helper" "$(basename "$0")" "$@"')
    for name in ("pre-commit", "pre-push"):
        (person.path / ".git/hooks" / name).symlink_to("dispatch")
    shutil.copy(person.path / ".git/hooks/dispatch", person.path / ".git/hooks/commit-msg")
    before, base = hook_files(person), person.head()
    for _ in range(2):
        assert "Your earlier pre-push still runs" in person.gitbeat("hooks", "install")
    head = person.commit(planned())
    person.git("push")
    assert person.bases() == [base]
    assert (person.path / "../calls").read_text().splitlines() == [
        "pre-commit",
        "commit-msg .git/COMMIT_EDITMSG",
        "pre-push origin ../remote.git",
        f"refs/heads/main {head} refs/heads/main {base}",
    ]
    assert "Removed" in person.gitbeat("hooks", "uninstall")
    assert hook_files(person) == before
    assert "no hooks here" in person.gitbeat("hooks", "uninstall")


@pytest.mark.parametrize("name", ["pre-commit", "commit-msg", "pre-push"])
def test_an_earlier_hook_can_still_refuse(person, name):
    person.add_remote()
    person.script(f".git/hooks/{name}", "echo mine says no; exit 1")
    person.gitbeat("hooks", "install")
    command = (
        ("push", "origin", "main:side") if name == "pre-push" else ("commit", "--allow-empty", "-m", "x")
    )
    assert "mine says no" in person.refused(*command)


@pytest.mark.fast
def test_a_hook_that_replaced_ours_is_never_lost(person):
    person.script(".git/hooks/pre-commit", "echo first")
    person.gitbeat("hooks", "install")
    second = person.script(".git/hooks/pre-commit", "echo second")
    assert "Merge them" in person.gitbeat("hooks", "install", code=1)
    assert "hooks-before-gitbeat/pre-commit" in person.gitbeat("hooks", "uninstall")
    assert "second" in second.read_text()
    assert "first" in (person.path / ".git/hooks-before-gitbeat/pre-commit").read_text()


def test_a_global_hooks_path_is_left_alone(person, tmp_path, monkeypatch):
    shared = person.script("../shared/pre-commit", "true").resolve()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    person.git("config", "--global", "core.hooksPath", str(shared.parent))
    before = hook_files(person)
    output = person.gitbeat("hooks", "install", code=3)
    assert "installed" not in output.lower()
    for name in NAMES:
        assert f'{shared.parent / name}:\n  gitbeat hooks run {name} "$@"' in output
    assert (hook_files(person), list(shared.parent.iterdir())) == (before, [shared])
    assert shared.read_text() == "#!/bin/sh\ntrue\n"


@pytest.mark.parametrize("removed", ["the package", "its Python"])
def test_without_gitbeat_ordinary_commits_pass_and_removal_is_explained(
    person, monkeypatch, off_path, removed
):
    person.add_remote()
    person.script(".git/hooks/pre-commit", "echo mine ran")
    before = hook_files(person)
    launcher = person.script("../gitbeat", "")
    monkeypatch.setattr("gitbeat.hooks.install._launcher", lambda: str(launcher))
    python = person.install_through("", monkeypatch)
    (launcher if removed == "the package" else python).unlink()
    off_path()
    person.slip(ruled())
    person.git("push", "--no-verify")

    person.stage({"README.md": "new\n"})
    code, output = person.attempt("commit", "-m", "Readme")
    assert (code, "mine ran" in output, output.count("no longer installed")) == (0, True, 1)
    person.git("push")
    person.stage(planned())
    assert "--no-verify" in person.refused("commit", "-m", "Plan")

    subprocess.run(output.partition("run: ")[2].partition("\n")[0], shell=True, check=True)
    assert hook_files(person) == before


def test_a_gitbeat_that_moved_is_found_on_path(person, monkeypatch):
    person.install_through("", monkeypatch).unlink()
    base = person.head()
    person.stage(stale())
    assert "missing" in person.refused("commit", "-m", "Plan")
    person.commit(planned())
    assert person.bases() == [base]
