"""The commands for plans and their schemas."""

import os
from contextlib import suppress
from pathlib import Path

import click

from gitbeat.bot.terminal import say
from gitbeat.core.config import Config
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.log.schemas import FOR_EDITORS, outdated, schemas
from gitbeat.core.packet.risk import planned_risk
from gitbeat.core.packet.taskbook import overrun
from gitbeat.core.plan.guard import guard_plan, guard_rules, plan_folders
from gitbeat.core.plan.render import derived_files
from gitbeat.core.plan.source import PLANS, plan_file, read_plan
from gitbeat.core.plan.stamp import is_stamped
from gitbeat.core.problems import Invalid, Problem
from gitbeat.core.text import count
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.version import OnDisk, Unignored
from gitbeat.hooks.scratch import reruns

folder_argument = click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)


@click.command()
@folder_argument
def check(folder: Path | None) -> None:
    """Check one plan or, with none named, the config, every plan and every derived file. Writes nothing."""
    problems: list[Problem] = []
    folders = _folders(folder)
    for each in folders:
        if folder and not plan_file(each).exists() and not (each / "wps.yml").exists():
            read_plan(each)  # says what is missing
        problems += guard_plan(OnDisk(Path()), each.as_posix())
    if not folder:
        problems += _repository_problems(Checkout.around(Path.cwd()))
    if problems:
        raise Invalid(problems)
    for each in folders:
        _warn_of_long_taskbooks(each)
    say(
        f"{count(len(folders), 'plan')} checked{'' if folder else ', with the config and derived files'}: no problems."
    )


@click.command()
@folder_argument
def render(folder: Path | None) -> None:
    """Write tasks/*.md from one plan or, with none named, from every plan."""
    folders = [each for each in _folders(folder) if folder or plan_file(each).exists()]
    plans = {each: read_plan(each).plan for each in folders}
    for each, plan in plans.items():
        wanted = {each / name: content for name, content in derived_files(plan).items()}
        present = {path: path.read_bytes() for path in each.glob("tasks/*") if path.is_file()}
        for path, content in present.items():
            if path not in wanted and is_stamped(content):
                path.unlink()
                say(f"removed {path}")
        for path, content in wanted.items():
            if present.get(path) != content:
                path.parent.mkdir(exist_ok=True)
                path.unlink(missing_ok=True)  # never write through a link
                path.write_bytes(content)
                say(f"wrote {path}")


@click.command("hash")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def hash_(folder: Path) -> None:
    """Print a plan's hash. Comments, key order, quoting and line ends leave it alone."""
    say(read_plan(folder).plan.hash())


@click.command()
@click.option(
    "--check", "only_check", is_flag=True, help="Write nothing, and fail if a schema is missing or stale."
)
def schema(only_check: bool) -> None:
    """Write the JSON Schemas of the plan, the config and events to .gitbeat/schemas."""
    try:
        root = Checkout.around(Path.cwd()).root
    except UsageError:
        root = Path.cwd()
    stale, wanted = outdated(OnDisk(root)), schemas()
    if only_check:
        if wrong := [path for path in stale if stale[path] is not None or path.endswith(FOR_EDITORS)]:
            raise GitbeatError(
                "\n".join(f"{path} is missing or stale. Run: gitbeat schema" for path in wrong)
            )
        return
    for path in stale:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(wanted[Path(path).name])
        say(f"wrote {path}")


def _folders(named: Path | None) -> list[Path]:
    if named:
        return [plan_file(named).parent]
    root = Checkout.around(Path.cwd()).root
    return [Path(os.path.relpath(root / folder)) for folder in plan_folders(OnDisk(root).files(PLANS))]


def _warn_of_long_taskbooks(folder: Path) -> None:
    """A person's package is never cut."""
    if not plan_file(folder).exists():
        return
    source, config = read_plan(folder), Config()
    with suppress(GitbeatError):  # one plan can be checked outside any repository
        config = Checkout.around(folder).config()
    for index, package in enumerate(source.plan.work_packages):
        if too_long := overrun(package, planned_risk(package, [], config), config):
            click.echo(source.document.problem(("work_packages", index), f"warning: {too_long}"), err=True)


def _repository_problems(checkout: Checkout) -> list[Problem]:
    try:
        config = checkout.config()
    except Invalid as invalid:
        return invalid.problems
    with reruns(checkout, None) as rerun:
        return guard_rules(Unignored(checkout), None, config.derived, rerun)
