"""`untested`: no test notices when a piece of the changed code is undone, or is made to raise."""

from collections.abc import Iterator

from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.experiments import hunks, table
from gitbeat.core.gate.experiments.outcomes import WHOLE_COMMAND
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.gate.findings.edits import Place, edits_in
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.gate.proving import Proving
from gitbeat.core.text import listed


def untested(runner: Experimenter, proving: Proving, *, has_tests: bool) -> Iterator[Evidence]:
    comparison = runner.comparison
    gate, diff = comparison.gate, comparison.diff
    if not (gate.finds_untested and gate.config.untested_seconds):
        return
    if proving.proof == "proved" and proving.tests:
        named = {
            each.key for line in gate.also_covered_by for each in gate.commands.test(gate.tree, line).passed
        }
        rows = [row for test in proving.shown for row in test.passes_now]
        rows += [row for row in comparison.head.passed if row.key in named]
        experiments, pieces = table.UNDONE_HUNKS, list(hunks.undone(diff, rows))
        if len(pieces) == len(diff.code) == 1 and pieces[0].path in diff.before:
            return  # Undoing it gives the old code, on which the proving tests fail.
    elif proving.proof == "unproved" and not has_tests:
        rows = [WHOLE_COMMAND] if comparison.by_exit_code else comparison.head.passed
        experiments, pieces = table.RAISING_HUNKS, list(hunks.raising(diff, rows))
    else:
        return
    found = runner.run(
        "Whether a test covers changed code", experiments, pieces, "untested_seconds"
    ).concluded
    for path, missed in grouped(found, lambda hunk: hunk.path).items():
        first, lines = missed[0], [str(each.line) for each in missed[1:]]
        more = f", and the same holds at line {listed(lines, 10)}" if lines else ""
        edits = (each for each in reversed(edits_in(diff, path)) if (each.line or 0) <= first.line)
        place = next(edits, Place(path))._replace(line=first.line)
        yield Evidence("untested", found[first].experiment.says + more, place)
