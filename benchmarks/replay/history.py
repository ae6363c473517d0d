"""Reads a repository's commits, and tells their code from their tests."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.stage import git

# Not the gate's own rules, so that a blind spot of the gate is not also the benchmark's.
TEST_FILE = re.compile(r"(^|/)(tests?(_[^/]*)?\.py|[^/]*_test\.(py|go)|[^/]*\.(test|spec)\.[cm]?[jt]sx?)$")
TEST_FOLDER = re.compile(r"(^|/)(tests?/|__tests__/|testdata/|conftest\.py$)")
SOURCE = re.compile(r"\.(py|go|[cm]?[jt]sx?)$")
AROUND = re.compile(r"^(docs?/|examples?/|bench\w*/|scripts/|setup\.py|\.)|\.(config|bench)\.")


@dataclass(frozen=True)
class Change:
    repository: Path
    commit: str
    parent: str
    message: str
    statuses: dict[str, str]  # A, M, D or T by path. A rename is a D and an A.

    @property
    def subject(self):
        return self.message.partition("\n")[0] or self.commit

    @property
    def test_side(self):
        """Return its tests, with their fixtures and helpers."""
        return [path for path in self.statuses if TEST_FILE.search(path) or TEST_FOLDER.search(path)]

    @property
    def tests(self):
        return [path for path, status in self.statuses.items() if status != "D" and TEST_FILE.search(path)]

    @property
    def code(self):
        tests = set(self.test_side)
        return [path for path in self.statuses if path not in tests and SOURCE.search(path)]

    @property
    def product(self):
        """Return its code, less examples, benchmarks and the settings of tools."""
        return [path for path in self.code if not AROUND.search(path)]


def changes(repository, revisions="HEAD", first_parent=False):
    """Yield the commits that have exactly one parent, or else the main line with its merges, newest first."""
    which = "--first-parent" if first_parent else "--max-parents=1"
    listing = git(repository, "rev-list", "--parents", "--min-parents=1", which, revisions, "--")
    for commit, parent, *_ in map(str.split, listing.splitlines()):
        fields = git(repository, "diff", "--name-status", "--no-renames", "-z", parent, commit).split("\0")
        message = git(repository, "show", "--no-patch", "--format=%B", commit)
        yield Change(repository, commit, parent, message, dict(zip(fields[1::2], fields[::2], strict=False)))
