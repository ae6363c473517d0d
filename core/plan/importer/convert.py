"""Turns a mission into a plan that names no unknown package and has no cycle, and writes it whole or not at all."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.plan.cycles import closes_a_cycle
from gitbeat.core.plan.importer.draft import LEADING_ID, Imported, ImportReport, as_list, id_key, usable_id
from gitbeat.core.plan.importer.mission import read_mission
from gitbeat.core.plan.importer.package import build_package
from gitbeat.core.plan.model import MAX_PACKAGES, Plan, WorkPackage
from gitbeat.core.plan.render import derived_files, plan_text
from gitbeat.core.plan.source import PLAN_FILE, PLANS, load_plan
from gitbeat.core.problems import Invalid


def import_mission(source: Path, target: Path) -> tuple[Plan, ImportReport]:
    if source.name == PLAN_FILE and source.is_file():
        source = source.parent
    if not source.is_dir():
        raise UsageError(f"{source} is not a folder. Name a mission's folder, such as kitty-specs/001-login.")
    if target.resolve().is_relative_to(source.resolve()):
        raise UsageError(f"{target} is in the mission, which import never changes. Use --to {PLANS}/NAME.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} already exists. Remove it, or give --to a new folder.")
    report = ImportReport()
    text = plan_text(_convert(source, report))
    try:
        # The files are rendered from what a reader of the plan gets, so that the guard agrees.
        plan = load_plan(text, PLAN_FILE).plan
    except Invalid as invalid:
        reason = invalid.problems[0].message
        raise GitbeatError(f"Nothing was written, since {source} does not fit one plan: {reason}") from None
    _write(target.resolve(), {PLAN_FILE: text, **derived_files(plan)})
    return plan, report


def _write(target: Path, files: dict[str, bytes]) -> None:
    # The plan is staged on the same file system, so that one rename publishes it.
    nearest = next(folder for folder in target.parents if folder.exists())
    try:
        with TemporaryDirectory(prefix=".gitbeat-import-", dir=nearest) as scratch:
            staged = Path(scratch, "plan")
            for name, content in files.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(content)
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(target)
    except OSError as error:
        raise GitbeatError(f"Cannot write {target}: {error.strerror}. Give --to a writable folder.") from None


def _convert(folder: Path, report: ImportReport) -> Plan:
    mission = read_mission(folder, report)
    if len(mission.drafts) > MAX_PACKAGES:
        raise GitbeatError(f"{folder} has over {MAX_PACKAGES} packages. Split it into several missions.")
    drafts = _by_id(mission.drafts, report)
    dependencies = _dependencies(drafts, report)
    done = _finished(drafts, report)
    packages = []
    for name, draft in drafts.items():
        if name not in done:
            waits_for = [each for each in dependencies[name] if each not in done]
            packages.append(build_package(name, draft, waits_for, report))
    return Plan(title=mission.title or None, work_packages=packages)


def _finished(drafts: Mapping[str, Imported], report: ImportReport) -> list[str]:
    """Return the packages that would be done twice. Whoever imports a finished mission wants all of it."""
    done = [name for name, draft in drafts.items() if draft.is_done]
    if len(done) == len(drafts):
        return []
    for name in done:
        report.warn(name, f"{drafts[name].file} is done, so the plan leaves it out.")
    return done


def _by_id(drafts: list[Imported], report: ImportReport) -> dict[str, Imported]:
    named: dict[str, Imported] = {}
    for draft in drafts:
        twins = (other for other in named.values() if other.name == draft.name)
        if twin := next((other for other in twins if _meaning(other) == _meaning(draft)), None):
            report.warn(draft.file, f"it says the same as {twin.file}, so the plan has that package once.")
            twin.is_done = twin.is_done and draft.is_done
            continue
        name = usable_id(draft.name, named)
        if name != draft.name:
            report.warn(name, f"{draft.file} calls it `{draft.name}`, which is taken or cannot name a file.")
        named[name] = draft
    return named


def _meaning(draft: Imported) -> WorkPackage:
    """Return what a draft says, without runtime state. Moving a package between lanes often left a copy."""
    return build_package("WP", deepcopy(draft), [], ImportReport())


def _dependencies(drafts: Mapping[str, Imported], report: ImportReport) -> dict[str, list[str]]:
    known = {id_key(draft.name): name for name, draft in reversed(list(drafts.items()))}
    places = {name: place for place, name in enumerate(drafts)}
    wanted = []
    for name, draft in drafts.items():
        for entry in as_list(draft.take("dependencies")):
            number = LEADING_ID.match(entry)
            exact = known.get(id_key(entry))
            target = exact or (known.get(id_key(number[0])) if number else None)
            if not exact:
                draft.keep("depends on", entry)
            if target:
                wanted.append((name, target))
            else:
                report.warn(name, f"it depends on {entry}, which is not in the mission. Land that first.")
    graph: dict[str, list[str]] = {name: [] for name in drafts}
    # Links to earlier packages go first, so a cycle loses the link that points ahead.
    for name, target in sorted(dict.fromkeys(wanted), key=lambda link: places[link[1]] > places[link[0]]):
        if closes_a_cycle(graph, name, target):
            drafts[name].keep("depends on", target)
            report.warn(name, f"depending on {target} makes a cycle, so it no longer does. Check the order.")
        else:
            graph[name].append(target)
    return graph
