"""Turns the operator's settings into a sandbox, and says when there is none."""

import os
from pathlib import Path

from gitbeat.bot.settings import Settings, words
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace import host
from gitbeat.core.workspace.addresses import NetworkPolicy, parse_hosts, proxies_in
from gitbeat.core.workspace.sandbox import Sandbox


def sandbox(settings: Settings, *, unattended: bool = False) -> Sandbox:
    """Return the sandbox. Under the server and the bot's Action, which run `unattended`, its network is filtered."""
    setup_env = host.variables_named(words(settings.gitbeat_setup_env))
    agent_env = host.variables_named(words(settings.gitbeat_agent_env))
    network = settings.gitbeat_sandbox_network
    policy = NetworkPolicy(
        parse_hosts(words(settings.gitbeat_sandbox_hosts)), only_listed=network == "listed"
    )
    if settings.gitbeat_sandbox == "bubblewrap":
        _refuse_if_missing(settings)
    if settings.gitbeat_sandbox == "none" or why_missing(settings):
        if policy.only_listed:
            raise GitbeatError(
                "GITBEAT_SANDBOX_NETWORK=listed needs the sandbox, and there is none. "
                "Use bubblewrap, or unset GITBEAT_SANDBOX_NETWORK."
            )
        return host.unconfined(setup_env, agent_env)
    is_filtered = policy.only_listed or (unattended and network == "off")
    if is_filtered:
        proxies_in(setup_env | agent_env)  # One that the filter cannot use is refused now.
    return host.confined(
        setup_env,
        agent_env,
        state=settings.home,
        more_paths=settings.gitbeat_sandbox_paths,
        key_files=_key_files(settings),
        open_network=network == "on",
        policy=policy if is_filtered else None,
    )


def require_sandbox(settings: Settings, *, unattended: bool = True) -> None:
    """Raise unless the sandbox works or the operator has turned it off."""
    _refuse_if_missing(settings)
    sandbox(settings, unattended=unattended)  # A bad setting shows now, and not at the first wake.


def why_missing(settings: Settings) -> str | None:
    """Return why there is no sandbox and what to do. Return None if it works, or if the operator turned it off."""
    if settings.gitbeat_sandbox != "none" and (problem := host.bubblewrap_problem()):
        return f"There is no sandbox: {problem} To run commands without one, set GITBEAT_SANDBOX=none."
    return None


def passed_variables(settings: Settings) -> dict[str, str]:
    """Return the variables that the operator passes to setup or to an agent."""
    return host.variables_named(words(f"{settings.gitbeat_setup_env} {settings.gitbeat_agent_env}"))


def _refuse_if_missing(settings: Settings) -> None:
    if reason := why_missing(settings):
        raise GitbeatError(reason)


def _key_files(settings: Settings) -> list[Path]:
    """Return the keys that are given as paths. A key's own text is too long a name for Path.exists."""
    keys = [key.get_secret_value() for key in (settings.gitbeat_app_key, settings.gitbeat_signing_key) if key]
    names = [os.path.expanduser(key) for key in keys]  # noqa: PTH111 - Path's raises for an unknown user.
    return [Path(name).absolute() for name in names if os.access(name, os.F_OK)]
