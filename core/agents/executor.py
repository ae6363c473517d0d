"""The executor: changes the worktree as its packet says. Only the gate decides whether it did."""

import posixpath
from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel, Field

from gitbeat.core.agents.loop import MAX_REASKS, Agent, NoResult, user_view
from gitbeat.core.agents.rebind import LESSON
from gitbeat.core.log.shapes import Report
from gitbeat.core.templates import render
from gitbeat.core.text import clip


class ReportBlock(BaseModel):
    status: Literal["done", "blocked"]
    summary: str = Field(description="What you changed, or what blocks you.")
    needs: list[str] = Field([], description="Paths outside the task's boundaries that the work needs.")
    tests_run: list[str] = []
    decisions: list[str] = []
    open_risks: list[str] = []


class RetryBlock(ReportBlock):
    lesson: str = Field("", description=LESSON)


class AnswersBlock(ReportBlock):
    answers: dict[str, str] = Field(
        {}, description="For each review comment, by its criterion's id: your reply to its author."
    )


class RetryAnswersBlock(RetryBlock, AnswersBlock):
    pass


def implement(
    agent: Agent, packet: str, *, is_retry: bool = False, comments: Collection[str] = ()
) -> tuple[Report, str]:
    """The report, and a lesson if it gave one. A run that ends without a report still leaves a diff to judge."""
    is_command = agent.model.provider == "command"
    view = user_view(render("agents/prompts/executor.md"), packet)
    try:
        first, retry = (AnswersBlock, RetryAnswersBlock) if comments else (ReportBlock, RetryBlock)
        kinds: dict[str, type[ReportBlock]] = {"REPORT": retry if is_retry else first}
        block = agent.run(view, kinds, reasks=0 if is_command else MAX_REASKS)
    except NoResult as ending:
        words = ending.last_words.strip()[-1000:]
        return Report(summary=words if is_command else f"[{ending}] {words}".strip()), ""
    answers = block.answers if isinstance(block, AnswersBlock) else {}
    report = Report(
        status=block.status,
        summary=clip(block.summary, 2000),
        needs=[posixpath.normpath(path.strip()) for path in _brief(block.needs)],
        tests_run=_brief(block.tests_run),
        decisions=_brief(block.decisions),
        open_risks=_brief(block.open_risks),
        answers={name: clip(text, 2000) for name, text in answers.items() if name in comments},
    )
    return report, block.lesson if isinstance(block, RetryBlock) else ""


def _brief(entries: list[str]) -> list[str]:
    return [clip(entry, 500) for entry in entries[:10]]
