"""Whether a command fails without a change for a reason that the change mends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.rewrite import hollow
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.output.reading import Run
from gitbeat.core.languages import read, rules_for
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.log.shapes import Proof
from gitbeat.core.text import count

_TYPE_ERROR = re.compile(
    r"error TS\d+|TypeCheckError|: error: .*\[[\w-]+\]$| - error: |error\[[a-z-]+\]", re.M
)
ONLY_NAMES = "only for want of a new name"


@dataclass(frozen=True)
class Proving:
    proof: Proof
    summary: str
    tests: list[TestResult] = field(default_factory=list)


def prove(suite: Suite, selection: Selection | None) -> Proving:
    """`suite` has passed on the change's own tree."""
    head = suite.head
    if head.unreadable or head.ran_no_test:
        return Proving("unknown", head.unreadable or "no test ran")
    if head.results is None:
        return _by_exit_code(suite)
    chosen = [
        each for each in head.results if is_chosen(each, selection) and not is_switched_off(suite, each)
    ]
    if not (passing := [each for each in chosen if each.outcome == "passed"]):
        return (
            Proving("unknown", "its tests are skipped on this machine")
            if chosen
            else Proving("unproved", "no new test runs")
        )
    old = suite.crossed(suite.diff.old_code, selection)
    found = _hanging(suite, old, selection, passing) if old.cut_short else _by_test(suite, old, passing)
    if found.proof == "unproved" and (skipped := _new_and_skipped(suite, chosen)):
        return Proving("unknown", f"{count(len(skipped), 'new test')} cannot run on this machine")
    return found


def _new_and_skipped(suite: Suite, chosen: list[TestResult]) -> list[TestResult]:
    """The source does not show a test that is declared through a variable, as with `ok ? it : it.skip`."""
    unread = [each for each in suite.after.others if each.outcome == "skipped"]
    known = {each.function for each in suite.base.results or ()} if unread else set()
    return [each for each in unread if each.function not in known and each.path in suite.diff.test_files] + [
        each for each in chosen if each.outcome == "skipped" and suite.after.case(each) in suite.diff.added
    ]


def is_switched_off(suite: Suite, result: TestResult) -> bool:
    """On every machine, and not only on this one."""
    case = suite.after.case(result)
    return bool(case and result.outcome == "skipped" and {"", "True", "true"} & case.skips.keys())


def is_chosen(result: TestResult, selection: Selection | None) -> bool:
    names = selection.get(result.path) if selection is not None else ()
    return names is not None and (not names or result.names in names)


def _by_test(suite: Suite, old: Run, passing: list[TestResult]) -> Proving:
    diff = suite.diff
    if old.cannot_start or old.unreadable:
        return Proving(
            "unknown", f"the old code cannot be tested: {old.unreadable or f'{old.step} {old.ending}'}"
        )
    failing, unloaded = _failing(old, passing), _unloaded(old, passing)
    if not (failing or unloaded):
        return Proving("unproved", "its tests pass without the change")
    doubtful = unloaded + [each for each in failing if _names_what_is_new(diff, each.path)]
    plain = [each for each in failing if each not in doubtful]
    proving = _failing(suite.crossed(diff.old_code, selecting(plain), 2), plain) if plain else []
    stands = bool(proving) or not doubtful
    if doubtful:
        runs = []
        for tree, attempt in _hollow_trees(diff):
            runs.append(run := suite.crossed(tree, selecting(doubtful), attempt))
            lost = _unloaded(run, doubtful)
            doubtful = _failing(run, doubtful) + lost
            if not doubtful:
                break
        proving += [each for each in doubtful if any(_failing(run, [each]) for run in runs)]
        if doubtful and not proving:
            return Proving(
                "unknown", "its tests load neither on the old code nor on a hollow form of the new"
            )
    if not proving:
        return (
            Proving("unknown", "its tests are flaky")
            if stands
            else Proving("unproved", f"its tests fail without the change {ONLY_NAMES}")
        )
    # In the same company as on the old code, or a test that leans on another would seem to prove something.
    again = {each.key for each in suite.crossed(diff.tree, selecting(proving), 2).passed}
    if not (proving := [each for each in proving if each.key in again]):
        return Proving("unknown", "its tests are flaky, or fail when run by themselves")
    verbs = "fail without the change and pass" if proving[1:] else "fails without the change and passes"
    return Proving(
        "proved",
        f"{count(len(proving), 'test')} {verbs} with it",
        proving,
    )


def _failing(run: Run, tests: list[TestResult]) -> list[TestResult]:
    """A row's id can come from the code under test, so a row that is not there is judged by its function."""
    outcomes = {each.key: each.outcome for each in run.results or ()}
    ours = {each.key for each in tests}
    functions = {each.function for each in run.failed if each.key not in ours}
    return [
        each
        for each in tests
        if outcomes.get(each.key) == "failed" or (each.key not in outcomes and each.function in functions)
    ]


def _unloaded(run: Run, tests: list[TestResult]) -> list[TestResult]:
    """A file that does not load can take others with it, and may leave no result at all."""
    seen = {each.function for each in run.results or ()}
    broken = not run.ok and (
        not run.failed
        or any(
            each.outcome == "unloaded" or each.function not in {t.function for t in tests}
            for each in run.failed
        )
    )
    return [each for each in tests if broken and each.function not in seen]


def _hanging(suite: Suite, old: Run, selection: Selection | None, passing: list[TestResult]) -> Proving:
    """One test that times out twice on the old code proves the change."""
    tests = [each for each in passing if old.running and each.function == old.running.function] or passing
    if len({each.function for each in tests}) == 1 and suite.base.finished:
        alone = selecting(tests)
        if (
            suite.crossed(suite.diff.old_code, alone, 2).cut_short
            and suite.crossed(suite.diff.tree, alone, 2).ok
        ):
            return Proving("proved", "a test times out twice without the change, and passes with it", tests)
    return Proving("unknown", f"on the old code, the suite {old.ending}")


def _by_exit_code(suite: Suite) -> Proving:
    diff, note = suite.diff, "; only exit codes were seen"
    old = suite.crossed(diff.old_code, None)
    if old.ok:
        return Proving("unproved", f"it passes without the change too{note}")
    if old.cannot_start or old.cut_short:
        return Proving("unknown", f"on the old code, {old.step or 'it'} {old.ending}")
    doubtful = diff.new_names & set(re.findall(r"[\w$]+", suite.line or "")) or any(
        _names_what_is_new(diff, path) for path in diff.suites
    )
    for tree, attempt in _hollow_trees(diff) if doubtful else [(diff.old_code, 2)]:
        if suite.crossed(tree, None, attempt).ok:
            return (
                Proving("unproved", f"it fails without the change {ONLY_NAMES}{note}")
                if doubtful
                else Proving("unknown", "it is flaky")
            )
    return Proving("proved", f"it fails without the change and passes with it{note}")


def prove_by_types(suite: Suite, lint: str | None) -> Proving | None:
    """A type checker's failure counts too, whether the linter or the suite runs it."""
    diff = suite.diff

    def refuses(tree: str) -> bool:
        runs = [suite.crossed(tree, suite.touched), *([suite.commands.run(tree, lint)] if lint else [])]
        errors = (line for run in runs for line in run.output.split("\n") if _TYPE_ERROR.search(line))
        return any(path in line for line in errors for path in diff.test_files)

    doubtful = any(_names_what_is_new(diff, path) for path in diff.test_files)
    if (
        refuses(diff.old_code)
        and (not doubtful or refuses(next(_hollow_trees(diff))[0]))
        and not refuses(diff.tree)
    ):
        return Proving(
            "proved", "the type checker refuses the new tests without the change, and accepts them with it"
        )
    return None


def _names_what_is_new(diff: Diff, path: str) -> bool:
    """Its helpers count too, and so does every changed test where a report names no file."""
    files = [path, *(each for each in diff.test_files if not path or each not in diff.suites)]
    return any(diff.new_names & diff.after[each].words for each in files if each in diff.after)


def _hollow_trees(diff: Diff) -> Iterator[tuple[str, int]]:
    """New functions raise. For the second run they return nothing, which a test that asserts nothing survives."""
    moved = diff.followed.keys() - diff.renames.keys()
    for attempt in (1, 2):
        files: dict[str, bytes | None] = {}
        origins = {new: old for old, new in diff.moved.items()}
        for path in (path for path in diff.code if path in diff.after):
            new, old, rules = diff.after[path], diff.before.get(origins.get(path, path)), rules_for(path)
            if new.root:
                was = read(
                    path,
                    diff.renamed(old.content.decode("latin-1"), moved).encode("latin-1", "replace")
                    if old
                    else b"",
                )
                files[path] = hollow(
                    new, was, diff.new_names, (attempt == 2 and rules.does_nothing) or rules.raises
                )
            elif not old:
                files[path] = new.content
        yield diff.store.with_files(diff.old_code, files), attempt
