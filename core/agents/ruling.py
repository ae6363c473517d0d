"""The ruling: the planner's model says whether the request calls for what a change did to the tests."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, StrictBool

from gitbeat.core.agents.blocks import BadBlock
from gitbeat.core.agents.entries import Entry
from gitbeat.core.agents.judge import MAX_DIFF_CHARS
from gitbeat.core.agents.loop import Agent, user_view
from gitbeat.core.agents.view import request_text
from gitbeat.core.log.events import Event
from gitbeat.core.log.facts import finding_line
from gitbeat.core.log.shapes import Finding
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import clip, one_line

FINDINGS_SHOWN, FORMS_SHOWN = 10, 3  # with their tests, and of each so many; the diff has the rest


class Ruling(BaseModel):
    id: int = Field(description="The finding's number.")
    reason: str = Field(
        description="One sentence for the maintainer: what in the request calls for it, or why nothing does."
    )
    allowed: StrictBool


class RulingBlock(BaseModel):
    rulings: list[Ruling]


def rule(
    agent: Agent,
    events: Sequence[Event],
    packages: Sequence[WorkPackage],
    questions: Sequence[tuple[Finding, Sequence[tuple[str, str]]]],
    diff: str,
) -> list[Finding]:
    """Each question is a finding, with its tests' old and new forms. The executor's account is not shown."""

    def accept(block: RulingBlock) -> None:
        if sorted(each.id for each in block.rulings) != list(range(1, len(questions) + 1)):
            raise BadBlock(f"Give exactly one ruling for each finding, from 1 to {len(questions)}.")

    entries = []
    for number, (finding, forms) in enumerate(questions, 1):
        entries.append(Entry(f"finding {number}", finding_line(finding)))
        for old, new in forms[: FORMS_SHOWN if number <= FINDINGS_SHOWN else 0]:
            entries += [
                Entry("old test", clip(old, 2000) or "(none)"),
                Entry("new test", clip(new, 2000) or "(none)"),
            ]
    task = render(
        "agents/prompts/ruling_task.md",
        request=request_text(events),
        packages=packages,
        diff=Entry("diff", clip(diff, MAX_DIFF_CHARS)),
        entries=entries,
    )
    block = agent.run(user_view(render("agents/prompts/ruling.md"), task), {"RULING": RulingBlock}, accept)
    return [
        finding.model_copy(
            update={
                "standing": "allowed" if ruling.allowed else "refused",
                "reason": one_line(ruling.reason, 600) or "(no reason given)",
            }
        )
        for (finding, _), ruling in zip(
            questions, sorted(block.rulings, key=lambda each: each.id), strict=True
        )
    ]
