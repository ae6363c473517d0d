"""Beside real hook managers, following the printed advice to the letter."""

import os
import re
from pathlib import Path

import pytest
import yaml

from tests.hooks.managers import fetch
from tests.hooks.person import planned, stale
from tests.support.downloads import succeed

pytestmark = pytest.mark.long

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
THEIRS = "touch ../theirs-ran"
PRE_COMMIT = f"""\
repos:
  - repo: local
    hooks:
      - {{id: theirs, name: theirs, entry: {THEIRS}, language: system, pass_filenames: false}}
"""
CONFIGS = {
    "husky": (".husky/pre-commit", f"{THEIRS}\n"),
    "lefthook": ("lefthook.yml", f"pre-commit:\n  commands:\n    theirs:\n      run: {THEIRS}\n"),
    "pre-commit": (".pre-commit-config.yaml", PRE_COMMIT),
    "prek": (".pre-commit-config.yaml", PRE_COMMIT),
}


@pytest.fixture
def set_up(person, tmp_path, monkeypatch):
    def set_up(name):
        program = fetch(name)
        monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
        for variable in ("PRE_COMMIT_HOME", "PREK_HOME", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(variable, str(tmp_path / variable))
        monkeypatch.delenv("CI", raising=False)
        person.slip(dict([CONFIGS[name]]))
        succeed(name, *([] if name == "husky" else ["install"]))

    return set_up


def follow(person, name, output):
    advice, lines = output.split("\n\n", 1)
    file, theirs = CONFIGS[name]
    if name == "husky":
        added = re.findall(r"(?m)^(\S+):\n  (.*\n)", lines)
        person.slip({path: (theirs if path == file else "") + line for path, line in added})
        return
    if name == "lefthook":
        config = yaml.safe_load(lines)
        config["pre-commit"]["commands"] |= yaml.safe_load(theirs)["pre-commit"]["commands"]
        person.slip({file: yaml.safe_dump(config)})
    else:
        person.slip({file: theirs + lines})
    succeed(*advice.partition("then run: ")[2].split())


@pytest.mark.parametrize("name", CONFIGS)
def test_the_printed_lines_give_every_hook(person, set_up, name):
    set_up(name)
    output = person.gitbeat("hooks", "install", code=3)
    assert output.startswith(f"{name} owns the hooks")
    assert "installed" not in output.lower()
    assert not list(person.path.glob(".git/*gitbeat*"))
    follow(person, name, output)
    person.add_remote()

    base = person.head()
    person.stage(stale())
    assert "is missing" in person.refused("commit", "-m", "Plan")
    person.commit(planned())
    assert person.bases() == [base]
    assert (person.path / "../theirs-ran").exists()
    person.stage(planned("amended"))
    person.git("commit", "--amend", "-m", "Amended")
    assert person.bases() == [base]
    person.git("push")

    person.git("switch", "-c", "side")
    person.slip(stale())
    assert "is stale" in person.refused("push", "origin", "side")
    person.git("switch", "main")
    assert "is stale" in person.refused("merge", "--no-ff", "--no-edit", "side")


@pytest.mark.parametrize("name", ["pre-commit", "prek"])
def test_a_manager_that_comes_later_runs_ours_until_it_is_uninstalled(hooked, set_up, name):
    set_up(name)
    hooked.stage(stale())
    assert "is missing" in hooked.refused("commit", "-m", "Plan")
    hooked.gitbeat("hooks", "uninstall")
    (hooked.path / "../theirs-ran").unlink(missing_ok=True)
    hooked.git("commit", "-m", "Plan")
    assert (hooked.path / "../theirs-ran").exists()


@pytest.mark.parametrize("name", ["pre-commit", "prek"])
def test_the_manifest_is_valid_and_matches_the_printed_lines(person, set_up, name):
    set_up(name)
    succeed(name, "validate-manifest", MANIFEST)
    [printed] = yaml.safe_load(person.gitbeat("hooks", "install", code=3).split("\n\n", 1)[1])
    guards = [each for each in yaml.safe_load(MANIFEST.read_text()) if each["id"] != "gitbeat-gate"]
    for local, published in zip(printed["hooks"], guards, strict=True):
        assert (local | {"language": "python"}).items() <= published.items()
