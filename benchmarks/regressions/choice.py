"""Chooses the regressions of a set, and an ordinary commit to go with each."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

from benchmarks.regressions.commits import MOST_LINES, commits, size
from benchmarks.replay.history import Change

NEIGHBOURS = 30
ALIKE = 6


@dataclass(frozen=True)
class Case:
    change: Change
    fixes: list[dict]  # Each has its commit, its message and its failing tests. An ordinary commit has none.


class Findings:
    """What the search recorded about one repository."""

    def __init__(self, record, skipped=()):
        self.history = commits(Path(record["repository"]), "HEAD", *record["fixes"])
        self._size = cache(lambda at: size(self.history[at]))
        self._places = {change.commit: at for at, change in enumerate(self.history)}
        self._fixes = {}
        for commit, row in record["fixes"].items():
            for found in row.get("regressions", []):
                fix = {"commit": commit, "message": row["message"], "tests": found["tests"]}
                self._fixes.setdefault(found["commit"], []).append(fix)
        self._skipped = {commit for commit in self._places if commit.startswith(tuple(skipped))}
        mending = {fix["commit"] for fixes in self._fixes.values() for fix in fixes}
        self._taken = {*self._fixes, *mending, *self._skipped}

    def regressions(self, random):
        """In a random order. None is the fix of another, and no two share a fix."""
        order = sorted(self._fixes.keys() - self._skipped)
        random.shuffle(order)
        chosen, used = [], set()
        for commit in order:
            involved = {commit, *(fix["commit"] for fix in self._fixes[commit])}
            if used.isdisjoint(involved):
                used |= involved
                chosen.append(Case(self.history[self._places[commit]], self._fixes[commit]))
        return chosen

    def ordinary(self, like, random):
        """A commit of about the same age, size and use of tests, so that none of these tells the two apart."""
        place, near = self._places[like.commit], []
        for at in sorted(range(len(self.history)), key=lambda at: abs(at - place)):
            if self.history[at].commit not in self._taken and 0 < self._size(at) <= MOST_LINES:
                near.append(at)
            if len(near) == NEIGHBOURS:
                break
        if not near:
            raise LookupError(f"{like.repository.name} has too few ordinary commits.")

        def difference(at):
            has_other_tests = bool(self.history[at].test_side) != bool(like.test_side)
            return has_other_tests + abs(math.log(self._size(at) / self._size(place)))

        change = self.history[random.choice(sorted(near, key=difference)[:ALIKE])]
        self._taken.add(change.commit)
        return Case(change, [])


def choose(findings, count, random):
    """Up to `count` regressions, from each repository in turn, shuffled among as many ordinary commits."""
    rounds = zip_longest(*([(each, case) for case in each.regressions(random)] for each in findings))
    chosen = [pair for turn in rounds for pair in turn if pair][:count]
    cases = [case for _, case in chosen] + [each.ordinary(case.change, random) for each, case in chosen]
    random.shuffle(cases)
    return cases
