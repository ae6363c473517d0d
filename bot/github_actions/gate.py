"""The Action's `command: gate`. It reads the checkout and the event, and needs no token."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gitbeat.bot.clone_gate.consent import require_a_reviewer
from gitbeat.bot.clone_gate.request import Request, ReviewRequest, acceptable
from gitbeat.bot.clone_gate.revisions import DEEPEN, find_commit
from gitbeat.bot.clone_gate.run import gate_clone
from gitbeat.bot.github.router import text_at
from gitbeat.bot.github_actions import console
from gitbeat.bot.github_actions.report import append
from gitbeat.bot.github_actions.trigger import payload
from gitbeat.bot.settings import Settings, words
from gitbeat.core.errors import UsageError
from gitbeat.core.gate.report import checks_of, headline, markdown, not_checked
from gitbeat.core.heartbeat.checks.without_a_plan import objections, passes, unknowns
from gitbeat.core.log.facts import check_line
from gitbeat.core.markdown import fit, inline
from gitbeat.core.templates import render
from gitbeat.core.text import sentence
from gitbeat.core.workspace.checkout import Checkout


def gate_checkout(settings: Settings) -> bool:
    """Gate the job's checkout, and tell whether it passes."""
    strict, accepted = _is_on("strict"), _accepted()
    event = payload()
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise UsageError(
            "Use the `pull_request` event: `pull_request_target` would run a fork's code beside secrets."
        )
    if not Path(".git").exists():
        raise UsageError(
            "There is no checkout. Add actions/checkout before this step, with `fetch-depth: 0`."
        )
    checkout = Checkout.around(Path.cwd())
    default = f"refs/remotes/origin/{text_at(event, 'repository.default_branch')}"
    if not checkout.resolve(default):
        raise UsageError("The default branch is not in the checkout. Give actions/checkout `fetch-depth: 0`.")
    head, base = _ends(checkout, event)
    # An earlier step may have run the change's code, so no file in the checkout is taken for a config.
    request = Request(head or "HEAD", base, default_branch=default, trusts_checkout=False, accepted=accepted)
    if _is_on("review"):
        require_a_reviewer(settings)
        description = "\n\n".join(text_at(event, f"pull_request.{part}") for part in ("title", "body"))
        request = replace(request, review=ReviewRequest(description=description.strip()))
    gated = gate_clone(checkout, settings, request)
    verdict = gated.verdict
    passed, failing = (
        passes(verdict, strict=strict, accepted=accepted),
        objections(verdict, accepted) if strict else [],
    )
    for result in checks_of(verdict):
        if result.outcome == "failed":
            console.annotate("error", f"{check_line(result)}\n{result.output}".strip())
    for finding in verdict.findings:
        level: console.Level = "error" if finding in failing else "warning" if finding.refuses else "notice"
        text = render("review/layouts/terminal.md", finding=finding) if finding.source else finding.summary
        console.annotate(level, text, file=finding.path, line=finding.line, title=finding.kind)
    assert verdict.proof
    for result in unknowns(verdict, accepted) if strict else ():
        console.annotate("error", f"The {result.check} is unknown: {result.summary}.")
    if gated.is_empty and not strict:
        console.annotate("warning", sentence(verdict.proof.summary))
    notes = [f"The base is {gated.base_name}.", *gated.notes]
    console.log(
        "\n".join([headline(verdict), *notes, *(f"Not checked: {each}" for each in not_checked(verdict))])
    )
    append(
        "GITHUB_STEP_SUMMARY", fit("\n\n".join([markdown(gated.head, verdict), *map(inline, notes)])) + "\n"
    )
    result_json = json.dumps(gated.as_json(passed=passed))
    append("GITHUB_OUTPUT", f"proof={verdict.proof.proof}\nresult={result_json}\n")
    return passed


def _ends(checkout: Checkout, event: object) -> tuple[str, str | None]:
    """Return the head and the base that the event names. With no base, the default branch serves."""
    if into := text_at(event, "pull_request.base.ref"):
        return text_at(event, "pull_request.head.sha"), f"refs/remotes/origin/{into}"
    if base := text_at(event, "merge_group.base_sha"):
        return text_at(event, "merge_group.head_sha"), base
    if os.environ.get("GITHUB_EVENT_NAME") == "push":
        return "HEAD", _before_push(checkout, event)
    return "HEAD", None


def _before_push(checkout: Checkout, event: object) -> str | None:
    before = text_at(event, "before")
    if not before.strip("0"):  # the branch is new
        return None
    if not find_commit(checkout, before):
        if checkout.is_shallow():
            raise UsageError(f"The commit before this push is not in the checkout. {DEEPEN}")
        return None  # a force-push dropped it
    if checkout.is_ancestor(before, "HEAD"):
        return before
    # This was a force-push. The default branch cannot be its own base, so there the old head still serves.
    is_default = text_at(event, "ref") == f"refs/heads/{text_at(event, 'repository.default_branch')}"
    return before if is_default and checkout.merge_base(before, "HEAD") else None


def _is_on(name: str) -> bool:
    value = os.environ.get(f"INPUT_{name.upper()}", "").strip().lower()
    if value not in ("", "true", "false"):
        raise UsageError(f"Set the input {name} to true or false.")
    return value == "true"


def _accepted() -> Sequence[str]:
    # A test's id may hold spaces, so it has a line to itself.
    lines = map(str.strip, os.environ.get("INPUT_ACCEPT", "").splitlines())
    accepted = [name for line in lines for name in ([line] if "::" in line else words(line))]
    return acceptable(accepted)
