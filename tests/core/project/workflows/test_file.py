import pytest

from gitbeat.core.project.workflows.file import read_workflows
from gitbeat.core.project.workflows.filters import escaped, is_selected


def workflow(text):
    (found,) = read_workflows({".github/workflows/ci.yml": text.encode()})
    return found


@pytest.mark.parametrize(
    ("patterns", "taken", "left"),
    [
        ("*", "main", "gitbeat/issue-1"),
        ("**", "main gitbeat/issue-1", ""),
        ("feature/*", "feature/a", "feature/a/b feature"),
        ("feature/**", "feature/a feature/a/b", "features/a"),
        ("mains?", "main mains", "mainx"),
        ("v[0-9]+.x", "v1.x v12.x", "v.x v1ax va.x"),
        ("[CB]at", "Cat Bat", "Hat"),
        ("** !beat/** beat/keep", "main beat/keep", "beat/other"),
        ("!main", "", "main other"),
        (escaped("c++[1]?"), "c++[1]?", "cc1"),
        ("[z-a] [", "[", "z"),
        ("*a" * 40 + "b", "", "a" * 60),
    ],
)
def test_patterns_are_read_as_github_reads_them(patterns, taken, left):
    names = [*taken.split(), *left.split()]
    assert [name for name in names if is_selected(name, patterns.split())] == taken.split()


@pytest.mark.parametrize(
    ("on", "for_push", "for_pull"),
    [
        ("push", True, False),
        ("[push, pull_request]", True, True),
        ("{push: {branches: ['**']}}", True, False),
        ("{push: {branches: ['*']}, pull_request: {branches: ['*']}}", False, True),
        ("{push: {branches-ignore: ['beat/**']}, pull_request: {branches-ignore: main}}", False, False),
        ("{push: {branches-ignore: [main], tags: [v1]}}", True, False),
        ("{push: {tags-ignore: [v1]}, pull_request: {types: [closed]}}", False, False),
        ("{schedule: []}", False, False),
    ],
)
def test_a_push_and_a_pull_request_start_what_their_filters_take(on, for_push, for_pull):
    found = workflow(f"on: {on}")
    assert (found.starts_for_push("beat/issue-1"), found.starts_for_pull("main")) == (for_push, for_pull)


def test_only_files_that_github_would_run_are_workflows():
    files = {
        "ci.yml": b"on: push",
        ".github/workflows/old/ci.yml": b"on: push",
        ".github/workflows/a.yml": b"[",
    }
    assert read_workflows(files) == []
