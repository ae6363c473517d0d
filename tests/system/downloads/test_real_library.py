"""From an issue to a pull request on a real library, judged by that library's own suite.

inflection 0.3.0 pluralized "human" as "humen" and "potato" as "potatos". 0.3.1 fixed both, and added a
regression test for each. The repository here is 0.3.1 with that fix taken out again.

The models' replies are scripted, from the difference between the two releases, and GitHub is a stand-in.
The server, git, the gate and the suite are real.
"""

import difflib
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gitbeat.bot.demo.models.script import use
from tests.support.downloads import source_release, succeed
from tests.support.github import Installed, notices, status, until
from tests.support.openapi import check_traffic
from tests.support.project import EXECUTOR, PLANNER, plans, report

pytestmark = pytest.mark.downloads

BUGGY = ("inflection", "0.3.0", "c6ab173181fd3bbee53187b7535f395ed802ef69d9f3bb5f8c2a5cdfb3e92d08")
FIXED = ("inflection", "0.3.1", "18ea7fb7a7d152853386523def08736aa8c32636b047ade55f7578c4edeb16ca")
MODULE = "inflection.py"
BRANCH = "gitbeat/issue-1"
POTATO = "test_inflection.py::test_pluralize_singular[potato-potatoes]"
HUMAN = "test_inflection.py::test_pluralize_singular[human-humans]"

PYTEST = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q"]
CONFIG = {
    "commands": {"test": shlex.join(PYTEST), "test_one": f"{shlex.join(PYTEST)} {{id}}"},
    "approval": "never",
}
PACKAGE = {
    "id": "WP01",
    "title": "Pluralize human and potato",
    "owned_files": [MODULE],
    "estimated_diff": 5,
    "prompt": {
        "objective": "pluralize gives the English plurals of human and potato.",
        "acceptance": [
            {"id": "AC-01", "statement": "potato becomes potatoes.", "verify": POTATO},
            {"id": "AC-02", "statement": "human becomes humans.", "verify": HUMAN},
        ],
    },
}


def attempts(buggy, fixed):
    """The edits of a wrong attempt, and those that turn it into the real fix.

    The fix widens one rule and adds another after the rule for "man". The wrong attempt adds it before,
    as if the first rule won. In this library the last one does.
    """
    old, new = buggy.splitlines(keepends=True), fixed.splitlines(keepends=True)
    widened, added = [
        each for each in difflib.SequenceMatcher(a=old, b=new).get_opcodes() if each[0] != "equal"
    ]
    assert (widened[0], added[0]) == ("replace", "insert")
    widen = use("edit", path=MODULE, old=old[widened[1]], new=new[widened[3]])
    man, human = old[added[1] - 1], new[added[3]]
    return (
        [widen, use("edit", path=MODULE, old=man, new=human + man)],
        [use("edit", path=MODULE, old=human + man, new=man + human)],
    )


def suite_of(repo, branch, folder):
    succeed("git", "clone", "--quiet", "--branch", branch, repo.path, folder)
    return subprocess.run(PYTEST, cwd=folder, capture_output=True, text=True, timeout=600)


def test_a_released_bug_is_fixed_once_the_librarys_own_test_has_refused_a_wrong_fix(hub, models, tmp_path):
    release = source_release(*FIXED)
    fixed = release[MODULE].decode()
    buggy = source_release(*BUGGY)[MODULE].decode().replace(BUGGY[1], FIXED[1])
    files = release | {
        MODULE: buggy,
        ".gitignore": "__pycache__/\n",
        ".gitbeat/config.yaml": yaml.safe_dump(CONFIG),
    }
    github = Installed(hub, tmp_path, files)
    base = github.repo.head("refs/heads/main")

    before = suite_of(github.repo, "main", tmp_path / "before")
    assert before.returncode == 1, before.stdout
    assert f"FAILED {POTATO}" in before.stdout
    assert f"FAILED {HUMAN}" in before.stdout

    wrong, right = attempts(buggy, fixed)
    models.script(
        PLANNER,
        use("read", path=MODULE),
        use("search", pattern="potato|human"),
        plans(PACKAGE, title="Fix two plurals"),
    )
    models.script(EXECUTOR, *wrong, report("Both plurals are right now, and every test passes."))
    models.script(
        EXECUTOR, *right, use("run", command=shlex.join(PYTEST)), report("The new rule now takes precedence.")
    )
    # The sandbox shows the toolchains that are on PATH.
    with github.serve(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"):
        issue = github.issue('pluralize gives "humen" and "potatos".', title="Two wrong plurals")
        issue.comment("maintainer", "/beat run")
        until(lambda: {"pull_opened", "escalated"} & set(notices(issue)))
        assert "escalated" not in notices(issue), status(issue)
        state = github.at_rest("done")

    # The planner's tools showed it the library.
    read, found = [result for turn in models.calls_to(PLANNER)[-1].turns for result in turn.results]
    assert "def pluralize" in read
    assert "test_inflection.py" in found

    # The regression test refused the first attempt, whatever its report said, and the second was told why.
    refused, accepted = [event.verdict for event in github.events() if event.type == "gated"]
    assert (refused.failure.check, refused.failure.criterion) == ("acceptance", "AC-02")
    assert "humen" in refused.failure.output
    [refusal] = [line for line in status(issue).splitlines() if "attempt 1" in line and "failed" in line]
    assert "AC-02" in refusal
    assert HUMAN in refusal
    retry = models.calls_to(EXECUTOR)[len(wrong) + 1]
    assert HUMAN in retry.text
    assert "AssertionError" in retry.text

    # Only the gated tree landed, and the pull request gives the evidence for it.
    [pull] = github.repo.pulls
    head = github.repo.head(f"refs/heads/{BRANCH}")
    assert (pull.head, pull.base) == (BRANCH, "main")
    assert github.repo.head("refs/heads/main") == base
    assert github.repo.git("rev-list", f"main..{BRANCH}").split() == [head]
    assert github.repo.git("diff", "--name-only", "main", BRANCH).split() == [MODULE]
    assert accepted.passed
    assert github.repo.git("rev-parse", f"{head}^{{tree}}").strip() == accepted.tree
    assert ("test", "passed") in [(result.check, result.outcome) for result in state.branch.released.checks]
    assert f"Closes #{issue.number}" in pull.body
    assert head[:7] in pull.body
    for criterion in PACKAGE["prompt"]["acceptance"]:
        [evidence] = [line for line in pull.body.splitlines() if f"**{criterion['id']}**" in line]
        assert "[x]" in evidence
        [proof] = [line for line in pull.body.splitlines() if line.startswith(f"- {criterion['id']}: ")]
        assert criterion["verify"] in proof
    assert "every test passes" not in pull.body

    after = suite_of(github.repo, BRANCH, tmp_path / "after")
    assert after.returncode == 0, after.stdout
    assert "450 passed" in after.stdout
    assert (tmp_path / "after" / MODULE).read_bytes() == release[MODULE]
    check_traffic(hub)
