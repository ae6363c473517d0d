"""The executor: changes the worktree as its packet says. Only the gate decides whether it did."""

import posixpath
from collections.abc import Collection
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from gitbeat.core.agents.loop import MAX_REASKS, Agent, NoResult, user_view
from gitbeat.core.agents.rebind import LESSON
from gitbeat.core.log.shapes import Report
from gitbeat.core.templates import render
from gitbeat.core.text import clip, one_line


class ReportBlock(BaseModel):
    status: Literal["done", "blocked"]
    summary: str = Field(description="What you changed, or what blocks you.")
    needs: list[str] = Field([], description="Paths outside the task's boundaries that the work needs.")
    tests_run: list[str] = []
    decisions: list[str] = []
    open_risks: list[str] = []


# A run is asked for each of these only where it has a use.
_EXTRA_FIELDS: dict[str, Any] = {
    "lesson": (str, Field("", description=LESSON)),
    "answers": (
        dict[str, str],
        Field(
            {}, description="For each review comment, by its criterion's id: your short reply to its author."
        ),
    ),
    "subject": (
        str,
        Field("", description="The commit's subject: what changed, in the imperative, in ten words."),
    ),
}


def implement(
    agent: Agent,
    packet: str,
    *,
    is_retry: bool = False,
    comments: Collection[str] = (),
    names_its_commit: bool = False,
) -> tuple[Report, str]:
    """Return the report and any lesson. A run that ends without a report still leaves a diff to judge."""
    is_command = agent.model.provider == "command"
    view = user_view(render("agents/prompts/executor.md"), packet)
    wanted = {"lesson": is_retry, "answers": comments, "subject": names_its_commit}
    fields = {name: field for name, field in _EXTRA_FIELDS.items() if wanted[name]}
    kind = create_model("ReportBlock", __base__=ReportBlock, **fields)
    try:
        block = agent.run(view, {"REPORT": kind}, reasks=0 if is_command else MAX_REASKS)
    except NoResult as ending:
        words = ending.last_words.strip()[-1000:]
        return Report(summary=words if is_command else f"[{ending}] {words}".strip()), ""
    given = block.model_dump()
    report = Report(
        status=block.status,
        summary=clip(block.summary, 2000),
        subject=one_line(given.get("subject", ""), 100),
        needs=[posixpath.normpath(path.strip()) for path in _brief(block.needs)],
        tests_run=_brief(block.tests_run),
        decisions=_brief(block.decisions),
        open_risks=_brief(block.open_risks),
        answers={
            name: clip(text, 2000) for name, text in given.get("answers", {}).items() if name in comments
        },
    )
    return report, given.get("lesson", "")


def _brief(entries: list[str]) -> list[str]:
    return [clip(entry, 500) for entry in entries[:10]]
