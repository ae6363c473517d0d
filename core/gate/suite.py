"""Chooses which tests run on the change and on its base, and runs them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.gate.crosswise.nearest import nearest_tests
from gitbeat.core.gate.crosswise.places import grouped, selecting
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import Run, joined
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.project.roles import Roles, Seen

NO_RUN = Run("")
NEAREST = 3  # files of tests


def roles_from(gate: GateInput, *runs: Run | None) -> Roles:
    """Return what each file is. The first run is the change's own, and the others only add to it."""
    made = [run for run in runs if run]
    results = (each for run in made for each in run.results or ())
    files = grouped(results, lambda each: each.path)
    collected = {path: {each.names[-1] for each in found if each.names} for path, found in files.items()}
    loaded = None
    if made and made[0].loaded is not None:
        loaded = made[0].loaded.union(*(run.loaded or () for run in made))
    return Roles(gate.store, [gate.tree, gate.base_tree], gate.config, Seen(collected, loaded))


def selection_for(gate: GateInput) -> Selection | None:
    """Return the tests that must pass on the change. None is the whole suite, and nothing is no run at all."""
    if not (line := gate.config.commands.test):
        return {}
    if not gate.only_changed_tests:
        return gate.selection
    roles = roles_from(gate, gate.commands.listing(gate.base_tree, line))
    split = Split(gate.store, gate.base_tree, gate.tree, roles)
    return None if split.is_shared else dict.fromkeys(split.suites, ())


def run_on_base(gate: GateInput, head: Run) -> Run:
    """Run on the base, now, every test that a comparison with `head` could accuse or credit."""
    if not head.is_whole:
        return NO_RUN
    commands, tree = gate.commands, gate.base_tree
    selection = selection_for(gate)
    if selection is None:
        selection = _worth_comparing(gate, head)
    if selection == {}:
        return Run(head.line, results=[])
    return commands.complete(tree, head.line, selection)


def foreseen_run(gate: GateInput) -> Run | None:
    """Guess the run on the change: all tests pass, and only those of the changed files differ from the base's."""
    commands, tree, line = gate.commands, gate.base_tree, gate.config.commands.test or ""
    listing = commands.listing(tree, line)
    change = Split(gate.store, tree, gate.tree, roles_from(gate, listing))
    if change.is_only_prose:
        return None
    if change.is_shared:
        commands.test(tree, line)
    listing = commands.listing(tree, line) or commands.list_tests(tree, line)
    if not listing.is_whole:
        return None
    if change.suites:
        listing = joined(listing, commands.list_tests(gate.tree, line, dict.fromkeys(change.suites, ())))
    return replace(listing, code=0, ending="")


def _worth_comparing(gate: GateInput, head: Run) -> Selection | None:
    """Select the changed files of tests, the files that gained or lost tests, and what did not pass."""
    commands, tree = gate.commands, gate.base_tree
    listing = commands.listing(tree, head.line)
    change = Split(gate.store, tree, gate.tree, roles_from(gate, head, listing))
    if change.is_shared:
        return None
    if change.is_only_prose:
        return {}
    changed = set(change.suites)
    listing = listing or commands.list_tests(tree, head.line)
    if listing.is_a_listing and not change.has_own_tests:
        # A listing does not tell which tests were red. Where a change has none of its own, those may prove it.
        if gate.needs_proof:
            return None
        changed.update(nearest_tests(change)[:NEAREST])
    if not listing.is_whole or commands.including(tree, head.line, None):
        return None
    before = Counter(each.function for each in listing.results or ())
    after = Counter(each.function for each in _as_listed(head, listing))
    files = {path for path, _ in (before - after) + (after - before)}
    files.update(each.path for each in listing.results or () if each.path in changed)
    unpassed = selecting(
        each for run in (listing, head) for each in run.results or () if each.outcome != "passed"
    )
    if unpassed is None or any(not path for path, _ in before):
        return None
    return {**unpassed, **{path: () for path, _ in before if path in files}}


def _as_listed(run: Run, listing: Run) -> Iterator[TestResult]:
    """Yield the results of a run, but for subtests, which come into being only as a listed test runs."""
    listed = {each.key for each in listing.results or ()} if listing.is_a_listing else set()
    for result in run.results or ():
        parents = ((result.path, result.names[:depth], "") for depth in range(1, len(result.names) + 1))
        if result.key in listed or listed.isdisjoint(parents):
            yield result
