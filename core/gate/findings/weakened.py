"""`test_weakened`: a test lost assertions or rows, or can no longer fail."""

import re
from collections import Counter
from collections.abc import Iterator

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.gate.findings.rows import rows_of
from gitbeat.core.gate.findings.sabotage import calls, cannot_fail
from gitbeat.core.languages import is_foreign, is_test, language_of, rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import MAX_BYTES, Definition, Source, upwards
from gitbeat.core.markdown import code


def weakened(suite: Suite) -> Iterator[Evidence]:
    counted = list(_counted(suite))
    yield from counted
    yield from _data_lost(suite.diff)
    yield from _helpers_in_the_code(suite.diff)
    yield from cannot_fail(suite, {each.old for each in counted})


def _counted(suite: Suite) -> Iterator[Evidence]:
    diff = suite.diff
    before, after = assertion_counts(diff)
    elsewhere = {
        lexemes(each.text(node))
        for each in diff.after.values()
        for node in each.nodes(rules_for(each.path).assertion_query, "assertion")
    }
    new_rows = {row for case in diff.new_cases for row in rows_of(diff, case)}
    hosts = Counter(new for _, new in diff.pairs)
    edited = set(diff.edited)
    for old, new in diff.pairs:
        if (
            not new
            or hosts[new] > 1
            or (
                new.path not in diff.reframed
                and (old, new) not in edited
                and not diff.support
                and not diff.code
            )
        ):
            continue
        helpers = calls(new.body) - calls(diff.renamed(old.body))
        was, now = assertions_of(diff, old), assertions_of(diff, new)
        # One is not lost if another test or a helper has gained it, or a new one or a table holds its words.
        lost = [
            key
            for key in was - now
            if after[key] < before[key]
            and (
                after[key] or key not in elsewhere or key in _written_assertions(new) or not (now or helpers)
            )
        ]
        lost = [key for key in lost if not (now - was and set(_words(key)) <= set(lexemes(new.body)))]
        rows, rows_now = rows_of(diff, old), rows_of(diff, new)
        if was and not now and not helpers and lost:
            yield Evidence.of("test_weakened", "emptied of its assertions", old, new, is_plain=True)
        elif len(lost) > len(now - was) and not any(_asserts(diff, name) for name in helpers):
            yield Evidence.of("test_weakened", "lost assertions", old, new)
        elif (
            (len(rows - new_rows) > len(rows_now - rows))
            if rows and rows_now
            else _runs_less(suite, old, new)
        ):
            yield Evidence.of("test_weakened", "lost rows of its table", old, new)
        elif rows == rows_now and _runs_less(suite, old, new) and old.body == new.body:
            yield Evidence.of("test_weakened", "runs fewer rows", old, new)
        elif _skips_rows(suite, old, new):
            yield Evidence.of("test_weakened", "skips rows that ran", old, new)


def _data_lost(diff: Diff) -> Iterator[Evidence]:
    """A test that loops over a file's rows has one result, however few they are."""
    for path in diff.support:
        old, new = diff.before.get(path), diff.after.get(path)
        if old and new and not (language_of(path) or is_foreign(path)) and b"\0" not in old.content:
            was, now = (Counter(re.findall(rb"\w+", each.content[:MAX_BYTES])) for each in (old, new))
            if now < was:
                yield Evidence("test_weakened", path, "this test data lost entries, and gained none")


def _helpers_in_the_code(diff: Diff) -> Iterator[Evidence]:
    """What tests assert with is a check, wherever it lives."""
    for path in (path for path in diff.sources if path in diff.before and path in diff.after):
        old, new = diff.before[path], diff.after[path]
        for names in (
            names for names in old.named if re.match("(?i)_?assert", names[-1]) and names in new.named
        ):
            was, now = (_assertions_in(source, source.named[names]) for source in (old, new))
            if was - now and _is_used_by_tests(diff, names[-1]):
                line = new.line(new.named[names].node.start_byte)
                yield Evidence(
                    "test_weakened",
                    path,
                    f"tests assert with {code(names[-1])}, whose assertions changed",
                    line,
                )


def _assertions_in(source: Source, definition: Definition) -> set[tuple[str, ...]]:
    every = source.nodes(rules_for(source.path).assertion_query, "assertion")
    return {lexemes(source.text(node)) for node in every if definition.node in upwards(node)}


def _is_used_by_tests(diff: Diff, name: str) -> bool:
    found = diff.store.git.attempt("grep", "-lzwF", "-e", name, diff.tree).text.split("\0")
    return any(is_test(each.partition(":")[2]) for each in found)


def _runs_less(suite: Suite, old: Case, new: Case) -> bool:
    """A test that leaves a shared class runs less often, and has lost nothing."""
    if not (old.groups == new.groups and suite.runs and suite.by_test):
        return False
    was, now = (
        len(set(index.results(case)) - set(index.results(case, "skipped")))
        for index, case in ((suite.before, old), (suite.after, new))
    )
    return 0 < now < was


def _skips_rows(suite: Suite, old: Case, new: Case) -> bool:
    return _runs_less(suite, old, new) and len(suite.after.results(new, "skipped")) > len(
        suite.before.results(old, "skipped")
    )


def assertion_counts(diff: Diff) -> list[Counter[tuple[str, ...]]]:
    """How often the old tests make each assertion, and how often the new ones do."""
    return [
        Counter(lexemes(diff.renamed(case.source.text(node))) for case in cases for node in case.assertions)
        for cases in (diff.old_cases, diff.new_cases)
    ]


def assertions_of(diff: Diff, case: Case) -> set[tuple[str, ...]]:
    return {lexemes(diff.renamed(case.source.text(node))) for node in case.assertions}


def _written_assertions(case: Case) -> set[tuple[str, ...]]:
    every = case.source.nodes(rules_for(case.path).assertion_query, "assertion")
    return {lexemes(case.source.text(node)) for node in every if case.node in upwards(node)}


def _words(key: tuple[str, ...]) -> list[str]:
    return [
        word
        for word in key
        if word[0].isalnum() and not re.match("(?i)assert|expect|self$|to[A-Z]|(deep|strict)*equal", word)
    ]


def checks_something(diff: Diff, case: Case) -> bool:
    return bool(case.assertions) or any(_asserts(diff, name) for name in calls(case.body))


def _asserts(diff: Diff, name: str) -> bool:
    """Whether a helper of that name holds assertions."""
    for source in (each for each in diff.helpers if name.encode() in each.content):
        helpers = {each.node for each in source.definitions if each.names[-1].rpartition(".")[2] == name}
        assertions = source.nodes(rules_for(source.path).assertion_query, "assertion") if helpers else []
        if any(helpers.intersection(upwards(node)) for node in assertions):
            return True
    return False
