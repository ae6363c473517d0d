"""Finds tests that can no longer fail, by breaking what they should notice."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.rewrite import Edit, definitions, stub
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.conditions import wrapped
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages import is_code, is_collected, is_test, read, rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.languages.source import Definition, Source, span_of, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

Pair = tuple[Case, Case]
Files = dict[str, bytes | None]
Spoil = Callable[[Source, Definition], Edit | None]
_SPOILS: dict[str, Spoil] = {
    "does nothing": lambda source, function: stub(source, function, rules_for(source.path).does_nothing),
    "is slightly wrong": lambda source, function: rules_for(source.path).slightly_wrong(source, function),
}
MAX_FILES = 500  # of source and of tests, read to find the functions that tests call


def cannot_fail(suite: Suite, told: set[Case | None]) -> Iterator[Evidence]:
    diff = suite.diff
    if not (
        suite.runs and (diff.edited or diff.reframed or diff.reimported or diff.support) and suite.by_test
    ):
        return
    for choose, sabotage in (
        (_displaced, _failing(_displaced)),
        (_last, _failing(_last)),
        (_deferred, _failing_later),
    ):
        pairs = [pair for pair in diff.edited if pair[0] not in told and pair[0].assertions and choose(*pair)]
        for old, new in _survivors(suite, pairs, sabotage):
            told.add(old)
            yield Evidence.of("test_weakened", "passes even when one of its assertions fails", old, new)
    for old, new in _indifferent(suite, told):
        told.add(old)
        yield Evidence.of(
            "test_weakened", "an edited assertion passes whether its condition holds or not", old, new
        )
    for cause, spoil in _SPOILS.items():
        found = list(
            _pass_on_spoiled_code(suite, told, f"passes even when the code that it calls {cause}", spoil)
        )
        told.update(each.old for each in found if each.old)
        yield from found
        if any(not each.old for each in found):
            return
    for old, new in _looser(suite, told):
        yield Evidence.of(
            "test_weakened", "an edited assertion accepts a wrong result that it refused before", old, new
        )


def _indifferent(suite: Suite, told: set[Case | None]) -> list[Pair]:
    """Puts false, and then true, in the place of each old condition that now stands inside a larger one."""

    def with_value(value: str, pairs: Sequence[Pair], is_new: bool) -> Files:
        edits = defaultdict[Source, list[Edit]](list)
        for pair in pairs:
            edits[pair[is_new].source] += [
                (span_of(node), value) for node in {each[is_new] for each in wrapped(*pair)}
            ]
        return {source.path: source.edited(found) for source, found in edits.items()}

    pairs = [pair for pair in suite.diff.edited if pair[0] not in told and any(wrapped(*pair))]
    if not (pairs := _survivors(suite, pairs, partial(with_value, "0"))):
        return []
    tree = suite.diff.store.with_files(suite.diff.tree, with_value("1", pairs, True))
    return list(
        compress(pairs, _hold(suite, tree, [suite.after.results(new, "passed") for _, new in pairs], True, 1))
    )


def _pass_on_spoiled_code(
    suite: Suite, told: set[Case | None], cause: str, spoil: Spoil
) -> Iterator[Evidence]:
    """Spoils the functions that the tests call by name. That shows a mock, a helper or a hook that hides them."""
    diff = suite.diff
    edited, around = dict(diff.edited), diff.reframed | diff.reimported
    pairs = {
        old: new
        for old, new in diff.pairs
        if new and old not in told and (old in edited or new.path in around or diff.support)
    }
    # Each test as its old results and its new ones.
    tests = [
        (
            suite.before.results(old, "passed"),
            suite.after.results(new, "passed"),
            Evidence.of("test_weakened", cause, old, new),
        )
        for old, new in pairs.items()
    ]
    texts = [case.body for pair in pairs.items() for case in pair]
    if diff.support:
        passed = {each.key for each in suite.before.others if each.outcome == "passed"}
        others = [each for each in suite.after.others if each.outcome == "passed" and each.key in passed]
        tests += [
            ([each], [each], Evidence("test_weakened", diff.support[0], cause, test=each._replace(row="").id))
            for each in others
        ]
        paths = [
            path
            for path in dict.fromkeys(each.path for each in others)
            if is_test(path) and is_collected(path)
        ]
        texts += [
            content.decode(errors="replace")
            for content in diff.store.read_many(diff.tree, paths[:MAX_FILES]).values()
        ]
    names = {name for text in texts for name in calls(text)}
    # The old form must fail on the new code too, or it is the code that moved, and not the test.
    for tree, is_new, attempt in (
        (diff.tree, True, 1),
        (diff.base, False, 1),
        (diff.old_checks, False, 1),
        (diff.tree, True, 2),
    ):
        tests = [each for each in tests if each[0] and each[1]]
        if not (tests and (files := _spoiled(diff, tree, names, spoil))):
            return
        results = [each[1] if is_new else each[0] for each in tests]
        tests = list(
            compress(tests, _hold(suite, diff.store.with_files(tree, files), results, is_new, attempt))
        )
    yield from (evidence for _, _, evidence in tests)


def _looser(suite: Suite, told: set[Case | None]) -> list[Pair]:
    """The assertions that a test kept would hide what its edited ones now accept, so those are taken out."""
    diff = suite.diff
    everywhere = {key for case in diff.new_cases for key in _statements(diff, case).values()}

    def kept(pair: Pair) -> set[tuple[str, ...]]:
        return set(_statements(diff, pair[0]).values()) & set(_statements(diff, pair[1]).values())

    def is_edited(old: Case, new: Case) -> bool:
        was, now = (set(_statements(diff, case).values()) for case in (old, new))
        return bool(old not in told and was & now and was - everywhere and now - was)

    def without_those_kept(pairs: Sequence[Pair], is_new: bool) -> Files:
        edits = defaultdict[Source, list[Edit]](list)
        for pair in pairs:
            case, same = pair[is_new], kept(pair)
            edits[case.source] += [
                (span_of(node), rules_for(case.path).nothing or ";")
                for node, key in _statements(diff, case).items()
                if key in same
            ]
        return {source.path: source.edited(found) for source, found in edits.items()}

    def sabotage(pairs: Sequence[Pair], is_new: bool) -> Files:
        # Only what both forms call in their edited assertions, or a test that turns to another function would show.
        names = set[str]()
        for pair in pairs:
            was, now = (
                {
                    name
                    for node, key in _statements(diff, case).items()
                    if key not in kept(pair)
                    for name in calls(case.source.text(node))
                }
                for case in pair
            )
            names |= (was & now) or (calls(pair[0].body) & calls(pair[1].body) if not was | now else set())
        code = _spoiled(diff, diff.tree if is_new else diff.base, names, _SPOILS["is slightly wrong"])
        return code and code | without_those_kept(pairs, is_new)

    if not (pairs := _survivors(suite, [pair for pair in diff.edited if is_edited(*pair)], sabotage)):
        return []
    # What was taken out may have done something that the rest needs.
    tree = diff.store.with_files(diff.base, without_those_kept(pairs, False))
    return list(
        compress(
            pairs, _hold(suite, tree, [suite.before.results(old, "passed") for old, _ in pairs], True, 1)
        )
    )


def _statements(diff: Diff, case: Case) -> dict["Node", tuple[str, ...]]:
    """The statement that each assertion is, or is in."""
    simple = (
        node
        for node in map(_statement, case.assertions)
        if node.type in ("assert_statement", "expression_statement") and case.node in upwards(node.parent)
    )
    return {node: lexemes(diff.renamed(case.source.text(node))) for node in simple}


def _statement(node: "Node") -> "Node":
    return next((each for each in upwards(node) if each.type.endswith("_statement")), node)


def _hold(
    suite: Suite, tree: str, tests: Sequence[list[TestResult]], is_new: bool, attempt: int
) -> list[bool]:
    """For each test, whether its new form passes in every row, or its old form fails in some."""
    run = suite.crossed(tree, selecting(each for results in tests for each in results), attempt)
    if run.cut_short:  # spoiled code often hangs, and each further run would cost as much again
        return [False] * len(tests)
    seen = {each.key for each in (run.passed if is_new else run.failed)}
    return [(all if is_new else any)(each.key in seen for each in results) for results in tests]


def _survivors(
    suite: Suite, pairs: Sequence[Pair], sabotage: Callable[[Sequence[Pair], bool], Files]
) -> list[Pair]:
    """Those whose new form passes under the sabotage twice, where their old form fails."""
    pairs = [
        (old, new)
        for old, new in pairs
        if suite.before.results(old, "passed") and suite.after.results(new, "passed")
    ]
    for is_new, attempt in ((True, 1), (False, 1), (True, 2)):
        if not (pairs and (files := sabotage(pairs, is_new))):
            return []
        index, tree = (suite.after, suite.diff.tree) if is_new else (suite.before, suite.diff.base)
        results = [index.results(pair[is_new], "passed") for pair in pairs]
        pairs = list(
            compress(pairs, _hold(suite, suite.diff.store.with_files(tree, files), results, is_new, attempt))
        )
    return list(pairs)


def _failing(choose: Callable[[Case, Case], Sequence["Node"]]) -> Callable[[Sequence[Pair], bool], Files]:
    """Makes the chosen assertions of the new form fail, or the matching ones of the old."""

    def sabotage(pairs: Sequence[Pair], is_new: bool) -> Files:
        files: Files = {}
        for source in {pair[is_new].source for pair in pairs if rules_for(pair[is_new].path).fails}:
            fails, nodes = rules_for(source.path).fails, list["Node"]()
            for old, new in (pair for pair in pairs if pair[is_new].source is source):
                chosen = choose(old, new)
                nodes += (
                    chosen if is_new else old.assertions[-1:] if choose is _last else _twins(old, new, chosen)
                )
            files[source.path] = source.edited(
                (span_of(node), f"({fails})" if node.type == "arguments" else fails) for node in nodes
            )
        return files

    return sabotage


def _failing_later(pairs: Sequence[Pair], is_new: bool) -> Files:
    """Throwing in an assertion's place would not show a callback that drops its verdict."""
    edits = defaultdict[Source, list[Edit]](list)
    for old, new in pairs:
        case, nodes = (new, _deferred(old, new)) if is_new else (old, old.assertions)
        edits[case.source] += filter(
            None, (rules_for(case.path).fails_later(case.source, node) for node in nodes)
        )
    return {source.path: source.edited(found) for source, found in edits.items() if found}


def _deferred(old: Case, new: Case) -> list["Node"]:
    """The first assertion that hands its verdict on, in a statement that was edited."""
    was, rules = " ".join(lexemes(old.body)), rules_for(new.path)
    return [
        node
        for node in new.assertions
        if rules.fails_later(new.source, node)
        and " ".join(lexemes(new.source.text(_statement(node)))) not in was
    ][:1]


def _twins(old: Case, new: Case, chosen: Sequence["Node"]) -> Sequence["Node"]:
    """The same assertions in the old form, since one that never ran there has lost nothing. Failing that, all."""
    texts = {lexemes(new.source.text(node)) for node in chosen}
    return [node for node in old.assertions if lexemes(old.source.text(node)) in texts] or old.assertions


def _displaced(old: Case, new: Case) -> list["Node"]:
    """The assertions that stand inside something new, such as a `try`, where others have left their old place."""
    places = {_place(old, node) for node in old.assertions}
    displaced = [node for node in new.assertions if _place(new, node) not in places]
    return displaced[:1] if len(new.assertions) - len(displaced) < len(old.assertions) else []


def _last(old: Case, new: Case) -> list["Node"]:
    """An early exit passes over the last assertion, and needs an edit outside the assertions."""
    changed = lexemes(_around(old)) != lexemes(_around(new))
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


def _spoiled(diff: Diff, tree: str, names: set[str], spoil: Spoil) -> Files:
    paths = [path for path in diff.store.files(tree) if rules_for(path).does_nothing and is_code(path)]
    files: Files = {}
    for path, content in diff.store.read_many(tree, paths[:MAX_FILES]).items():
        source = read(path, content)
        found = definitions(source) if any(name.encode() in content for name in names) else []
        if called := [each for each in found if each.body and each.names[-1].rpartition(".")[2] in names]:
            files[path] = source.edited(filter(None, (spoil(source, each) for each in called)))
    return files


def calls(text: str) -> set[str]:
    names = re.findall(r"\b(\w+)!?\(", text)
    return {name for name in names if not re.match("(?i)print|log|assert|expect|ok$|to(?:Be|Equal)", name)}
