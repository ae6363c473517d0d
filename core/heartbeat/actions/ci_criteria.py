"""Turns the command that failed in CI into a repair's criterion, where it fails here in the same way."""

import re
import shlex
from collections.abc import Sequence
from posixpath import basename

from gitbeat.core.gate.runs import Run, without_numbers
from gitbeat.core.heartbeat.actions.context import Context
from gitbeat.core.heartbeat.actions.dry_run_criteria import NEVER_STARTED
from gitbeat.core.log.shapes import CiFailure
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import Criterion

# Such a step sends something, or needs a secret, for which the runner writes `***`.
_NOT_FOR_HERE = re.compile(r"(?i)\*\*\*|\b(publish|deploy|upload|push|sudo)")


def ci_criteria(context: Context, failures: Sequence[CiFailure]) -> list[Criterion]:
    """Return a criterion for each command of CI's that fails here as it did there. The judge gets the others."""
    criteria: list[Criterion] = []
    # The jobs of a matrix share a script.
    for failure in {each.script or each.check: each for each in failures}.values():
        criterion = Criterion(id=f"CI-{len(criteria) + 1}", statement=f"{code(failure.check)} passes.")
        runnable = criterion.model_copy(update={"verify": failure.script})
        if "\n" in failure.script or runnable.kind != "command":
            runnable = criterion.model_copy(update={"verify": f"bash -ec {shlex.quote(failure.script)}"})
        if (
            failure.script
            and not _NOT_FOR_HERE.search(failure.script)
            and _is_the_same(_run(context, str(runnable.verify)), failure)
        ):
            criteria.append(runnable)
        else:
            statement = f"What made {code(failure.check)} fail is mended, and no check is weakened."
            criteria.append(criterion.model_copy(update={"statement": statement}))
    return criteria


def _run(context: Context, line: str) -> Run:
    gate = context.gate_input(context.tip, context.store.tree_of(context.tip))
    return gate.commands.run(gate.tree, line, with_services=True)


def _is_the_same(run: Run, failure: CiFailure) -> bool:
    if run.ok or run.step or run.cut_short or run.code in (126, 127) or NEVER_STARTED.search(run.log):
        return False
    here, there = _gist(run.output), _gist(failure.excerpt)
    return len(here & there) * 2 >= len(here)


def _gist(output: str) -> set[str]:
    """Return the lines without what differs between two machines, which is folders and numbers."""
    return {" ".join(map(basename, without_numbers(line).split())) for line in output.splitlines()} - {""}
