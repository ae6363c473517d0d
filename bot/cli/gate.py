"""`gitbeat gate`."""

import json
import shlex
import signal
import sys
from pathlib import Path

import click

from gitbeat.bot import sandboxing
from gitbeat.bot.clone_gate.consent import require_a_reviewer, require_consent
from gitbeat.bot.clone_gate.json_errors import JsonErrorsCommand
from gitbeat.bot.clone_gate.progress import ProgressLines
from gitbeat.bot.clone_gate.request import Request, ReviewRequest, acceptable
from gitbeat.bot.clone_gate.run import GatedClone, gate_clone, is_checked_out
from gitbeat.bot.interrupts import interrupt_on
from gitbeat.bot.settings import Settings, load_settings
from gitbeat.bot.terminal import printable, say
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.gate.code_quality import code_quality
from gitbeat.core.gate.report import layout_values, markdown
from gitbeat.core.heartbeat.checks.without_a_plan import objections, passes, unknowns
from gitbeat.core.heartbeat.commands.amounts import dollars_in
from gitbeat.core.markdown import fit
from gitbeat.core.templates import render
from gitbeat.core.verdict import REFUSABLE, Verdict
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.git import forget_callers_repository


@click.command(cls=JsonErrorsCommand)
@click.argument("commit", required=False)
@click.option(
    "--base",
    metavar="REF",
    help="Compare with the merge base of this. By default, the nearest default or tracked branch.",
)
@click.option("--json", "wants_json", is_flag=True, help="Print the result, or the error, as JSON.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["markdown", "gitlab"]),
    help="Print the text of a comment, or GitLab's code quality report.",
)
@click.option(
    "--quick", is_flag=True, help="Run only the tests nearest to the change, within `quick_seconds`."
)
@click.option(
    "--strict",
    is_flag=True,
    help="Also fail where the proof is unknown, or on a finding about the tests.",
)
@click.option(
    "--accept",
    metavar="WHAT",
    multiple=True,
    help=f"Let this pass: a test's id, a kind of finding ({', '.join(REFUSABLE)}), `proof` where that is unknown, "
    "`review` where that did not end, or `secrets` in an earlier commit.",
)
@click.option("--require-proof", is_flag=True, help="Also fail a change of code that no test proves.")
@click.option(
    "--review", is_flag=True, help="Have the planner's model try to break the change. It needs a key."
)
@click.option(
    "--request",
    "purpose",
    metavar="TEXT",
    help="For --review: what the change is for. By default, the commits' messages.",
)
@click.option("--budget", metavar="USD", help="For --review: the most that it may spend.")
@click.option(
    "--config",
    "config_file",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Use this config, and not the default branch's.",
)
@click.option("--test", metavar="LINE", help="Run the whole suite with this command.")
@click.option("--setup", metavar="LINE", help="Install dependencies with this command.")
@click.option("--timeout", metavar="SECONDS", help="Let one command take this long.")
def gate(
    commit: str | None,
    base: str | None,
    wants_json: bool,
    layout: str | None,
    quick: bool,
    strict: bool,
    accept: tuple[str, ...],
    require_proof: bool,
    review: bool,
    purpose: str | None,
    budget: str | None,
    config_file: Path | None,
    test: str | None,
    setup: str | None,
    timeout: str | None,
) -> None:
    """Check anyone's change, with no key: what its tests prove, and what it does to the tests and the checks.

    With no COMMIT, it takes the checkout as it stands, uncommitted and untracked files included. COMMIT may
    be a range, as in main..topic. It works on a copy, and changes nothing in your clone. Exits with 1 when a
    check fails.
    """
    flags = {"test": test, "setup": setup, "timeout": timeout}
    commands = {key: value for key, value in flags.items() if value is not None}
    if layout and wants_json:
        raise UsageError("Give --json or --format, and not both.")
    if not review and (purpose, budget) != (None, None):
        raise UsageError("--request and --budget are for the review. Add --review.")
    asked = (
        ReviewRequest(purpose or "", budget=None if budget is None else dollars_in(budget))
        if review
        else None
    )
    request = Request(
        commit,
        base,
        config_file=config_file,
        commands=commands,
        accepted=acceptable(accept),
        review=asked,
        quickly=quick,
        needs_proof=require_proof,
    )
    gated, settings = gate_here(request)
    verdict = gated.verdict
    passed = passes(verdict, strict=strict, accepted=accept, require_proof=require_proof)
    if wants_json:
        click.echo(json.dumps(gated.as_json(passed=passed), indent=2))
    elif layout == "markdown":
        say(fit(markdown(gated.head, verdict)))
    elif layout == "gitlab":
        click.echo(json.dumps(code_quality(verdict), indent=2))
    else:
        say(as_text(gated, settings, strict=strict, accept=accept, require_proof=require_proof))
    sys.exit(0 if passed else 1)


def gate_here(request: Request) -> tuple[GatedClone, Settings]:
    """Gate the clone around the current folder, showing how that goes."""
    forget_callers_repository()
    interrupt_on(signal.SIGTERM, signal.SIGHUP)
    progress = ProgressLines()
    try:
        checkout, settings = Checkout.around(Path.cwd()), load_settings()
        if request.review:
            require_a_reviewer(settings)
        elif not is_checked_out(checkout, request):
            require_consent(settings, "This runs the code of a commit that is not checked out")
        with progress.shown():
            return gate_clone(checkout, settings, request, progress), settings
    except KeyboardInterrupt:
        known = ["What is known so far is no verdict:", *(f"  {each}" for each in progress.known)]
        lines = ["Interrupted. Your clone is as it was.", *(known if progress.known else ())]
        raise GitbeatError(printable("\n".join(lines))) from None


def as_text(
    gated: GatedClone,
    settings: Settings,
    *,
    strict: bool = False,
    accept: tuple[str, ...] = (),
    require_proof: bool = False,
) -> str:
    verdict = gated.verdict
    passed = passes(verdict, strict=strict, accepted=accept, require_proof=require_proof)
    return render(
        "gate/layouts/terminal.md",
        gated=gated,
        passed=passed,
        strict_would_fail=passed and not passes(verdict, strict=True, accepted=accept),
        lacks_required_proof=not passes(verdict, strict=False, require_proof=require_proof),
        accept_flags="" if gated.is_empty else _accept_flags(verdict, accept),
        unconfined=settings.gitbeat_sandbox == "none" or bool(sandboxing.why_missing(settings)),
        **layout_values(verdict),
    )


def _accept_flags(verdict: Verdict, accepted: tuple[str, ...]) -> str:
    """Return the flags that would let the change pass `--strict`: by test where they are few, or else by kind."""
    findings = objections(verdict, accepted)
    names = [name for each in findings for name in each.tests or [each.kind]]
    if len(names) > 3:
        names = [each.kind for each in findings]
    names += [each.check for each in unknowns(verdict, accepted)]
    return " ".join(f"--accept {shlex.quote(name)}" for name in dict.fromkeys(names))
