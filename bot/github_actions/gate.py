"""The Action's `command: gate`. It reads the checkout and the event, and needs no token."""

import json
import os
from pathlib import Path

from gitbeat.bot.clone_gate import gate_clone
from gitbeat.bot.github.router import text_at
from gitbeat.bot.github_actions import console
from gitbeat.bot.github_actions.report import append
from gitbeat.bot.github_actions.trigger import payload
from gitbeat.bot.settings import Settings, words
from gitbeat.core.config import CONFIG_PATH, load_config
from gitbeat.core.errors import UsageError
from gitbeat.core.gate.anyone import objections, passes
from gitbeat.core.gate.report import as_json, checks_of, headline, markdown
from gitbeat.core.log.facts import check_line
from gitbeat.core.log.shapes import REFUSABLE
from gitbeat.core.markdown import fit
from gitbeat.core.workspace.checkout import Checkout


def gate_checkout(settings: Settings) -> bool:
    """Whether it passes."""
    strict, accepted = _inputs()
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
    # The default branch's config, so that no change chooses its own checks.
    content = checkout.read(default, CONFIG_PATH)
    head, into = text_at(event, "pull_request.head.sha"), text_at(event, "pull_request.base.ref")
    config = None if content is None else load_config(content)
    gated = gate_clone(
        checkout, settings, config, head or "HEAD", f"refs/remotes/origin/{into}" if into else default
    )
    verdict = gated.verdict
    passed, failing = (
        passes(verdict, strict=strict, accepted=accepted),
        objections(verdict, accepted) if strict else [],
    )
    for result in checks_of(verdict):
        if result.outcome == "failed":
            console.annotate("error", f"{check_line(result)}\n{result.output}".strip())
    for finding in verdict.findings:
        level: console.Level = (
            "error" if finding in failing else "warning" if finding.kind in REFUSABLE else "notice"
        )
        console.annotate(level, finding.summary, file=finding.path, line=finding.line, title=finding.kind)
    assert verdict.proof
    if strict and verdict.proof.proof == "unknown":
        console.annotate("error", f"The proof is unknown: {verdict.proof.summary}.")
    console.log(headline(verdict))
    append("GITHUB_STEP_SUMMARY", fit(markdown(gated.head, verdict)) + "\n")
    result_json = json.dumps(as_json(verdict, gated.head, passed=passed))
    append("GITHUB_OUTPUT", f"proof={verdict.proof.proof}\nresult={result_json}\n")
    return passed


def _inputs() -> tuple[bool, list[str]]:
    strict, accepted = (
        os.environ.get("INPUT_STRICT", "").strip().lower(),
        words(os.environ.get("INPUT_ACCEPT", "")),
    )
    if strict not in ("", "true", "false"):
        raise UsageError("Set the input strict to true or false.")
    if not set(accepted) <= set(REFUSABLE):
        raise UsageError(f"The input accept takes any of: {', '.join(REFUSABLE)}.")
    return strict == "true", accepted
