"""Asks the planner's model what a change breaks, and has plain code check each test that it offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, Field

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.entries import Entry, note_entries
from gitbeat.core.agents.judge import MAX_DIFF_CHARS
from gitbeat.core.agents.loop import MAX_TURNS, Agent, user_view
from gitbeat.core.agents.meter import BudgetSpent, Meter
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.report import RESULTS
from gitbeat.core.packet.notes import repository_notes
from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.review.claims import Claim
from gitbeat.core.review.confirm import confirm
from gitbeat.core.review.sides import Sides
from gitbeat.core.review.surroundings import Surroundings
from gitbeat.core.review.toolbox import ReviewersToolbox
from gitbeat.core.templates import render
from gitbeat.core.text import clip, count, one_line
from gitbeat.core.verdict import ChangedTest, Finding, Point, Review, finding_line
from gitbeat.core.workspace.preparation import prepare

LAST_SHARE = 0.25  # With this much of its money left, the reviewer is told to finish.


class Block(BaseModel):
    summary: str = Field(
        max_length=2000, description="For the pull request: what changed and why, in two or three sentences."
    )
    points: list[Claim] = Field([], max_length=20, description="None, if all is well.")
    not_reached: list[str] = Field([], description="The parts of the change that you did not get to.")


class ReviewersAnswer(BaseModel):
    heading: str
    text: str = Field(description="One to three sentences.")


class BlockWithAnswers(Block):
    answers: list[ReviewersAnswer] = Field(
        [], description="For the template's headings that apply to this change."
    )


@dataclass(frozen=True)
class Brief:
    """What the reviewer is told, besides the change."""

    request: str  # as labelled entries
    tests: Sequence[ChangedTest]  # This and the findings are the gate's report.
    findings: Sequence[Finding]
    packages: Sequence[WorkPackage] = ()
    is_a_persons_plan: bool = False
    remarks: Sequence[str] = ()  # the executor's
    earlier: Sequence[str] = ()  # what became of the points of an earlier review
    template: str = ""  # of the pull request
    headings: Sequence[str] = ()  # those of the template that it is to fill in

    @property
    def quotable(self) -> str:
        """Return what a claim may quote as the request. A plan's objectives restate it, and a person's plan is it."""
        prompts = [package.prompt for package in self.packages]
        criteria = (each.statement for package in self.packages for each in package.criteria)
        contexts = (each.context for each in prompts if self.is_a_persons_plan)
        return "\0".join(
            [self.request, *criteria, *(each.objective for each in prompts), *filter(None, contexts)]
        )


@dataclass(frozen=True)
class Found:
    review: Review
    findings: list[Finding] = field(default_factory=list)
    answers: Mapping[str, str] = field(default_factory=dict)
    has_untried: bool = False  # A claim's test could not be run, so the claim may be true.


def review_change(agent: Agent, gate: GateInput, brief: Brief) -> Found:
    """Have a model try to break the change. It reads in its own worktree, and its tests run in the gate's."""
    sides, shell = Sides(gate), agent.toolbox.shell
    around = Surroundings(Split(gate.store, gate.base_tree, gate.tree, sides.roles))
    diff, has_own_tools = around.diff(), agent.model.provider == "command"
    if has_own_tools:
        prepare(shell, gate.base, gate.tree)
    else:
        shell.worktree.reset(gate.base, gate.tree)
    hurry = _Hurry(agent.meter, agent.meter.usd_left * LAST_SHARE)
    reviewer = replace(agent, toolbox=ReviewersToolbox(shell, gate.tree, sides=sides), news=hurry.news)
    view = user_view(
        render("review/prompts/review.md", has_own_tools=has_own_tools), _task(gate, brief, around, diff)
    )
    try:
        block = reviewer.run(view, {"REVIEW": BlockWithAnswers if brief.headings else Block})
    except (ModelError, BudgetSpent) as error:
        return Found(Review(problem=one_line(str(error), 300) or "the budget is spent"))
    shell.doing("the review's tests are running")
    checked = confirm(sides, [each for each in block.points if each.kind and each.test], brief.quotable)
    not_reached = [f"The reviewer did not get to: {one_line(each, 300)}" for each in block.not_reached[:5]]
    if len(diff) > MAX_DIFF_CHARS:
        not_reached.append(
            f"The reviewer was shown {MAX_DIFF_CHARS:,} of the diff's {len(diff):,} characters."
        )
    if checked.untried:
        not_reached.append(
            f"The test command gave no result for {count(checked.untried, 'new file')} of the reviewer's tests, "
            "so a fault may have gone unshown. The command must collect new files of tests."
        )
    if hurry.lacking:
        not_reached.append(f"The reviewer was told to finish, since its {hurry.lacking} had nearly run out.")
    opinions = [
        Point(text=each.text, path=each.path, line=each.line, blocking=each.blocking)
        for each in block.points
        if not (each.kind and each.test)
    ]
    review = Review(summary=block.summary, points=opinions, dropped=checked.dropped, not_reached=not_reached)
    answers = block.answers if isinstance(block, BlockWithAnswers) else []
    return Found(
        review, checked.findings, {each.heading: each.text for each in answers}, bool(checked.untried)
    )


@dataclass
class _Hurry:
    """Tells the reviewer to finish while it can still pay for its answer, and remembers what ran short."""

    meter: Meter
    reserve: float
    turns: int = 0
    lacking: str = ""

    def news(self) -> str:
        self.turns += 1
        if self.turns >= MAX_TURNS - 3:
            self.lacking = "turns"
        elif self.meter.usd_left <= self.reserve:
            self.lacking = "budget"
            return render("review/prompts/finish.md")
        return ""


def _task(gate: GateInput, brief: Brief, around: Surroundings, diff: str) -> str:
    tests = (
        f"{each.change} {each.id}: {RESULTS.get(each.result or '', 'no result')}" for each in brief.tests
    )
    example = around.example()
    entries = [
        Entry(
            "diff, without any tests, lock files and generated files beside the code",
            clip(diff, MAX_DIFF_CHARS),
        ),
        Entry("what the change does to the tests", clip("\n".join(tests), 4000)),
        *(Entry("finding", _with_evidence(each)) for each in brief.findings[:20]),
        Entry("lines that use what changed", "\n".join(around.uses())),
        Entry("lines that resemble what was replaced", "\n".join(around.lookalikes())),
        Entry("test command", gate.config.commands.test or ""),
        *([Entry(f"a file of tests begins ({one_line(example[0])})", example[1])] if example else []),
        *note_entries(repository_notes(gate.store, gate.base, Scope(around.paths))[0]),
        *(Entry("executor's remark", clip(each, 500)) for each in brief.remarks[:10]),
        *(Entry("earlier point", each) for each in brief.earlier),
        Entry("pull request template", brief.template if brief.headings else ""),
    ]
    return render(
        "review/prompts/task.md",
        request=brief.request,
        packages=brief.packages,
        diff="\n".join(str(each) for each in entries if each.text),
        headings=brief.headings,
        is_repaired=bool(brief.earlier),
    )


def _with_evidence(finding: Finding) -> str:
    evidence = [
        f"{sign} {clip(text, 400)}" for sign, text in (("-", finding.old), ("+", finding.new)) if text
    ]
    return "\n".join([f"{finding_line(finding)} ({finding.standing})", *evidence])
