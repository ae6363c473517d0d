"""What a job leaves behind: annotations, the step's outputs and the job summary."""

import json
import os
from pathlib import Path

from gitbeat.bot.github_actions import console
from gitbeat.bot.github_actions.job import Job
from gitbeat.core.heartbeat.report.wording import headline, next_step
from gitbeat.core.log.facts import cost
from gitbeat.core.log.state import State
from gitbeat.core.log.summary import summary
from gitbeat.core.markdown import code, fence, fit
from gitbeat.core.templates import environment
from gitbeat.core.text import clip

_NO_TESTS = (
    "No test suite was run, since `commands.test` is not set. "
    "Run `gitbeat init`, check .gitbeat/config.yaml, and push it to the default branch."
)


def report(job: Job) -> None:
    states = list(job.states.values())
    for state in states:
        console.log(f"{state.item}: {headline(state)}")
        if state.escalation:
            console.annotate("warning", f"{state.item}: {state.escalation.reason}")
        if warning := _untested(state):
            console.annotate("warning", f"{state.item}: {warning}")
    for failure in job.failures:
        console.annotate("error", failure)
    if not (states or job.failures):
        console.log("No work item needed anything.")
    append("GITHUB_OUTPUT", _outputs(states))
    append("GITHUB_STEP_SUMMARY", _summary(job))


def _untested(state: State) -> str | None:
    # The release gate's word is the later one: the command may have been set since the base was tried.
    released, baseline = state.branch.released, state.branch.baseline
    results = released.checks if released else [baseline.result] if baseline else []
    return (
        _NO_TESTS
        if any(each.check == "test" and each.outcome == "skipped" and not each.command for each in results)
        else None
    )


def _outputs(states: list[State]) -> str:
    items = [summary(state) for state in states]
    only = items[0] if len(items) == 1 else {}
    values = {
        **{name: only.get(name) or "" for name in ("item", "phase", "branch")},
        "pull-request": only.get("pull_request") or "",
        "items": json.dumps(items),
    }
    # A line break would start another output.
    return "".join(f"{name}={' '.join(str(value).splitlines())}\n" for name, value in values.items())


def _summary(job: Job) -> str:
    layout = environment(Path(__file__).parent).get_template("summary.md")
    text = layout.render(
        job=job,
        headline=headline,
        next_step=next_step,
        untested=_untested,
        cost=cost,
        code=code,
        quoted=lambda text: fence(clip(text, 2000)),
    )
    return fit(text.strip()) + "\n"


def append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
