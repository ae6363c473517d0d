"""Ranks the files of tests by how likely they are to notice a change. It needs no run, only a few searches."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from posixpath import basename, dirname

from gitbeat.core.gate.crosswise.rewrite import definitions
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.languages import TEST_AFFIX, is_code, is_collected, is_test, rules_for
from gitbeat.core.languages.source import Source

MAX_WORDS = 30  # that are searched for, at each remove
NAMESAKE, SAME_FOLDER, AT_ONE_REMOVE = 2.0, 0.3, 0.4  # A word that only one file of tests holds counts 1.


def nearest_tests(change: Split) -> list[str]:
    """Return the files that have something to do with the change, the nearest first. Changed ones are left out."""
    store, tree = change.store, change.tree
    files = store.files(tree)
    tests = {path for path in files if is_test(path) and is_collected(path)} | {*change.roles.seen.collected}
    tests = tests.intersection(files) - change.suites
    changed = [*change.code, *change.support]
    scores = dict.fromkeys(tests, 0.0)

    def follow(paths: Iterable[str], names: Iterable[str], weight: float) -> list[str]:
        """Score the tests that are named after these files or use these names, and return the code that does."""
        paths, users = list(paths), []
        for test in tests:
            scores[test] += weight * NAMESAKE * any(_topic(test) == _topic(path) for path in paths)
            scores[test] += weight * SAME_FOLDER * any(dirname(test) == dirname(path) for path in paths)
        words = list(dict.fromkeys([*names, *map(_module, paths)]))[:MAX_WORDS]
        holders = store.read_many(tree, store.grep(tree, words)) if words else {}
        for word in words:
            # A pattern that starts with the word itself is found many times faster than one that starts with \b.
            literal = re.escape(word.encode())
            pattern = re.compile(rb"%s(?<!\w%s)\b" % (literal, literal))
            holding = [path for path, content in holders.items() if pattern.search(content)]
            among_tests = tests.intersection(holding)
            for test in among_tests:
                scores[test] += weight / len(among_tests) ** 0.5
            users += [path for path in holding if is_code(path) and path not in paths]
        return list(dict.fromkeys(users))

    users = follow(changed, changed_names(change), 1)
    follow(users[:MAX_WORDS], (), AT_ONE_REMOVE)
    return sorted((path for path in tests if scores[path]), key=lambda path: (-scores[path], path))


def is_namesake(test: str, change: Split) -> bool:
    return any(_topic(test) == _topic(path) for path in change.code)


def changed_names(change: Split) -> list[str]:
    """Return the names of the definitions that hold an edit, the innermost first."""
    names: list[str] = []
    for path in (path for path in change.sources if path in change.after):
        source = change.after[path]
        for lines in (lines for _, lines in edits_of(change.old_version(path), source)):
            around = [each for each in definitions(source) if _overlaps(source, each.node.byte_range, lines)]
            names += [each.names[-1].rpartition(".")[2] for each in reversed(around)]
    # A constructor is used by the name of its class.
    return [name for name in dict.fromkeys(names) if not re.fullmatch(r"__\w+__|constructor|.?", name)]


def edits_of(old: Source | None, new: Source) -> Iterator[tuple[list[str], range]]:
    """Yield the lines that each edit took away, and the numbers of those that it put in their place."""
    was, now = (each.content.decode(errors="replace").split("\n") if each else [] for each in (old, new))
    for tag, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes():
        if tag != "equal":
            yield was[a:b], range(c + 1, d + 1)


def _overlaps(source: Source, span: tuple[int, int], lines: range) -> bool:
    return source.line(span[0]) < lines.stop and lines.start <= source.line(span[1]) + (not lines)


def _module(path: str) -> str:
    stem = basename(path).partition(".")[0]
    is_named_by_its_folder = stem in ("__init__", "index", "mod", "") or rules_for(path).only_for_tests
    return basename(dirname(path)) or stem if is_named_by_its_folder else stem


def _topic(path: str) -> str:
    stem = TEST_AFFIX.sub("", re.sub(r"\.(?:test|spec)\b", "", basename(path)).partition(".")[0]).strip("_")
    return (basename(dirname(path)) if stem in ("", "init", "index", "mod") else stem).lower()
