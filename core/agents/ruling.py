"""The ruling: the planner's model says whether the request calls for what a change did to the tests."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, StrictBool

from gitbeat.core.agents.blocks import BadBlock
from gitbeat.core.agents.entries import Entry
from gitbeat.core.agents.judge import MAX_DIFF_CHARS
from gitbeat.core.agents.loop import Agent, user_view
from gitbeat.core.agents.view import request_text
from gitbeat.core.log.events import Event
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import clip, one_line
from gitbeat.core.verdict import Finding, finding_line

FINDINGS_SHOWN = 20  # with their evidence; the diff has the rest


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
    questions: Sequence[Finding],
    diff: str,
    objection: str | None = None,
) -> list[Finding]:
    """Have the planner rule on findings. It sees their evidence, and of the executor's words only an `objection`."""

    def accept(block: RulingBlock) -> None:
        if sorted(each.id for each in block.rulings) != list(range(1, len(questions) + 1)):
            raise BadBlock(f"Give exactly one ruling for each finding, from 1 to {len(questions)}.")

    entries = []
    for number, finding in enumerate(questions, 1):
        entries.append(Entry(f"finding {number}", finding_line(finding)))
        edit = {"old lines": finding.old, "new lines": finding.new}
        evidence = ({"test": finding.source} if finding.source else edit) | {"failure": finding.output}
        entries += [
            Entry(label, text) for label, text in evidence.items() if text and number <= FINDINGS_SHOWN
        ]
    if objection is not None:
        entries.append(Entry("executor's objection", objection))
    task = render(
        "agents/prompts/ruling_task.md",
        request=request_text(events),
        packages=packages,
        diff=Entry("diff", clip(diff, MAX_DIFF_CHARS)),
        entries=entries,
    )
    system = render(f"agents/prompts/{'ruling' if objection is None else 'dispute'}.md")
    block = agent.run(user_view(system, task), {"RULING": RulingBlock}, accept)
    return [
        finding.model_copy(
            update={
                "standing": "allowed" if ruling.allowed else "refused",
                "reason": one_line(ruling.reason, 600) or "(no reason given)",
            }
        )
        for finding, ruling in zip(questions, sorted(block.rulings, key=lambda each: each.id), strict=True)
    ]
