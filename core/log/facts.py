"""Each fact's one wording, for the planner, the thread, the pull request and the terminal alike."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Background
from gitbeat.core.log.state import State
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import count, listed, one_line
from gitbeat.core.verdict import CheckResult, Verdict

REPAIR_CAUSES = {
    "release": "the release gate failed",
    "asked": "a fix was asked for",
    "review": "a review asks for changes",
    "planner_review": "the planner's review found a fault",
    "ci": "CI failed",
    "conflict": "the base does not merge cleanly",
    "suggestion": "a review suggests it",
    "backport": "a backport was asked for",
}
_ENDINGS = {
    "merged": "the work was merged",
    "deleted": "the issue was deleted",
    "replaced": "another backport was asked for",
}
NO_CHANGE = {
    "answer": "it is a question",
    "duplicate": "it is a duplicate",
    "already_fixed": "it is already fixed",
    "cannot_reproduce": "it could not be reproduced",
}
_DOUBTS = {
    "gate": "another runner's verdict is not taken on trust, so the gate runs again",
    "release": "another runner's verdict is not taken on trust, so the release gate runs again",
    "pull_gate": "another runner's verdict is not taken on trust, so the pull request is gated again",
    "plan": "the log lets the plan run unapproved, which the repository's policy does not",
    "approval": "the log holds an approval that no writer's comment bears out, so it is asked for again",
    "waiver": "the log holds a waiver that no writer's comment bears out, so it does not count",
    "budget": "the log holds a budget that no writer's comment bears out, so it is cut",
    "order": "the log asks for work that no comment vouches for, so only the threads and CI are believed",
}
CI_IS = {
    "passed": "passed",
    "failed": "failed",
    "running": "is running",
    "waiting": "waits for approval",
    "not_started": "has not started",
    "unknown": "has no result",
}
_ABOUT_CI = {
    "rerun": "is being run again",
    "base_red": "fails as it does on the base, so no repair is tried",
    "unmendable": "fails for a reason that code cannot mend, so no repair is tried",
    "failed": "needs a repair",
}


def fact(event: ev.Event) -> str | None:
    """Say what happened in one line, never in a model's own words. Bookkeeping gives None."""
    line = _fact(event)
    if line and isinstance(event, Background) and event.left_out:
        return f"{line}; left out: {'; '.join(event.left_out)}"
    return line


def _fact(event: ev.Event) -> str | None:
    who = event.actor.name or "a person"
    match event:
        case ev.Requested():
            return f"{who} asked for {'the next package' if event.mode == 'next' else 'a ' + event.mode}"
        case ev.Asked(plain=True):
            return f"{who} spoke to the bot"
        case ev.BackportRequested():
            return f"{who} asked for a backport of #{event.pull} to {code(event.base)}"
        case ev.Concluded(kind="no_backport"):
            return f"no backport was made: {event.text}"
        case ev.Concluded():
            return f"the {event.actor} found no change to make: in its view, {NO_CHANGE[event.kind]}"
        case ev.Asked():
            return f"{who} asked {'a question' if event.mode == 'query' else 'for a review'}"
        case ev.Retried():
            return f"{who} asked for a retry"
        case ev.Waived():
            return f"{who} waived `{event.check}`{f' for {event.task}' if event.task else ''}: {one_line(event.reason)}"
        case ev.Paused() | ev.Resumed():
            return f"{who} {event.type} the work"
        case ev.BaseChecked() if event.result.outcome == "failed":
            return f"the suite is red on {event.commit[:7]}, before any change: {event.result.summary}"
        case ev.BaseChecked() if event.result.caveat == "red_base":
            tests = listed((code(one_line(test, 120)) for test in event.result.tests), 3)
            return f"the suite is red on {event.commit[:7]}, before any change, so these may go on failing: {tests}"
        case ev.BaseChecked() if event.result.outcome == "skipped" and event.result.command:
            return f"on {event.commit[:7]}, {event.result.summary}"
        case ev.BaseChecked() if event.result.outcome == "skipped":
            return "the repository has no test command: set `commands.test` in .gitbeat/config.yaml"
        case ev.PacketGenerated() if event.moved:
            moves = (f"{code(old)} → {code(new)}" for old, new in event.moved.items())
            return f"{event.task} follows what moved: {listed(moves, 3)}"
        case ev.Rebound():
            return (
                f"the {event.actor} {'found new paths' if event.paths else 'gave guidance'} for {event.task}"
            )
        case ev.Replanned() if event.how != "none":
            how = {"approach": "with another approach", "takeover": "for the planner's model to implement"}
            return (
                f"{event.task} was stuck, and was replanned {how.get(event.how, 'as ' + listed(event.into))}"
            )
        case ev.Blocked():
            return f"{event.task} attempt {event.attempt} is blocked, by the executor's own report"
        case ev.Amended(how="plan" | "repair"):
            return f"the {event.actor} amended the {event.how} for {event.task}"
        case ev.Resubmitted():
            return f"the last attempt at {event.task} is kept, and goes to the gate"
        case ev.FixAdded():
            return f"repair package {event.package.id} added, since {REPAIR_CAUSES[event.cause]}"
        case ev.Rescued():
            return f"the last attempt at {event.task} is kept as {event.commit[:7]} under `{event.ref}`"
        case ev.Replied():
            return f"{who} replied"
        case ev.Relayed():
            return "the reporter answered, as someone without write permission"
        case ev.PlanKept():
            return f"plan {event.plan_hash[:7]} stays as it is"
        case ev.Approved():
            return f"{who} approved plan {event.plan_hash[:7]}"
        case ev.Ended(how="stopped"):
            return f"{who} stopped the work"
        case ev.Ended(how="transferred"):
            return f"the issue was transferred to {event.to or 'a repository that the bot cannot read, or deleted'}"
        case ev.Ended():
            return _ENDINGS.get(event.how) or f"#{event.where} was closed"
        case ev.Planned():
            packages = count(len(event.plan.work_packages), "package")
            by = f"the {event.actor}" if event.actor.role == "planner" else who
            return f"plan {event.plan_hash[:7]} of {packages} written by {by} against {event.plan_base_commit[:7]}"
        case ev.Outlined():
            phases, assignments = len(event.outline.phases), len(event.outline.assignments)
            sizes = f"{count(phases, 'phase')} and {count(assignments, 'assignment')}"
            return f"the {event.actor} outlined the request as {sizes}"
        case ev.Elaborated() if not event.result:
            return f"{event.assignment} is a stub (`elaboration_failed`): {event.reason}"
        case ev.PhaseCompleted():
            return f"phase {event.phase} elaborated: {count(event.assignments, 'assignment')}, {event.failures} failed"
        case ev.PlanCommitted():
            return f"plan {event.plan_hash[:7]} committed as {event.commit[:7]}"
        case ev.PlanWithheld():
            return f"the plan stays in the log alone, since its commit fails {event.failure}"
        case ev.Noted():
            return event.text
        case ev.Questioned():
            return f"the {event.actor} asked a question"
        case ev.ApprovalRequested():
            return f"plan {event.plan_hash[:7]} waits for approval: {event.reason}"
        case ev.Discarded():
            return f"an attempt at {event.task} was set aside and does not count: {event.reason}"
        case ev.Gated():
            return f"{event.task} attempt {event.attempt} {_outcome(event.verdict, 'the gate')}"
        case ev.Committed():
            by = f"by the executor ({event.executor})" if event.executor else "with no model"
            return f"{event.task} committed as {event.commit[:7]} {by}"
        case ev.Reviewed() if event.problem:
            return f"{event.head[:7]} was not reviewed: {event.problem}"
        case ev.Reviewed():
            return f"the {event.actor} reviewed {event.head[:7]}: {_points(event)}"
        case ev.ReleaseGated():
            notes = [
                f"{tick.task} {tick.criterion} is {tick.proof}"
                for tick in event.ticks
                if tick.proof.startswith("un")
            ]
            return f"{event.head[:7]} {_outcome(event.verdict, 'the release gate', *filter(None, [listed(notes)]))}"
        case ev.PullOpened():
            return f"pull request #{event.number} opened{' as a draft' if event.draft else ''}"
        case ev.Escalated():
            return f"stopped for a person: {event.reason}"
        case ev.Doubted():
            return _DOUBTS[event.what]
        case ev.Closed():
            return "the work item is closed"
    return _of_the_branch(event, who)


def _points(review: ev.Reviewed) -> str:
    number = len(review.points) + len(review.findings)
    parts = [f"{count(number, 'point')}, {len(review.objections)} blocking" if number else "no objection"]
    if review.findings:
        parts.append(f"{len(review.findings)} with a test that fails")
    if review.dropped:
        parts.append(f"{count(len(review.dropped), 'claim')} dropped after a check")
    return ", ".join(parts)


def _of_the_branch(event: ev.Event, who: str) -> str | None:
    match event:
        case ev.Pushed():
            return f"the branch is at {event.commit[:7]}, with {count(event.commits, 'commit')} by {who}"
        case ev.Rewound():
            return f"a person {f'rewrote the branch to {event.commit[:7]}' if event.commit else 'deleted the branch'}"
        case ev.PushGated():
            return f"the push to {event.head[:7]} {_outcome(event.verdict, 'the gate')}"
        case ev.GateRequested() if event.actor.role == "operator":
            return f"{who} asked for {'a review of' if event.review else 'the gate on'} {event.head[:7]}"
        case ev.PullGated() if event.verdict:
            return f"{event.head[:7]} of #{event.pull} {_outcome(event.verdict, 'the gate')}"
        case ev.PullGated():
            return f"{event.head[:7]} of #{event.pull} could not be gated: {one_line(event.problem, 400)}"
        case ev.Retargeted():
            return f"the pull request now goes into {code(event.base)}"
        case ev.BaseMoved(conflicts=[], drift=[]):
            return f"the base moved to {event.commit[:7]}, and GitHub reports a conflict"
        case ev.BaseMoved():
            how = "conflicts in" if event.conflicts else "changes"
            paths = listed(map(code, event.conflicts or event.drift))
            return f"the base moved to {event.commit[:7]}, which {how} {paths}"
        case ev.SyncRequested():
            return f"{who} asked for the base to be merged in"
        case ev.Synced() if event.commit and event.verdict:
            return f"{event.merged[:7]} merged in as {event.commit[:7]}, which {_outcome(event.verdict, 'the gate')}"
        case ev.Synced(before_any_commit=True):
            return f"the work goes on from the base's {event.merged[:7]}"
        case ev.Synced():
            return f"the branch already holds the base's {event.merged[:7]}"
        case ev.FixRequested(package=WorkPackage()):
            return f"the planner planned the change that {who} asked for"
        case ev.FixRequested(cause="asked" | "review"):
            inline = sum(bool(note.path) for note in event.notes)
            notes = f", with {count(inline, 'inline comment')}" if inline else ""
            return (
                f"{who} {'asked for a fix' if event.cause == 'asked' else 'reviewed the pull request'}{notes}"
            )
        case ev.Declined():
            return f"{event.task} committed nothing, and was dropped"
        case ev.CiChecked(outcome="passed"):
            return f"CI passed on {event.head[:7]}"
        case ev.CiChecked():
            names = [name for name in event.checks.values() if name not in event.excused] or event.excused
            return f"CI on {event.head[:7]} at {listed(map(code, names))} {_ABOUT_CI[event.outcome]}"
        case ev.CiSeen(state="absent"):
            return f"no CI was found for {event.head[:7]}"
        case ev.CiSeen(state="passed"):
            skipped = f", and {event.skipped} skipped" if event.skipped else ""
            return f"CI passed on {event.head[:7]} ({count(event.passed, 'check')}{skipped})"
        case ev.CiSeen():
            which = listed(code(check.name) for check in event.checks if check.state == event.state)
            return f"CI {CI_IS[event.state]} on {event.head[:7]}: {which}"
        case ev.Reopened():
            return "the pull request was reopened"
    return None


def evidence(event: ev.Event) -> str:
    """Return the telling part of the output behind a failure's fact."""
    match event:
        case ev.Gated() | ev.ReleaseGated() | ev.PushGated() if event.verdict.failure:
            return event.verdict.failure.output
        case ev.BaseChecked():
            return event.result.output
    return ""


def check_line(result: CheckResult) -> str:
    criterion = f" ({result.criterion})" if result.criterion else ""
    return f"`{result.check}`{criterion}: {result.summary}"


def cost(state: State) -> str:
    runs = state.accounting.spent.runs
    if runs and all(run.usd is None for run in runs):
        return "unknown (`command:` agents report none)"
    line = dollars(state.accounting.spent.usd) + (
        f" of {dollars(state.accounting.budget.usd)}" if state.accounting.budget else ""
    )
    if runs:
        line += f" ({', '.join(f'{role} {dollars(usd)}' for role, usd in state.accounting.spent.by_role.items())})"
    if unpriced := sorted({run.model for run in runs if not run.priced}):
        line += f"; {', '.join(unpriced)} has no known price and is charged at a high rate"
    return line


def dollars(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    return f"${usd:.3f}" if 0 < usd < 0.1 else f"${usd:.2f}"


def _outcome(verdict: Verdict, gate: str, *more: str) -> str:
    if verdict.failure:
        return f"failed {gate} at {check_line(verdict.failure)}"
    passed = dict.fromkeys(
        result.check
        for result in verdict.checks
        if result.outcome == "passed" and result.caveat != "red_base" and not result.findings
    )
    notes = [f"`{result.check}` waived" for result in verdict.checks if result.outcome == "waived"]
    unread = (
        each
        for each in verdict.checks
        if each.outcome == "skipped" and each.check in ("secrets", "tampering")
    )
    notes += map(check_line, unread)
    notes += ["the suite is flaky" for result in verdict.checks if result.caveat == "flaky"]
    notes += [
        f"{each.criterion} proves nothing new" for each in verdict.checks if each.caveat == "nothing_new"
    ]
    notes += [f"`{each.check}` is red as on the base" for each in verdict.checks if each.caveat == "red_base"]
    notes += [f"`{each.kind}` {each.standing}" for each in verdict.findings if each.standing != "waived"]
    notes += more
    return f"passed {gate} ({'; '.join([', '.join(passed) or 'with nothing to run', *dict.fromkeys(notes)])})"
