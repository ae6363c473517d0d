"""What an upgrade, or a change to the config, left stale."""

from collections.abc import Iterator

from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.starter.workflow import WORKFLOW_PATH, workflow
from gitbeat.core.languages.data import strings
from gitbeat.core.log.schemas import outdated
from gitbeat.core.project.workflows.file import read_workflows
from gitbeat.core.text import listed
from gitbeat.core.workspace.version import OnDisk


def check_stale(locator: ItemLocator) -> Iterator[Diagnosis]:
    root = locator.checkout.root
    present = OnDisk(root).read_many([WORKFLOW_PATH])
    if stale := [path for path, content in outdated(OnDisk(root)).items() if content is not None]:
        yield Diagnosis(
            "note",
            "schemas",
            f"Stale, so editors will not know the new keys: {listed(stale)}.",
            "gitbeat schema",
        )
    if WORKFLOW_PATH in present:
        have, need = (
            _triggers(present[WORKFLOW_PATH]),
            _triggers(workflow(root, "./", locator.checkout.config())),
        )
        # Where an event has no `types`, GitHub's defaults hold, and whoever wrote that chose them.
        lacking = [
            f"{event}: {kind}" if kind else event
            for event, kinds in need.items()
            for kind in (kinds or [""])
            if event not in have or (have[event] and kind not in have[event])
        ]
        if b"/beat" in present[WORKFLOW_PATH] and b"reactions.eyes" not in present[WORKFLOW_PATH]:
            lacking.append("the conditions for plain replies and mentions")
        fix = f"Move {WORKFLOW_PATH} away, run `gitbeat init --actions`, and carry your edits over."
        if "schedule" in have:
            risk = "In a public repository, GitHub disables the whole file after 60 idle days, commands too."
            yield Diagnosis("note", "workflow", f"{WORKFLOW_PATH} has the schedule in it. {risk}", fix)
        if lacking:
            yield Diagnosis("note", "workflow", f"{WORKFLOW_PATH} lacks triggers: {listed(lacking)}.", fix)


def _triggers(content: bytes) -> dict[str, list[str]]:
    """Return the `types` of each event that starts this workflow."""
    for each in read_workflows({WORKFLOW_PATH: content}):
        return {event: strings(filters.get("types")) for event, filters in each.events.items()}
    return {}
