"""Fills one of the layouts beside this file, with what any of them may say of an item."""

from gitbeat.core.gate.report import RESULTS
from gitbeat.core.heartbeat.report import wording
from gitbeat.core.log.facts import check_line, cost, dollars, fact
from gitbeat.core.log.state import State
from gitbeat.core.templates import render
from gitbeat.core.verdict import finding_line

_FUNCTIONS = (fact, dollars, check_line, finding_line, wording.ci_lines, wording.ci_summary)


def layout(state: State, name: str, **values: object) -> str:
    baseline, over = state.branch.baseline, state.is_finished or state.closed
    common = {
        "state": state,
        "headline": wording.headline(state),
        "next_step": wording.next_step(state),
        "cost": cost(state),
        "warnings": [] if over else list(filter(None, [baseline and fact(baseline), *state.warnings])),
        "changes": wording.plan_changes(state),
        "tells_ci": wording.tells_ci(state),
        "findings": state.findings,
        "results": RESULTS,
    }
    functions = {function.__name__: function for function in _FUNCTIONS}
    return render(f"heartbeat/report/layouts/{name}.md", **common | functions | values)
