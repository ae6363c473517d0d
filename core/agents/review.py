"""The review: the planner's model reads the finished branch for what running it cannot show."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from gitbeat.core.agents.entries import Entry, note_entries
from gitbeat.core.agents.judge import MAX_DIFF_CHARS
from gitbeat.core.agents.loop import Agent, user_view
from gitbeat.core.agents.view import request_text
from gitbeat.core.log.events import Event
from gitbeat.core.log.shapes import Point
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import clip
from gitbeat.core.verdict import Finding, finding_line


class Review(BaseModel):
    summary: str = Field(
        max_length=2000, description="For the pull request: what changed and why, in two or three sentences."
    )
    points: list[Point] = Field([], max_length=20, description="None, if all is well.")


class Answer(BaseModel):
    heading: str
    text: str = Field(description="One to three sentences.")


class TemplateReview(Review):
    answers: list[Answer] = Field([], description="For the template's headings that apply to this change.")


def review(
    agent: Agent,
    events: Sequence[Event],
    packages: Sequence[WorkPackage],
    findings: Sequence[Finding],
    earlier: Sequence[Point],
    diff: str,
    template: str,
    headings: Sequence[str],
    notes: Mapping[str, str],
    remarks: Sequence[str],
) -> Review:
    task = render(
        "agents/prompts/review_task.md",
        request=request_text(events),
        packages=packages,
        diff=Entry("diff", clip(diff, MAX_DIFF_CHARS)),
        findings=[Entry("finding", f"{finding_line(each)} ({each.standing})") for each in findings[:50]],
        earlier=[Entry("earlier point", each.text) for each in earlier],
        template=Entry("pull request template", template),
        headings=headings,
        notes=note_entries(notes),
        remarks=[Entry("executor's remark", clip(each, 500)) for each in remarks[:10]],
    )
    return agent.run(
        user_view(render("agents/prompts/review.md"), task),
        {"REVIEW": TemplateReview if headings else Review},
    )
