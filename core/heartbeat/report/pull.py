"""The pull request's description: what changed and why, the proof, and what needs a look. The rest is folded."""

import re

from gitbeat.core.heartbeat.report import proof
from gitbeat.core.heartbeat.report.layout import layout
from gitbeat.core.heartbeat.report.markers import marker
from gitbeat.core.heartbeat.report.pull_template import fill
from gitbeat.core.log.state import State
from gitbeat.core.markdown import fit
from gitbeat.core.verdict import Finding

# Each section's share of GitHub's limit, in bytes. The template has the rest.
_SHARES = {"summary": 6_000, "evidence": 36_000}
MAX_LINES, MAX_PACKAGES = 15, 12  # shown one by one


def new_body(state: State, template: str, record: str | None) -> str:
    """Write a description. `record` is the log's commit, which holds whatever a large plan's description leaves out."""
    sections = {name: _section(state, name, record) for name in _SHARES}
    return f"{marker(state.item, 'pull')}\n\n{fill(template, sections, state)}"


def refreshed_body(state: State, body: str, record: str | None) -> str:
    """Bring our sections of a description up to date. Manual criteria that a person ticked stay ticked."""
    for name in _SHARES:
        if found := re.search(rf"(?s)<!-- gitbeat:{name} -->.*?<!-- /gitbeat:{name} -->", body):
            section = _section(state, name, record)
            for task, line in re.findall(r"(?im)^- \[x\] (\S+ )?(\*\*.*<br>manual:.*?)\r?$", found[0]):
                # Lines name their task only once there are several, so one that names none is the first's.
                named = re.escape(task) or r"(?:\S+ )?"
                section = re.sub(rf"(?m)^- \[ \](?= {named}{re.escape(line)})", "- [x]", section, count=1)
            body = body.replace(found[0], section)
    return body


def needs_a_look(state: State) -> str:
    """Return the list of what a person should look at in finished work. It is empty if there is nothing."""
    if not (state.is_finished and state.branch.released):
        return ""
    return layout(state, "needs_a_look", **_values(state))


def evidence(state: State, record: str | None) -> str:
    values = _values(state)
    return layout(
        state, "pull_evidence", look=layout(state, "needs_a_look", **values), record=record, **values
    )


def _section(state: State, name: str, record: str | None) -> str:
    text = evidence(state, record) if name == "evidence" else layout(state, "pull_summary", **_values(state))
    return f"<!-- gitbeat:{name} -->\n{fit(text, _SHARES[name])}\n\n<!-- /gitbeat:{name} -->"


def _values(state: State) -> dict[str, object]:
    review, lines = state.branch.review, list(proof.lines(state))
    tasks = [task for task in state.tasks.values() if task.commit]
    # Of many lines, those that are not ticked are what a person must see.
    shown = (
        lines if len(lines) <= MAX_LINES else [each for each in lines if not each.is_ticked][: 2 * MAX_LINES]
    )
    points, findings = review.points if review else [], state.branch.review_findings
    changed = (path for task in tasks if task.debrief for path in task.debrief.change_surface)
    return {
        "review": review,
        "points": [each for each in points if each not in state.objections],
        "tested": [_as_it_stands(state, each) for each in findings if each not in state.objections],
        "lines": lines,
        "shown": shown,
        "tasks": tasks,
        "is_large": len(tasks) > MAX_PACKAGES,
        "files": list(dict.fromkeys(changed)),
    }


def _as_it_stands(state: State, finding: Finding) -> Finding:
    is_waived = state.is_review_waived and finding.refuses and finding.standing != "allowed"
    return finding.model_copy(update={"standing": "waived"}) if is_waived else finding
