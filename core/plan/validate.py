"""What a plan must satisfy beyond its shape. Each problem comes with its place in the plan."""

from collections.abc import Collection, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import PurePosixPath

from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.languages import is_a
from gitbeat.core.paths import is_glob, with_folders
from gitbeat.core.plan.model import Plan, WorkPackage, in_order
from gitbeat.core.problems import Where
from gitbeat.core.text import nearest

Objection = tuple[Where, str]


def structure(plan: Plan) -> Iterator[Objection]:
    """Problems that the plan has wherever it is."""
    yield from links([(package.id, package.dependencies) for package in plan.work_packages])
    for index, package in enumerate(plan.work_packages):
        for where, message in _package_structure(package):
            yield ("work_packages", index, *where), message


def links(packages: Sequence[tuple[str, Sequence[str]]]) -> Iterator[Objection]:
    """Problems among ids and dependencies, which can be found even in a plan whose shape is wrong."""
    ids = [name for name, _ in packages]
    for index in _repeats(ids):
        if ids[index]:
            yield (
                ("work_packages", index, "id"),
                f"the id {ids[index]} is used twice. Give each package its own.",
            )
    unknown = (
        (index, n, name)
        for index, (_, needs) in enumerate(packages)
        for n, name in enumerate(needs)
        if name not in ids
    )
    for index, n, name in islice(unknown, 100):
        close = nearest(name, [other for other in ids if other != ids[index]])
        fix = f"Did you mean {close}?" if close else "Remove it."
        yield (
            ("work_packages", index, "dependencies", n),
            f"{ids[index]} depends on {name}, which is not in the plan. {fix}",
        )
    try:
        TopologicalSorter(dict(packages)).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        where = ("work_packages", ids.index(cycle[0]), "dependencies")
        yield where, f"the dependencies form a cycle: {' → '.join(cycle)}. Remove one of them."


def readiness(
    plan: Plan, files: Sequence[str], config: Config, done: Collection[str] = ()
) -> Iterator[Objection]:
    """Problems that keep a sound plan from running on the code that has these files."""
    existing = with_folders(files)
    places = {package.id: index for index, package in enumerate(plan.work_packages)}
    for package in in_order(plan.work_packages):
        if package.id in done:
            continue
        existing |= with_folders(package.create_intent)
        here: Where = ("work_packages", places[package.id])
        protected = config.protected_among(package.owned_files)
        for index, path in enumerate(package.owned_files):
            if path in protected:
                message = f"{package.id} owns `{path}`, which is protected. A person must make that change."
                yield (*here, "owned_files", index), message
            elif not is_glob(path) and path not in existing:
                name = PurePosixPath(path).name
                close = nearest(
                    path, [other for other in existing if other.endswith(name)] or files[:2000], 0.7
                )
                fix = f"Did you mean `{close}`? If it is new" if close else "If it is new"
                message = (
                    f"{package.id} owns `{path}`, which does not exist. {fix}, add it to `create_intent`."
                )
                yield (*here, "owned_files", index), message
        for index, criterion in enumerate(package.prompt.acceptance):
            if criterion.kind == "test" and not config.commands.test_one:
                yield (
                    (*here, "prompt", "acceptance", index, "verify"),
                    f"`{criterion.verify}` is a test id, and `commands.test_one` is not set in {CONFIG_PATH}. "
                    "Give a whole command here, or set that.",
                )


def _package_structure(package: WorkPackage) -> Iterator[Objection]:
    owned = package.owned
    if package.update and not any(is_a(path, "locks", "manifests") for path in package.owned_files):
        yield (
            ("update",),
            f"{package.id} has an `update` and owns no lock file or manifest. Add what it writes to `owned_files`.",
        )
    for index, path in enumerate(package.create_intent):
        if path not in owned:
            yield (
                ("create_intent", index),
                f"{package.id} creates `{path}` but does not own it. Add it to `owned_files`.",
            )
    for key, entries in (("acceptance", package.prompt.acceptance), ("steps", package.prompt.steps)):
        for index in _repeats([entry.id for entry in entries]):
            yield (
                ("prompt", key, index, "id"),
                f"{package.id} uses the id {entries[index].id} twice. Renumber one.",
            )


def _repeats(ids: Sequence[str]) -> Iterator[int]:
    seen = set()
    for index, name in enumerate(ids):
        # Ids name files, and some file systems ignore case.
        if name.lower() in seen:
            yield index
        seen.add(name.lower())
