"""Finds what became of each test: kept, moved, renamed, or merged into a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from gitbeat.core.languages.cases import Case

# Comparing bodies costs the product of both lists, so each test meets only its likeliest successors.
_COMPARED = 5
_TOKENS = 600
_TABULAR = re.compile(r"(?i)parametrize|parameterized|subTest|\bfor\b|each\b|\[\s*\[|#\[(?:test_)?case")


def successors(
    old: list[Case], new: list[Case], moved: Mapping[str, str], renamed: Callable[[str], str]
) -> list[tuple[Case, Case | None]]:
    """Pair each old test with its successor, if any. `renamed` puts the code's new names into a text."""
    bodies = {case: lexemes(renamed(case.body)) for case in old} | {case: lexemes(case.body) for case in new}
    pairs: list[tuple[Case, Case | None]] = []
    keys: list[Callable[[Case, str], Hashable]] = [
        lambda case, path: (path, case.groups, case.name, bodies[case]),
        lambda case, path: (path, case.groups, case.name),
        lambda case, path: (case.name, bodies[case]),
        lambda case, path: (path, case.name),
        lambda case, path: bodies[case],
        lambda case, path: (path.rpartition(".")[2], case.name),
    ]
    for key in keys:
        waiting = defaultdict(list)
        for case in reversed(new):
            waiting[key(case, case.path)].append(case)
        left = []
        for case in old:
            if same := waiting.get(key(case, moved[case.path])):
                pairs.append((case, same.pop()))
            else:
                left.append(case)
        old, new = left, [case for same in waiting.values() for case in reversed(same)]
    grown = [after for before, after in pairs if after and after.body != before.body]
    hosts = [case for case in [*new, *grown] if _TABULAR.search(case.body)]
    alike = dict(_alike(old, new))
    for at, case in enumerate(old):
        pairs.append((case, alike.get(at) or next((host for host in hosts if holds(host.body, case)), None)))
    return pairs


@lru_cache(maxsize=4096)
def lexemes(body: str) -> tuple[str, ...]:
    # A formatter may change quotes, commas and semicolons.
    return tuple(re.findall(r"\w+|[^\w\s'\"`,;]", body))


def calls(text: str) -> set[str]:
    """Return the names of the functions that it calls, but for those that assert or print."""
    names = re.findall(r"\b(\w+)!?\(", text)
    return {name for name in names if not re.match("(?i)print|log|assert|expect|ok$|to(?:Be|Equal)", name)}


def _alike(old: list[Case], new: list[Case]) -> Iterator[tuple[int, Case]]:
    words = [set(lexemes(case.body)) for case in new]
    scored = []
    for at, case in enumerate(old):
        own = set(lexemes(case.body))
        shared = sorted((-len(own & other) / (len(own | other) or 1), to) for to, other in enumerate(words))
        scored += [(-_likeness(case, new[to]), at, to) for _, to in shared[:_COMPARED]]
    matched, taken = set(), set()
    for score, at, to in sorted(scored):
        if -score >= 0.7 and at not in matched and to not in taken:
            matched.add(at)
            taken.add(to)
            yield at, new[to]


def _likeness(old: Case, new: Case) -> float:
    """Score two tests by their words, since all share punctuation. A like name makes up for a larger edit."""
    before, after = (
        [word for word in lexemes(case.body) if word[0].isalnum()][:_TOKENS] for case in (old, new)
    )
    body = SequenceMatcher(None, before, after, autojunk=False)
    kept = sum(block.size for block in body.get_matching_blocks()) / (len(before) or 1)
    names = SequenceMatcher(None, _bare_name(old), _bare_name(new)).ratio()
    return max(body.ratio(), kept * 0.8) + 0.25 * max(names * 2 - 1, 0)


def _bare_name(case: Case) -> str:
    return re.sub("(?i)^test_?", "", case.name).lower()


def is_another_test(old: Case, new: Case) -> bool:
    """Return whether their names differ in most words, and the new one is no table that took the old in."""
    # A computed title says nothing of what a test is about, and one word may only have grown.
    if "${" in old.name or SequenceMatcher(None, _bare_name(old), _bare_name(new)).ratio() >= 0.8:
        return False
    was, now = (set(re.findall(r"[a-z]+", case.name.lower())) - {"test"} for case in (old, new))
    return 2 * len(was & now) < len(was | now) and not _TABULAR.search(re.sub(r"'.*?'|\".*?\"", "", new.form))


def holds(text: str, old: Case) -> bool:
    """Return whether a table, or several tests, have the old test's values and call most of what it called."""
    said = re.sub(r"\bt\.(?:Error|Fatal)f?\(.*", "", old.body)  # a message is not a value
    literals = re.findall(r"""'[^'\n]*'|"[^"\n]*"|\b\d+\b|\b(?:[Tt]rue|[Ff]alse|None|null)\b""", said)
    values = {token for literal in literals for token in lexemes(literal)}
    called = {name for name in re.findall(r"\b(\w+)\(", said) if not re.match("assert|expect|to[A-Z]", name)}
    there = set(lexemes(text))
    if not values:
        return set(lexemes(said)) <= there
    return values <= there and (not called or len(called & there) > len(called - there))
