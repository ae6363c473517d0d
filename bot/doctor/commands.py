"""Runs the repository's commands as the gate would, and tells apart the reasons why one fails."""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress

from gitbeat.bot import sandboxing
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.settings import Settings
from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.run import require_a_suite_that_sees
from gitbeat.core.gate.runs import Run, as_run
from gitbeat.core.text import count, listed, one_line
from gitbeat.core.workspace.preparation import set_up_anew
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.worktree import Worktrees

_MISSING_PROGRAM = re.compile(
    r"""(?m)([^\s:]+): (?:command )?not found$|env: .([^\s'\u2019]+).: No such file|make.*?: (\S+): No such file"""
    r"""|python[\d.]*: No module named (\S+)|Failed to spawn: `(\S+)`|Command "(\S+)" not found"""
)
_MISSING_PACKAGE = re.compile(
    r"""No module named '([\w.]+)'|Cannot find (?:module|package) '([^./'][^']*)'"""
)
_TOO_OLD = re.compile(
    r"requires a different Python|[Rr]equires Python ?[>=]|No interpreter found for"
    r"|Unsupported engine|UNSUPPORTED_ENGINE"
    r"|engine \"node\" is incompatible|requires (?:at least )?Node|requires (?:go|rustc) |node: bad option"
    r"|No such built-in module: node:|Could not find '[^']*\*\*"
    r"|require a different python version(?=.*\n.*Could not find)"
)
_WRONG_COMMAND = re.compile(
    r"(?i)missing script|couldn't find a script|script not found|no rule to make target|unrecognized arguments"
    r"|unknown (?:option|command|argument|flag)|unexpected argument|no such (?:option|command)|invalid choice"
    r"|file or directory not found|can't open file|cannot open|can't cd to|sh: .*syntax error"
    r"|^usage: |no tests? (?:files )?found",
    re.M,
)
_NO_NETWORK = re.compile(
    r"Temporary failure in name resolution|Name or service not known|Could not resolve host|ENOTFOUND|EAI_AGAIN"
    r"|Network is unreachable|ENETUNREACH|dns error|no such host"
)
_NOT_SERVED = re.compile(r"ERR_PNPM_FETCH_40\d|\bcode E40[134]\b|No matching distribution found")
# Installers warn of an unsupported engine, or of a retry, and carry on.
_WARNING = re.compile(r"(?im)^\W*(?:npm )?warn\b.*")
_BAD_PLUGIN = re.compile(r"PluginValidationError: Plugin '([^']+)'")
_NOT_THE_PROJECTS = re.compile(r"(?m)^\W*?(\.venv/)|(\.gitbeat/)")
_CRASH = re.compile(r"(?ms)^\w*Error: .*^\s+at |^Traceback \(most recent")
_NO_SERVICE = re.compile(r"(?i)connection refused|ECONNREFUSED|could not connect to server")


def check_commands(locator: ItemLocator) -> Iterator[Diagnosis]:
    store = locator.local_store()
    if not (commit := locator.checkout.resolve("HEAD")):
        raise GitbeatError("There is no commit to run them on. Make one.")
    store.fetch("HEAD")
    config, sandbox = locator.checkout.config(), sandboxing.sandbox(locator.settings)
    with Worktrees(store, sandbox) as worktrees:
        shell = Shell(worktrees.take(), sandbox, config.commands, threading.Event(), commit, scope="")
        yield from _examine(
            GateInput(CommandRunner(shell, commit), config, commit, store.tree_of(commit)), config
        )
        yield from _missing_agents(shell, locator.settings)


def _missing_agents(shell: Shell, settings: Settings) -> Iterator[Diagnosis]:
    """Look for each agent's program where it will run, without starting it."""
    for role in ("planner", "executor"):
        with suppress(GitbeatError):  # which the role's own check has shown
            model = settings.model(role)
            program = re.match(r"[\w./-]+(?!\S)", model.name) if model.provider == "command" else None
            if program and not shell.run(f"command -v -- {program[0]}", "agent").ok:
                fix = "Put it on PATH or, for the sandbox, name its folder in GITBEAT_SANDBOX_PATHS."
                yield Diagnosis("FAILED", role, f"`{program[0]}` is not found where agents run.", fix)


def _examine(gate: GateInput, config: Config) -> Iterator[Diagnosis]:
    """Try the commands with a new setup, and with no memory of what passed before."""
    commands, broken = config.commands, ""

    def run(name: str, line: str) -> Run:
        if name == "setup":
            failure = set_up_anew(gate.commands.shell)
            return as_run(line, failure) if failure else Run(line)
        if name == "build":
            return gate.commands.set_up(gate.tree) or Run(line)
        if name == "services":
            started = gate.commands.run(gate.tree, ":", with_services=True)
            return Run(line) if started.ok else started
        return gate.commands.test(gate.tree, line) if name == "test" else gate.commands.run(gate.tree, line)

    for name in ("setup", "build", "lint", "services", "test"):
        if not (line := getattr(commands, name)):
            if name == "setup":
                yield Diagnosis("skipped", name, "`commands.setup` is not set.")
            elif name in ("lint", "test"):
                yield Diagnosis(
                    "note", name, f"The gate runs no {name}.", f"Set `commands.{name}` in {CONFIG_PATH}."
                )
        elif broken:
            yield Diagnosis("skipped", name, f"Needs {broken} mended first.")
        else:
            ran = run(name, line)
            broken = name if ran.step else ""
            yield (
                _passed(gate, name, ran)
                if ran.ok and not (name == "test" and ran.ran_no_test)
                else _failed(gate, name, ran)
            )


def _passed(gate: GateInput, name: str, run: Run) -> Diagnosis:
    text = run.result(name).summary
    if name != "test":
        return Diagnosis("ok", name, f"{text}.")
    try:
        require_a_suite_that_sees(gate, run)
    except GitbeatError as error:
        return Diagnosis("FAILED", name, str(error))
    if run.results is None:
        return Diagnosis(
            "ok", name, f"{text}. Only its exit code was seen: set `commands.test_report` for more."
        )
    skipped = len(run.results) - len(run.passed)
    and_skipped = f", and {skipped} skipped" if skipped else ""
    return Diagnosis("ok", name, f"{text}: {count(len(run.passed), 'test')}{and_skipped}.")


def _failed(gate: GateInput, name: str, run: Run) -> Diagnosis:
    summary = run.result(name).summary if run.ending else f"`{run.line}` ran no test"
    cause, fix = _cause(gate, name, run)
    if run.failed:
        red = listed((f"`{one_line(each.id, 120)}`" for each in run.failed), 3)
        cause = (
            f"{cause.removesuffix('.')}: {len(run.failed)} failed and {len(run.passed)} passed. See {red}."
        )
        if run.is_whole and run.passed:
            fix += " Until then the gate excuses the same failures."
    return Diagnosis("FAILED", name, f"{summary}.\n{cause}", fix, run.output)


def _cause(gate: GateInput, name: str, run: Run) -> tuple[str, str]:
    """Return the failure's cause and its fix."""
    output, key = _WARNING.sub("", run.output), f"`commands.{name}` in {CONFIG_PATH}"
    subject = "Some tests need" if run.passed else "It needs"
    install = "Have `commands.setup` install it, or put it on PATH where gitbeat runs."
    if name == "services" and not _MISSING_PROGRAM.search(output):
        return (
            "The services did not get ready.",
            f"Have {key} start them in the background, wait, and return.",
        )
    if run.cut_short:
        return (
            "It was stopped at a limit.",
            f"If it watches files or waits for input, correct {key}. If it is only slow, raise `commands.timeout`.",
        )
    if _TOO_OLD.search(output):
        return "A tool is too old for this project.", "Put the version that it asks for first on PATH."
    if _NO_NETWORK.search(output):
        if gate.commands.shell.sandbox.has_network("setup" if name == "setup" else "command"):
            return (
                "It cannot reach a host that it needs.",
                "Name any proxy or registry variables in GITBEAT_SETUP_ENV.",
            )
        fix = "Have `commands.setup` download what it needs, leave those tests out, or set GITBEAT_SANDBOX_NETWORK=on."
        return f"{subject} the network, which only setup has.", fix
    if name == "setup" and _NOT_SERVED.search(output):
        return (
            "The registry lacks or refuses a package.",
            "Check its name and version. Name the variables of a private registry in GITBEAT_SETUP_ENV.",
        )
    if name == "test" and _NO_SERVICE.search(output):
        return (
            f"{subject} a service that is not running.",
            f"Start it with `commands.services` in {CONFIG_PATH}.",
        )
    if not run.passed and (found := _MISSING_PROGRAM.search(output)):
        return f"A tool is missing: `{_named(found)}`.", f"{install} If the name is wrong, correct {key}."
    if name != "setup" and (found := _MISSING_PACKAGE.search(output)):
        fix = (
            "Have `commands.setup` install it or, if it is the project's own, have `commands.build` make it."
        )
        return f"A package is missing: `{_named(found)}`.", fix
    if name == "lint" and (found := _NOT_THE_PROJECTS.search(output)):
        return (
            f"The linter reads `{_named(found)}`, which is not the project's code.",
            f"Have {key} leave it out.",
        )
    if name == "lint" and _CRASH.search(output):
        return (
            "The linter itself crashed.",
            "Put the version of Node or Python that its CI job uses first on PATH.",
        )
    if found := _BAD_PLUGIN.search(output):
        fix = "Have `commands.setup` leave it out, or install a version that fits."
        return f"The plugin `{_named(found)}` does not fit the installed pytest.", fix
    if run.failed:
        return "The suite is red before any change.", "Mend those tests."
    if run.ran_no_test or _WRONG_COMMAND.search(output):
        return "The command is wrong for this repository.", f"Correct {key}."
    if name == "setup":
        fix = f"Correct {key}. Name variables that it needs in GITBEAT_SETUP_ENV, and folders in GITBEAT_SANDBOX_PATHS."
        return "The dependencies could not be installed.", fix
    what = {"lint": "The linter", "build": "The build", "test": "The suite"}[name]
    fix = f"Mend the code, or {key}. It sees only what is committed or installed."
    if name == "lint":
        fix += " If CI's linter is green, compare its version and options with these."
    return f"{what} is red before any change.", fix


def _named(found: re.Match[str]) -> str:
    return one_line(next(filter(None, found.groups())), 80)
