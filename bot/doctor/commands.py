"""The config, the sandbox, and the repository's commands inside it."""

import threading
from collections.abc import Iterator

from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.host import machine
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.commands import result_of, set_up
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.workspace.debris import remove
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.worktree import Worktree

_FIXES = {
    "setup": "Name the variables that it needs in GITBEAT_SETUP_ENV, and folders in GITBEAT_SANDBOX_PATHS.",
    "lint": "It sees only what is committed and what `commands.setup` installs.",
    "test": "It sees only what is committed and what `commands.setup` installs.",
}


def check_config(locator: ItemLocator) -> Iterator[Diagnosis]:
    locator.checkout.config()
    if (locator.checkout.root / CONFIG_PATH).exists():
        yield Diagnosis("ok", "config", f"{CONFIG_PATH} is valid.")
    else:
        yield Diagnosis("note", "config", f"There is no {CONFIG_PATH}, so the defaults hold.", "gitbeat init")


def check_sandbox(locator: ItemLocator) -> Iterator[Diagnosis]:
    machine.require_sandbox(locator.settings)
    if locator.settings.gitbeat_sandbox == "none":
        text = "It is off: the repository's code can reach your files and the network."
        yield Diagnosis("note", "sandbox", text, "Install bubblewrap, and unset GITBEAT_SANDBOX.")
    else:
        yield Diagnosis("ok", "sandbox", "bubblewrap works.")


def check_commands(locator: ItemLocator) -> Iterator[Diagnosis]:
    store = locator.local_store()
    if not (commit := locator.checkout.resolve("HEAD")):
        raise GitbeatError("There is no commit to run them on. Make one.")
    store.fetch("HEAD")
    folder, commands = store.root / "doctor", locator.checkout.config().commands
    sandbox, cache = machine.sandbox(locator.settings), store.root / "cache" / "gate"
    with locked(store.root / "locks" / "doctor"):
        remove(folder)  # or what an earlier doctor installed would hide a broken setup
        try:
            yield from _run(
                Shell(Worktree(store, folder), sandbox, commands, cache, threading.Event()), commit
            )
        finally:
            remove(folder)


def _run(shell: Shell, commit: str) -> Iterator[Diagnosis]:
    """The gate's steps, without its memory of what passed before."""
    tree, commands = shell.worktree.store.tree_of(commit), shell.commands
    if failure := set_up(shell, commit, tree):
        yield _finding(failure)
    elif commands.setup:
        yield Diagnosis("ok", "setup", f"`{commands.setup}` passed.")
    else:
        yield Diagnosis("skipped", "setup", "`commands.setup` is not set.")
    for name, line in (("lint", commands.lint), ("test", commands.test)):
        if not line:
            yield Diagnosis(
                "note", name, f"The gate runs no {name}.", f"Set `commands.{name}` in {CONFIG_PATH}."
            )
        elif failure:
            yield Diagnosis("skipped", name, "Needs setup mended first.")
        else:
            shell.worktree.reset(commit, tree)
            yield _finding(result_of(name, line, shell.run(line)))


def _finding(result: CheckResult) -> Diagnosis:
    if result.outcome == "passed":
        return Diagnosis("ok", result.check, f"{result.summary}.")
    fix = f"Mend the code, or `commands.{result.check}` in {CONFIG_PATH}.\n{_FIXES[result.check]}"
    return Diagnosis("FAILED", result.check, f"{result.summary}.", fix, result.output)
