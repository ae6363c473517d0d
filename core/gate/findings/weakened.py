"""`test_weakened`: a test lost assertions or rows, or can no longer fail. The last is found by breaking things."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from posixpath import splitext
from typing import TYPE_CHECKING

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.matching import tokens
from gitbeat.core.gate.crosswise.rewrite import definitions, stub
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages import is_code, read, rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import span_of, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

Pair = tuple[Case, Case]
MAX_SOURCES = 500  # read to find the functions that tests call
SAMPLED = 3  # tests of each file in which only what surrounds them changed


def weakened(suite: Suite) -> Iterator[Evidence]:
    diff = suite.diff
    counted = list(_counted(suite))
    yield from counted
    if not (suite.runs and (diff.edited or diff.reframed) and suite.by_test):
        return
    told = {each.old for each in counted}

    def runnable(pairs: Sequence[Pair]) -> list[Pair]:
        both = (
            p for p in pairs if suite.before.results(p[0], "passed") and suite.after.results(p[1], "passed")
        )
        return [(old, new) for old, new in both if old.assertions and old not in told]

    for choose in (_displaced, _last):
        for old, new in _survivors(
            suite, runnable([pair for pair in diff.edited if choose(*pair)]), _failing(diff, choose)
        ):
            told.add(old)
            yield Evidence.of("test_weakened", "passes even when one of its assertions fails", old, new)
    kept = runnable([(old, new) for old, new in diff.pairs if new and new.path in diff.reframed])
    sample = [
        pair for path in diff.reframed for pair in [each for each in kept if each[1].path == path][-SAMPLED:]
    ]
    pairs = list(dict.fromkeys(runnable(diff.edited) + sample))
    for old, new in _survivors(suite, pairs, _gutted(diff)):
        yield Evidence.of("test_weakened", "passes even when the code that it calls does nothing", old, new)


def _counted(suite: Suite) -> Iterator[Evidence]:
    diff = suite.diff
    before, after = (
        Counter(key for case in cases for key in _assertions(diff, case))
        for cases in (diff.old_cases, diff.new_cases)
    )
    elsewhere = {
        tokens(each.text(node))
        for each in diff.after.values()
        for node in each.nodes(rules_for(each.path).assertion_query, "assertion")
    }
    new_rows = {row for case in diff.new_cases for row in _rows(diff, case)}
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
        helpers = _calls(new.body) - _calls(diff.renamed(old.body))
        was, now = _assertions(diff, old), _assertions(diff, new)
        # One that another test or a helper has gained is not lost, and nor is one whose values another now holds.
        lost = [
            key
            for key in was - now
            if after[key] < before[key]
            and (after[key] or key not in elsewhere or key in _dead(new) or not (now or helpers))
        ]
        lost = [
            key
            for key in lost
            if not (now - was) or not set(_words(key)) <= {w for each in now - was for w in _words(each)}
        ]
        rows, rows_now = _rows(diff, old), _rows(diff, new)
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


def _assertions(diff: Diff, case: Case) -> set[tuple[str, ...]]:
    return {tokens(diff.renamed(case.source.text(node))) for node in case.assertions}


def _dead(case: Case) -> set[tuple[str, ...]]:
    every = case.source.nodes(rules_for(case.path).assertion_query, "assertion")
    return {tokens(case.source.text(node)) for node in every if case.node in upwards(node)}


def _rows(diff: Diff, case: Case) -> set[tuple[str, ...]]:
    span, rows = case.source.span(case.node), case.source.nodes(rules_for(case.path).row_query, "row")
    return {
        tokens(diff.renamed(case.source.text(row)))
        for row in rows
        if span.start <= row.start_byte < span.stop and not row.is_extra
    }


def _words(key: tuple[str, ...]) -> list[str]:
    return [word for word in key if word[0].isalnum() and not re.match("(?i)assert|expect|self$", word)]


def _calls(text: str) -> set[str]:
    names = re.findall(r"\b(\w+)!?\(", text)
    return {name for name in names if not re.match("(?i)print|log|assert|expect|ok$|to(?:Be|Equal)", name)}


def checks_something(diff: Diff, case: Case) -> bool:
    return bool(case.assertions) or any(_asserts(diff, name) for name in _calls(case.body))


def _asserts(diff: Diff, name: str) -> bool:
    """Whether a helper of that name holds assertions."""
    for source in (each for each in diff.helpers if name.encode() in each.content):
        helpers = {each.node for each in source.definitions if each.names[-1].rpartition(".")[2] == name}
        assertions = source.nodes(rules_for(source.path).assertion_query, "assertion") if helpers else []
        if any(helpers.intersection(upwards(node)) for node in assertions):
            return True
    return False


# Something is broken on purpose, in a tree, for these tests. `is_new` says which form of them it holds.
Sabotage = Callable[[Sequence[Pair], bool], dict[str, bytes | None]]


def _survivors(suite: Suite, pairs: Sequence[Pair], sabotage: Sabotage) -> list[Pair]:
    """Those whose new form passes under the sabotage twice, where their old form fails."""
    diff = suite.diff
    for is_new, attempt in ((True, 1), (False, 1), (True, 2)):
        if not (pairs and (files := sabotage(pairs, is_new))):
            return []
        index, tree = (suite.after, diff.tree) if is_new else (suite.before, diff.base)
        results = {pair: index.results(pair[is_new], "passed") for pair in pairs}
        selection = selecting(each for found in results.values() for each in found)
        run = suite.crossed(diff.store.with_files(tree, files), selection, attempt)
        seen = {each[:3] for each in (run.passed if is_new else run.failed)}
        pairs = [
            pair for pair in pairs if (all if is_new else any)(each[:3] in seen for each in results[pair])
        ]
    return list(pairs)


def _failing(diff: Diff, choose: Callable[[Case, Case], Sequence["Node"]]) -> Sabotage:
    """Makes the chosen assertions of the new form fail, or the matching ones of the old."""

    def sabotage(pairs: Sequence[Pair], is_new: bool) -> dict[str, bytes | None]:
        files: dict[str, bytes | None] = {}
        for source in {pair[is_new].source for pair in pairs if rules_for(pair[is_new].path).fails}:
            fails, nodes = rules_for(source.path).fails, list["Node"]()
            for old, new in (pair for pair in pairs if pair[is_new].source is source):
                nodes += (
                    choose(old, new) if is_new else old.assertions[-1:] if choose is _last else old.assertions
                )
            files[source.path] = source.edited(
                (span_of(node), f"({fails})" if node.type == "arguments" else fails) for node in nodes
            )
        return files

    return sabotage


def _displaced(old: Case, new: Case) -> list["Node"]:
    """The assertions that stand inside something new, such as a `try`, where others have left their old place."""
    places = {_place(old, node) for node in old.assertions}
    displaced = [node for node in new.assertions if _place(new, node) not in places]
    return displaced[:1] if len(new.assertions) - len(displaced) < len(old.assertions) else []


def _last(old: Case, new: Case) -> list["Node"]:
    """An early exit passes over the last assertion, and needs an edit outside the assertions."""
    changed = tokens(_around(old)) != tokens(_around(new))
    return list(new.assertions[-1:]) if changed else []


def _around(case: Case) -> str:
    text = case.body
    for node in case.assertions:
        text = text.replace(case.source.text(node), "")
    return text


def _place(case: Case, node: "Node") -> tuple[str, ...]:
    around = list(upwards(node.parent))
    return tuple(
        each.type for each in around[: around.index(case.node)] if each.type != "expression_statement"
    )


def _gutted(diff: Diff) -> Sabotage:
    """Empties the functions that the tests call by name."""

    def sabotage(pairs: Sequence[Pair], is_new: bool) -> dict[str, bytes | None]:
        names = {name for pair in pairs for case in pair for name in _calls(case.body)}
        endings = {
            each
            for pair in pairs
            for rules in [rules_for(pair[0].path)]
            if rules.does_nothing
            for each in (rules.family or rules.extensions).split()
        }
        tree = diff.tree if is_new else diff.base
        paths = [path for path in diff.store.files(tree) if splitext(path)[1] in endings and is_code(path)]
        files: dict[str, bytes | None] = {}
        for path, content in diff.store.read_many(tree, paths[:MAX_SOURCES]).items():
            source = read(path, content)
            if any(name.encode() in content for name in names):
                called = [
                    each
                    for each in definitions(source)
                    if each.body and each.names[-1].rpartition(".")[2] in names
                ]
                if called:
                    files[path] = source.edited(
                        stub(source, each, rules_for(path).does_nothing) for each in called
                    )
        return files

    return sabotage
