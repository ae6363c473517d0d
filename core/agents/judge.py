"""The judge: the planner's model, shown one diff and the criteria that no command can check."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field, StrictBool

from gitbeat.core.agents.blocks import BadBlock
from gitbeat.core.agents.entries import Entry
from gitbeat.core.agents.loop import Agent, NoResult, user_view
from gitbeat.core.plan.model import Criterion, WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import clip, one_line
from gitbeat.core.verdict import CheckResult

MAX_DIFF_CHARS = 60_000


class JudgesReply(BaseModel):
    id: str
    reason: str = Field(description="The evidence, in a sentence or two.")
    met: StrictBool


class VerdictBlock(BaseModel):
    criteria: list[JudgesReply]


def judge(
    agent: Agent, package: WorkPackage, criteria: Sequence[Criterion], diff: str, request: str
) -> Iterator[CheckResult]:
    ids = [criterion.id for criterion in criteria]

    def accept(verdict: VerdictBlock) -> None:
        if sorted(judgement.id for judgement in verdict.criteria) != sorted(ids):
            raise BadBlock(f"Give exactly one judgement for each of: {', '.join(ids)}.")

    task = render(
        "agents/prompts/judge_task.md",
        package=package,
        criteria=criteria,
        request=request,
        context=Entry("the task's context", package.prompt.context or ""),
        diff=Entry("diff", clip(diff, MAX_DIFF_CHARS)),
    )
    try:
        verdict = agent.run(
            user_view(render("agents/prompts/judge.md"), task), {"VERDICT": VerdictBlock}, accept
        )
    except NoResult as error:
        yield CheckResult(
            check="judged",
            outcome="failed",
            summary=one_line(f"no readable verdict. {error}", 300),
            criterion=ids[0],
        )
        return
    for judgement in verdict.criteria:
        yield CheckResult(
            check="judged",
            outcome="passed" if judgement.met else "failed",
            summary=f"the judge ({agent.model.label}) said {'yes' if judgement.met else 'no'}",
            criterion=judgement.id,
            output=clip(judgement.reason, 1000),
        )
