"""Which commits look like fixes, which commits they blame, and how large a commit is."""

import re
import subprocess
from collections import Counter

from benchmarks.replay.history import SOURCE, Change
from benchmarks.stage import environment

MOST_LINES = 400
FIX = re.compile(r"\b(fix|bug|crash|correct|handle|avoid|prevent|don't|do not|close[sd]?\b|issue)", re.I)
UNDOING = re.compile(r"\b(regress|revert|restor|broke|introduced|again\b|no longer)", re.I)
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.M)


def read(repository, *args):
    """Git's output as it is. Old sources are not always UTF-8, so this tolerates other bytes."""
    env = environment(repository.parent)
    done = subprocess.run(["git", *args], cwd=repository, env=env, check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def commits(repository, *revisions):
    """Newest first, those with exactly one parent. One call of git reads them, since histories here are long."""
    options = (
        "--min-parents=1",
        "--max-parents=1",
        "--name-status",
        "--no-renames",
        "--format=%x00%x00%H %P%n%B",
    )
    found = []
    for entry in read(repository, "log", "-z", *options, *revisions, "--").split("\0\0"):
        head, *fields = entry.strip("\0").split("\0")
        if head:
            ids, _, message = head.partition("\n")
            statuses = dict(zip(fields[1::2], map(str.strip, fields[::2]), strict=True))
            found.append(Change(repository, *ids.split(), message.strip(), statuses))
    return found


def runnable(change):
    """Its test files. Where none is named like one, any source file in a folder of tests may be one."""
    kept = [path for path in change.test_side if change.statuses[path] != "D"]
    return change.tests or [path for path in kept if SOURCE.search(path)]


def size(change):
    """How many lines of the product it adds and removes."""
    if not change.product:
        return 0
    ends = change.parent, change.commit
    table = read(change.repository, "diff", "--numstat", "--no-renames", *ends, "--", *change.product)
    return sum(int(count) for row in table.splitlines() for count in row.split("\t")[:2] if count != "-")


def is_reviewable(change):
    return 0 < size(change) <= MOST_LINES


def fixes(history):
    """The likeliest to lead to a regression come first: those that name one, then those that undo something."""

    def rank(change):
        notes = [
            path for path, status in change.statuses.items() if status != "D" and path not in change.product
        ]
        diff = read(change.repository, "diff", "--unified=0", change.parent, change.commit, "--", *notes)
        if "regress" in change.message.lower() or re.search(r"(?im)^\+(?!\+\+).*regress", diff):
            return 0
        return 1 if UNDOING.search(change.message) else 2

    both = [change for change in history if change.product and runnable(change)]
    return sorted(
        (each for each in both if FIX.search(each.message) or UNDOING.search(each.message)), key=rank
    )


def blamed(fix):
    """The commits that last touched the lines which it changes, from the one with the most lines."""
    counts = Counter()
    for path in fix.product:
        if fix.statuses[path] != "M" or not read(fix.repository, "show", f"{fix.parent}:{path}"):
            continue
        diff = read(fix.repository, "diff", "--unified=0", fix.parent, fix.commit, "--", path)
        # An insertion changes no old line, so the lines on both sides of it are blamed.
        spans = [f"-L{max(int(start), 1)},+{int(count or 1) or 2}" for start, count in HUNK.findall(diff)]
        if spans:
            lines = read(fix.repository, "blame", "--porcelain", "-w", "-M", *spans, fix.parent, "--", path)
            counts.update(re.findall(r"^([0-9a-f]{40,64}) \d+ \d+", lines, re.M))
    return [commit for commit, _ in counts.most_common()]
