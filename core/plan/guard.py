"""The one guard of plans and derived files, for the hooks, `gitbeat check` and the gate."""

import shlex
from collections.abc import Callable, Collection, Iterator, Sequence

from gitbeat.core.config import CONFIG_PATH, DerivedRule
from gitbeat.core.errors import GitbeatError
from gitbeat.core.paths import Scope
from gitbeat.core.plan.source import PLAN_FILE, PLANS, load_plan
from gitbeat.core.plan.stamp import fault, is_stamped, task_file
from gitbeat.core.problems import Invalid, Problem
from gitbeat.core.text import listed
from gitbeat.core.workspace.version import Version

# This runs a rule on a copy of the version under guard, and returns that copy. It raises GitbeatError if it fails.
Rerun = Callable[[DerivedRule], Version]

_FAULTS = {
    "missing": "this generated file is missing. It comes from {source}. Run: {command}",
    "edited": "this file is generated, and was edited. Make the change in {source}, then run: {command}",
    "stale": "this generated file is stale, since {source} changed. Run: {command}",
    "orphan": "this generated file no longer comes from {source}. Run: {command}",
}


def guard(
    version: Version, changed: Collection[str] | None, rules: Sequence[DerivedRule], rerun: Rerun
) -> list[Problem]:
    """Check what `changed` touches, or everything if it is None."""
    folders = plan_folders(version.files(PLANS) if changed is None else changed)
    problems = [problem for folder in folders for problem in guard_plan(version, folder, changed)]
    return sorted(problems + guard_rules(version, changed, rules, rerun))


def guard_rules(
    version: Version, changed: Collection[str] | None, rules: Sequence[DerivedRule], rerun: Rerun
) -> list[Problem]:
    concerned = [rule for rule in rules if changed is None or concerns(rule, changed)]
    return [problem for rule in concerned for problem in _guard_rule(version, rule, changed, rerun)]


def plan_folders(paths: Collection[str]) -> list[str]:
    inside = (path.removeprefix(f"{PLANS}/").partition("/") for path in paths if path.startswith(f"{PLANS}/"))
    return sorted({f"{PLANS}/{name}" for name, slash, _ in inside if slash})


def concerns(rule: DerivedRule, changed: Collection[str]) -> bool:
    watched = Scope([*rule.sources, *rule.outputs])
    return any(path in watched for path in changed)


def guard_plan(version: Version, folder: str, changed: Collection[str] | None = None) -> list[Problem]:
    source = f"{folder}/{PLAN_FILE}"
    present = version.files(f"{folder}/tasks")
    files = version.read_many([source, f"{folder}/wps.yml", *present])
    if source not in files and f"{folder}/wps.yml" in files:
        return [Problem(f"{folder}/wps.yml", 1, f"gitbeat reads only {PLAN_FILE}. Rename this file.")]
    try:
        packages = load_plan(files[source], source).plan.work_packages if source in files else []
    except Invalid as invalid:
        return invalid.problems
    faults: dict[str, str | None] = {path: "orphan" for path in present if is_stamped(files.get(path, b""))}
    for package in packages:
        path = f"{folder}/{task_file(package)}"
        faults[path] = fault(package, files.get(path))
    command = shlex.join(
        ["gitbeat", "render", folder] if packages else ["git", "rm", "-r", f"{folder}/tasks"]
    )
    return [
        Problem(path, 1, _FAULTS[kind].format(source=source, command=command))
        for path, kind in faults.items()
        if kind and (changed is None or source in changed or path in changed)
    ]


def _guard_rule(
    version: Version, rule: DerivedRule, changed: Collection[str] | None, rerun: Rerun
) -> Iterator[Problem]:
    try:
        fresh = _outputs(rerun(rule), rule)
    except GitbeatError as error:
        yield Problem(CONFIG_PATH, 1, f"`{rule.run}` could not write {listed(rule.outputs)}: {error}")
        return
    given, sources = _outputs(version, rule), Scope(rule.sources)
    differs = "stale" if changed is None or any(path in sources for path in changed) else "edited"
    for path in given.keys() | fresh.keys():
        if given.get(path) != fresh.get(path):
            absence = "missing" if path in fresh else "orphan"
            kind = differs if path in given and path in fresh else absence
            yield Problem(path, 1, _FAULTS[kind].format(source=listed(rule.sources), command=rule.run))


def _outputs(version: Version, rule: DerivedRule) -> dict[str, bytes]:
    outputs = Scope(rule.outputs)
    files = version.read_many([path for path in version.files() if path in outputs])
    return {path: content.replace(b"\r\n", b"\n") for path, content in files.items()}
