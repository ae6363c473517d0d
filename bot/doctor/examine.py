"""Runs every check. One that fails stops no other."""

from collections.abc import Callable, Iterator
from functools import partial

from gitbeat.bot import wiring
from gitbeat.bot.doctor import commands, github, hooks, models, ops, push, signing
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.errors import GitbeatError

Check = Callable[[ItemLocator], Iterator[Diagnosis]]


def examine(locator: ItemLocator) -> Iterator[Diagnosis]:
    failed: set[str] = set()

    def run(name: str, check: Check, *needs: str) -> Iterator[Diagnosis]:
        if lacking := [need for need in needs if need in failed]:
            yield Diagnosis("skipped", name, f"Needs {' and '.join(lacking)} mended first.")
            return
        try:
            yield from check(locator)
        except (GitbeatError, OSError) as error:
            failed.add(name)
            # These messages hold their own fix.
            yield Diagnosis("FAILED", name, str(error))

    yield from run("config", commands.check_config)
    yield from run("planner", partial(models.check, "planner"))
    yield from run("executor", partial(models.check, "executor"))
    yield from run("signing", signing.check)
    yield from run("github", github.check_access)
    if locator.repo and wiring.has_github(locator.settings):
        yield from run("permissions", github.check_permissions, "github")
        yield from run("push", push.check_github, "github")
    yield from run("push", push.check_clone)
    yield from run("hooks", hooks.check)
    yield from run("sandbox", commands.check_sandbox)
    yield from run("commands", commands.check_commands, "config", "sandbox")
    yield from run("ops", ops.close_orphans, "config", "github", "signing")
