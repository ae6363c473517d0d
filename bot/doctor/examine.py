"""Runs every check. One that fails stops no other."""

from collections.abc import Callable, Iterator
from functools import partial

from gitbeat.bot import wiring
from gitbeat.bot.doctor import access, clone, commands, models, upgrade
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

    yield from run("config", clone.check_config)
    yield from run("upgrade", upgrade.check_stale, "config")
    yield from run("planner", partial(models.check_role, "planner"))
    yield from run("executor", partial(models.check_role, "executor"))
    yield from run("signing", access.check_signing)
    yield from run("github", access.check_access)
    if locator.repo and wiring.has_github(locator.settings):
        yield from run("permissions", access.check_permissions, "github")
        yield from run("push", access.check_push_to_github, "github")
    yield from run("push", access.check_push_to_clone)
    yield from run("hooks", clone.check_hooks)
    yield from run("sandbox", clone.check_sandbox)
    yield from run("commands", commands.check_commands, "config", "sandbox")
    yield from run("ops", clone.close_orphans, "config", "github", "signing")
