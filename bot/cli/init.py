"""`gitbeat init`."""

from pathlib import Path

import click

from gitbeat.bot.settings import load_settings
from gitbeat.bot.starter.files import starter_files, write_new
from gitbeat.bot.starter.layout import fill
from gitbeat.bot.starter.source import action_source
from gitbeat.bot.starter.workflow import (
    GATE_PATH,
    SWEEP_PATH,
    WORKFLOW_PATH,
    gate_workflow,
    remaining_steps,
    sweep_workflow,
    workflow,
)
from gitbeat.bot.terminal import say
from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.errors import UsageError
from gitbeat.core.project.survey import survey_checkout
from gitbeat.core.workspace.checkout import Checkout


@click.command()
@click.option("--actions", is_flag=True, help="Also write the workflow that runs the bot in GitHub Actions.")
@click.option("--gate", is_flag=True, help="Also write the workflow that gates pull requests, with no key.")
@click.option(
    "--source",
    metavar="OWNER/REPO@REF",
    help="Where the workflow gets gitbeat. By default, the git URL that it was installed from.",
)
def init(actions: bool, gate: bool, source: str | None) -> None:
    """Write .gitbeat/config.yaml, OPS.md and the schemas from what the repository holds.

    A file that exists is never overwritten.
    """
    if source is not None and not (actions or gate):
        raise UsageError("--source is for the workflow. Add --actions or --gate.")
    checkout = Checkout.around(Path.cwd())
    found = survey_checkout(checkout)
    files, remaining = starter_files(found), None
    if actions or gate:
        source = action_source(source, load_settings().github_server_url)
        if actions:
            files[WORKFLOW_PATH] = workflow(checkout.root, source, checkout.config())
            # The sweep calls the other workflow, and one that an earlier release wrote cannot be called.
            if not (checkout.root / WORKFLOW_PATH).exists():
                files[SWEEP_PATH] = sweep_workflow()
        if gate:
            files[GATE_PATH] = gate_workflow(source, checkout.config())
    written = write_new(checkout.root, files)
    if source and actions:
        remaining = remaining_steps(checkout.root, source, written=WORKFLOW_PATH in written)
    elif gate:
        remaining = f"Next: read {CONFIG_PATH}, commit .gitbeat/ and {GATE_PATH}, and push them to the default branch."
    is_ignored = not checkout.git.attempt("check-ignore", "--quiet", CONFIG_PATH).code
    report = fill(
        "report.md",
        found=found,
        files=files,
        written=written,
        config=CONFIG_PATH,
        remaining=remaining,
        is_ignored=is_ignored,
    )
    say(report.rstrip())
