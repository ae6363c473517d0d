"""`gitbeat hooks`. The gate is imported only where it runs, so that the hooks of a commit stay quick."""

import sys
from pathlib import Path

import click

from gitbeat.bot.agent_hooks import install as agent_settings
from gitbeat.bot.agent_hooks.hosts import HOSTS
from gitbeat.bot.agent_hooks.turn import answer_host
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.hooks.install import install, uninstall
from gitbeat.hooks.layout import NAMES
from gitbeat.hooks.managers import lines_to_add
from gitbeat.hooks.run import run, updates
from gitbeat.hooks.verdict import remember, rules_at

_AGENTS = click.Choice(list(HOSTS))


@click.group("hooks")
def hooks() -> None:
    """Install, uninstall or run the hooks of git and of coding agents."""


@hooks.command("install")
@click.option("--gate", is_flag=True, help="Also run the quick gate before each push.")
@click.option(
    "--agent",
    "agents",
    type=_AGENTS,
    multiple=True,
    help="Run the quick gate at the end of each of its turns.",
)
def install_hooks(gate: bool, agents: tuple[str, ...]) -> None:
    """Add the hooks, keeping those that are there. With only --agent, git's hooks are left alone.

    Where a hook manager or core.hooksPath owns the folder, or an agent's settings cannot be read, print the lines
    to add and exit with 3.
    """
    checkout = Checkout.around(Path.cwd())
    left = [_install_for_an_agent(checkout, name) for name in dict.fromkeys(agents)]
    if gate or not agents:
        left.append(_install_for_git(checkout, with_gate=gate))
    if any(left):
        click.echo("\n\n".join(filter(None, left)))
        sys.exit(3)


@hooks.command("uninstall")
@click.option("--agent", "agents", type=_AGENTS, multiple=True, help="Remove only this agent's hook.")
def uninstall_hooks(agents: tuple[str, ...]) -> None:
    """Remove the hooks of git and of every agent, and put back what was there."""
    checkout = Checkout.around(Path.cwd())
    if not agents:
        click.echo(uninstall(checkout))
    for name in agents or HOSTS:
        if agent_settings.uninstall(checkout, HOSTS[name]):
            click.echo(f"Removed the hook from {HOSTS[name].file}.")
        elif agents:
            click.echo(f"{HOSTS[name].file} has no hook of gitbeat's.")
    agent_settings.forget_if_unused(checkout)


@hooks.command("run", context_settings={"ignore_unknown_options": True})
@click.argument("name", type=click.Choice([*NAMES, "gate"]))
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def run_hook(name: str, args: tuple[str, ...]) -> None:
    """Run one hook, with the arguments and input that git gives it. `gate` takes those of pre-push."""
    if name == "gate":
        sys.exit(0 if _gate_pushes(args[0] if args else None) else 1)
    run(name, args)


@hooks.command("agent")
@click.argument("agent", type=_AGENTS)
@click.argument("moment", type=click.Choice(agent_settings.MOMENTS))
def agent_hook(agent: str, moment: str) -> None:
    """Answer an agent's hook, with the input that the agent gives it."""
    answer_host(agent, moment)


def _install_for_git(checkout: Checkout, *, with_gate: bool) -> str | None:
    """Return the lines that are left for the person to add."""
    if lines := lines_to_add(checkout):
        gate = '\n\nFor the gate, also have pre-push run this, with git\'s input: gitbeat hooks run gate "$@"'
        return lines + gate if with_gate else lines
    earlier = install(checkout, with_gate=with_gate)
    remember(checkout, "HEAD", rules_at(checkout, "HEAD"))
    click.echo(f"Installed {', '.join(NAMES)} in {checkout.git_dir / 'hooks'}.")
    if with_gate:
        click.echo("The quick gate runs before each push.")
    for hook in earlier:
        click.echo(f"Your earlier {hook.name} still runs first, from {hook}.")
    return None


def _install_for_an_agent(checkout: Checkout, name: str) -> str | None:
    """Return the lines that are left for the person to add."""
    from gitbeat.bot import sandboxing
    from gitbeat.bot.clone_gate.consent import require_consent
    from gitbeat.bot.settings import load_settings

    settings, host = load_settings(), HOSTS[name]
    if checkout.setting(agent_settings.UNCONFINED_KEY) != "true":
        require_consent(
            settings, "The hook runs what an agent wrote, outside that agent's own permission prompts"
        )
    try:
        agent_settings.install(checkout, host, unconfined=not sandboxing.sandbox(settings).bubblewrap)
    except agent_settings.Unreadable as error:
        return str(error)
    click.echo(
        f"Added the hook to {host.file}. It runs the quick gate at the end of each turn of a new session."
    )
    if name == "codex":
        click.echo("Codex skips a new hook until you trust it in /hooks.")
    return None


def _gate_pushes(remote: str | None) -> bool:
    """Return whether each pushed tip that brings a change passes."""
    from gitbeat.bot.cli.gate import as_text, gate_here
    from gitbeat.bot.clone_gate.request import Request
    from gitbeat.bot.terminal import say

    checkout, passed = Checkout.around(Path.cwd()), True
    for update in (each for each in updates(checkout, remote) if each.changed):
        # A tip that goes on from the remote's is judged for what it adds. A new or rewritten branch is judged whole.
        goes_on = update.before and checkout.is_ancestor(update.before, update.tip)
        gated, settings = gate_here(Request(update.tip, update.before if goes_on else None, quickly=True))
        say(as_text(gated, settings))
        passed &= gated.verdict.passed
    if not passed:
        say("\nNothing was pushed. Mend that, or push with --no-verify.")
    return passed
