"""Stops the work where the suite tests some other copy of the code, since no verdict on it would be true."""

import re
from collections.abc import Sequence
from posixpath import basename, dirname

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.crosswise.places import grouped, selecting
from gitbeat.core.gate.experiments.outcomes import WHOLE_COMMAND, states
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.languages import is_a, rules_for
from gitbeat.core.markdown import code
from gitbeat.core.text import listed

_FIX = (
    "In .gitbeat/config.yaml, have `commands.setup` install the project into the checkout, set `commands.build`, "
    "or have `commands.test` put its folder on the import path."
)
_SHORTEST_COPY = 80  # bytes; unrelated files that are shorter are often alike


def require_sight(runner: Experimenter, paths: Sequence[str]) -> list[str]:
    """Raise if the tests use a copy of one of these files of code. Return what could not be told."""
    comparison = runner.comparison
    head, diff = comparison.head, comparison.diff
    present = [path for path in paths if path in diff.store.listing(diff.tree).entries]
    sources = [path for path in present if diff.roles.is_source(path)]
    if not (head.passed or comparison.by_exit_code):
        return []
    if head.loaded is None:
        return _by_breaking(runner, sources)
    unseen = [path for path in present if path not in head.loaded]
    _refuse_copies(runner, [path for path in unseen if not is_a(path, "manifests")])
    unloaded = [path for path in unseen if path in sources]
    if not unloaded or comparison.gate.only_changed_tests or comparison.gate.selection is not None:
        return []
    return [f"No test was seen to load {listed(map(code, unloaded))}."]


def _refuse_copies(runner: Experimenter, paths: list[str]) -> None:
    gate, loaded = runner.comparison.gate, runner.comparison.head.loaded or frozenset()
    tracked = gate.store.listing(gate.tree).entries
    namesakes = grouped((path for path in loaded if path not in tracked), basename)
    for path in (path for path in paths if basename(path) in namesakes):
        new = gate.store.read(gate.tree, path) or b""
        old = gate.store.read(gate.base, path) or new
        for other, content in gate.commands.read_files(gate.tree, namesakes[basename(path)]):
            # Setup keeps its own copies in step with the tree.
            is_in_step = content == new and not other.startswith("/")
            # A tool may depend on a released version of the project, which is then loaded beside the tree's.
            is_beside = any(
                dirname(each) == dirname(path) and f"{dirname(other)}/{basename(each)}" in loaded
                for each in loaded
                if each in tracked
            )
            is_alike = content == old and basename(dirname(other)) == basename(dirname(path))
            is_a_copy = content.strip() and (is_alike or _is_a_version(content, old))
            if is_a_copy and not (is_in_step or is_beside):
                raise GitbeatError(
                    f"The suite does not test this tree: it imports some other copy of {code(path)}, "
                    f"from {code(other)}. {_FIX}"
                )


def _is_a_version(content: bytes, original: bytes) -> bool:
    ours, theirs = ({line.strip() for line in each.splitlines()} for each in (original, content))
    shared, whole = (sum(map(len, lines)) for lines in (ours & theirs, ours | theirs))
    shortest = _SHORTEST_COPY / 2 if ours == theirs else _SHORTEST_COPY
    return shared > whole / 2 and shared >= shortest


def _by_breaking(runner: Experimenter, sources: list[str]) -> list[str]:
    """Require that a test notices when these files are broken, for a runner that does not tell its loads."""
    diff, line = runner.comparison.diff, runner.comparison.head.line
    # A script that only starts the runner would fail whichever copy the tests import.
    scripts = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", line)}
    if not (sources := [path for path in sources if path not in scripts]) or _notices(runner, sources):
        return []
    everything = [
        path for path in diff.store.files(diff.tree) if diff.roles.is_source(path) and path not in scripts
    ]
    if not _notices(runner, everything):
        tests = ((user, path) for path in sources for user in diff.roles.importers(path))
        for user, path in ((user, path) for user, path in tests if diff.roles.of(user) == "tests"):
            if _notices(runner, [user]):
                raise GitbeatError(
                    f"The suite does not test this tree: {code(user)} passes even with {code(path)} broken, "
                    f"so it imports some other copy, such as an editable install of your clone. {_FIX}"
                )
            break
    return [f"No test fails when {listed(map(code, sources))} cannot be loaded."]


def _notices(runner: Experimenter, paths: Sequence[str]) -> bool:
    head, diff = runner.comparison.head, runner.comparison.diff
    broken = diff.store.with_files(diff.tree, {path: rules_for(path).unloadable.encode() for path in paths})
    rows = head.passed or [WHOLE_COMMAND]
    return set(states(rows, head, runner.crossed(broken, selecting(rows)))) != {"passed"}
