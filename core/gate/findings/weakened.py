"""`test_weakened`, where the source or the plain runs show it: a test lost assertions or rows."""

import re
from collections import Counter
from collections.abc import Iterator

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import calls, lexemes
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.rows import rows_of
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.findings.edits import edits_in
from gitbeat.core.gate.findings.evidence import Evidence, about
from gitbeat.core.languages import is_foreign, language_of, read, rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import MAX_BYTES, Source, upwards
from gitbeat.core.markdown import code

Words = tuple[str, ...]


def weakened(comparison: Comparison) -> Iterator[Evidence]:
    diff = comparison.diff
    hosts = grouped(comparison.tests, lambda test: test.new)
    for test in comparison.tests:
        old, new = test.old, test.new
        if new and len(hosts[new]) > 1:
            continue  # Several tests became one table, which was seen to hold their values.
        cause = ""
        if old and new and test.change:
            cause = _lost_assertions(diff, old, new) or _lost_rows(diff, old, new)
        if cause := cause or _runs_less(comparison, test):
            yield about(diff, test, "test_weakened", cause)
    yield from _data_lost(diff)
    yield from _helpers_in_the_code(diff)


def checks_something(diff: Diff, case: Case) -> bool:
    return bool(case.assertions or case.is_example) or any(_asserts(diff, name) for name in calls(case.body))


def _lost_assertions(diff: Diff, old: Case, new: Case) -> str:
    helpers = calls(new.body) - calls(diff.renamed(old.body))
    was, now = set(diff.assertions_of(old)), set(diff.assertions_of(new))
    lost = [key for key in was - now if key in diff.made_less_often]
    # One is not lost if a helper has gained it, or if a new one or a table holds its words.
    if now or helpers:
        lost = [key for key in lost if key not in diff.made_outside_tests]
    if now - was:
        lost = [key for key in lost if not set(_words(key)) <= set(lexemes(new.body))]
    if lost and not (now or helpers):
        return "emptied of its assertions"
    if len(lost) > len(now - was) and not any(_asserts(diff, name) for name in helpers):
        return "lost assertions"
    return ""


def _lost_rows(diff: Diff, old: Case, new: Case) -> str:
    was, now = rows_of(diff, old), rows_of(diff, new)
    if not (now and was - now):
        return ""
    anywhere = {row for case in diff.new_cases for row in rows_of(diff, case)}
    return "lost rows of its table" if len(was - anywhere) > len(now - was) else ""


def _runs_less(comparison: Comparison, test: Test) -> str:
    was, now = (sum(each.outcome != "skipped" for each in side) for side in (test.before, test.after))
    if not (comparison.by_test and 0 < now < was):
        return ""
    old, new = test.old, test.new
    if old and new and old.groups != new.groups:
        return ""  # A test that leaves a shared class runs less often, and has lost nothing.
    if len(test.after) - now > len(test.before) - was:
        return "skips rows that ran"
    # Where its rows are written out and were edited, `_lost_rows` has seen whether they went to another test.
    rows = [rows_of(comparison.diff, case) for case in (old, new) if case]
    return "" if rows and all(rows) and rows[0] != rows[-1] else "runs fewer rows"


def _data_lost(diff: Diff) -> Iterator[Evidence]:
    """Yield the files of data that lost rows. A test that loops over them has one result all the same."""
    for path in diff.support:
        old, new = diff.before.get(path), diff.after.get(path)
        if old and new and not (language_of(path) or is_foreign(path)) and b"\0" not in old.content:
            # JSON may hold all of its rows on one line. Elsewhere, a word that leaves a line is only an edit.
            entry = rb"\w+" if path.endswith(".json") else rb"\w[^\r\n]*\w|\w"
            was, now = (Counter(re.findall(entry, each.content[:MAX_BYTES])) for each in (old, new))
            if now < was:
                yield Evidence(
                    "test_weakened", "this test data lost entries, and gained none", edits_in(diff, path)[0]
                )


def _helpers_in_the_code(diff: Diff) -> Iterator[Evidence]:
    """Yield the helpers in the code that tests assert with, and whose assertions changed."""
    for path in (path for path in diff.sources if path in diff.before and path in diff.after):
        old, new = diff.before[path], diff.after[path]
        for names in (each for each in old.named if re.match("(?i)_?assert", each[-1]) and each in new.named):
            was, now = (_assertions_in(source, names[-1]) for source in (old, new))
            if was - now and any(map(diff.roles.is_for_tests, diff.store.grep(diff.tree, names[-1:]))):
                start = new.line(new.named[names].node.start_byte)
                edits = edits_in(diff, path)
                place = next((each for each in edits if (each.line or 0) >= start), edits[0])
                cause = f"tests assert with {code(names[-1])}, whose assertions changed"
                yield Evidence("test_weakened", cause, place, only_shown=len(now) >= len(was))


def _assertions_in(source: Source, name: str) -> set[Words]:
    """Return the assertions of the functions of that name."""
    functions = {each.node for each in source.definitions if each.names[-1].rpartition(".")[2] == name}
    every = source.nodes(rules_for(source.path).assertion_query, "assertion") if functions else []
    return {lexemes(source.text(node)) for node in every if not functions.isdisjoint(upwards(node))}


def _words(key: Words) -> list[str]:
    about_asserting = re.compile("(?i)assert|expect|self$|to[A-Z]|(deep|strict)*equal")
    return [word for word in key if word[0].isalnum() and not about_asserting.match(word)]


def _asserts(diff: Diff, name: str) -> bool:
    """Return whether a helper of that name holds assertions."""
    paths = [path for path in diff.store.grep(diff.tree, [name]) if language_of(path)]
    helpers = diff.store.read_many(diff.tree, [path for path in paths if diff.roles.is_for_tests(path)])
    return any(_assertions_in(read(*file), name) for file in helpers.items())
