"""The terminal's form of the status comment."""

from collections.abc import Iterator
from textwrap import indent

from gitbeat.core.heartbeat.now import now_doing
from gitbeat.core.heartbeat.report.proof import lines
from gitbeat.core.heartbeat.report.wording import (
    ci_lines,
    ci_summary,
    headline,
    next_step,
    plan_changes,
    tells_ci,
)
from gitbeat.core.log.facts import cost, dollars, fact
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.text import one_line, sentence
from gitbeat.core.verdict import Finding, finding_line


def status_text(state: State) -> str:
    return "\n".join(_lines(state)).strip()


def _lines(state: State) -> Iterator[str]:
    yield f"{state.item}: {headline(state)}"
    if state.ci and tells_ci(state):
        yield from (f"  {line} {url}".rstrip() for line, url in ci_lines(state))
        if not state.ci.checks:
            yield ci_summary(state)
    if state.tasks or tells_ci(state):
        yield ""
    if now := now_doing(state):
        yield f"Now: {now}."
    if state.tasks:
        yield from _packages(state)
    yield ""
    yield from _outcome(state)
    if (baseline := state.branch.baseline) and baseline.result.outcome == "skipped":
        yield sentence(fact(baseline) or "")
    yield from map(sentence, state.warnings)
    yield f"Cost: {cost(state)}"
    yield next_step(state, terminal=True)


def _packages(state: State) -> Iterator[str]:
    plan, planned = state.planning.plan, state.planning.planned
    yield f"{one_line(plan.headline)} (plan {planned.plan_hash[:7]})" if plan and planned else "Repairs"
    for task in state.tasks.values():
        usd = state.accounting.spent.by_task.get(task.id)
        parts = [
            f"  [{'x' if task.commit else ' '}] {task.id} {one_line(task.title, 100)}",
            task.commit[:7] if task.commit else "",
            f"({task.attempts} attempts)" if task.attempts > 1 else "",
            dollars(usd) if usd else "",
        ]
        yield "  ".join(filter(None, parts))
        if state.phase == "awaiting_approval" and not task.commit:
            yield from (f"      {line}" for line in _to_approve(task))


def _to_approve(task: Task) -> Iterator[str]:
    package, prompt = task.package, task.package.prompt
    yield one_line(prompt.objective, 400)
    if prompt.context:
        yield one_line(prompt.context, 1500)
    yield f"risk {task.risk}; may change {', '.join(package.owned.entries)}"
    if package.update:
        yield f"runs first, with the network: {package.update}"
    if package.changes_tests:
        yield f"may change or remove these tests and checks: {', '.join(package.changes_tests)}"
    for each in prompt.acceptance:
        check = each.verify or "judged from the diff"
        if each.holds_already:
            check += "; holds already"
        yield f"{each.id}: {one_line(each.statement)} ({check})"


def _outcome(state: State) -> Iterator[str]:
    if state.is_finished and state.branch.released:
        yield from _evidence(state)
        yield ""
    elif conclusion := state.conclusion:
        yield from (indent(conclusion.text, "  "), *(f"It ran {line}." for line in conclusion.ran), "")
    elif state.phase == "awaiting_answer" and (asked := state.conversation.question):
        yield from ("The planner asks:", indent(asked.question, "  "), "")
    elif state.phase == "awaiting_approval":
        yield from plan_changes(state)
        yield f"It waits because {state.planning.approval_reason}."
    elif state.phase == "escalated" and (stop := state.escalation):
        yield stop.reason
        if stop.detail:
            yield indent(stop.detail.strip(), "  ")
        yield ""


def _evidence(state: State) -> Iterator[str]:
    release, review = state.branch.release, state.branch.review
    ticked = {(each.task, each.criterion) for each in release.ticks} if release else set()
    for line in (each for each in lines(state) if (each.task.id, each.criterion.id) in ticked):
        proof = "held already" if line.proof == "holds" else f"is {line.proof}"
        yield f"{line.task.id} {line.criterion.id} {proof}: {line.summary}"
    for finding in state.findings:
        how = f" ({finding.standing})" if finding.standing != "shown" else ""
        yield f"Look at {finding_line(finding)}{how}" + (finding.reason and f" The planner: {finding.reason}")
    if review and review.problem:
        yield sentence(fact(review) or "")
    yield from review.not_reached if review else ()
    for finding in state.mended:
        yield f"The review caught a fault, which is mended and has its test in {finding.test_file}: {finding.summary}"
    tested = [
        *state.branch.review_findings,
        *(each for each in state.objections if isinstance(each, Finding)),
    ]
    yield from dict.fromkeys(map(_with_its_test, tested))
    for point in review.points if review else ():
        place = (f" of {point.path}" if point.path else "") + (f":{point.line}" if point.line else "")
        yield f"The planner's review{place}: {one_line(point.text, 1000)}"
    for text, author in state.lessons.items():
        yield f"The {author.role} offers a line for .gitbeat/OPS.md: {text}"


def _with_its_test(finding: Finding) -> str:
    from gitbeat.core.templates import render  # It is slow to import, and few items have such a finding.

    return render("review/layouts/terminal.md", finding=finding)
