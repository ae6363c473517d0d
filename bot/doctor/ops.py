"""Closes the ops that nothing will ever finish."""

from collections.abc import Iterator

from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.loop import wake
from gitbeat.core.log.events import Opened
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ops import orphans
from gitbeat.core.log.ref import read_events
from gitbeat.core.text import count


def close_orphans(locator: ItemLocator) -> Iterator[Diagnosis]:
    clean = True
    for item, (source, head) in locator.logs().items():
        try:
            if not (found := orphans(fold(read_events(source, head)))):
                continue
            runner = locator.runner(on_github=source is not locator.checkout)
            left = orphans(wake(runner, Opened(item=item, title=""), beats=0).state)
        except GitbeatError as error:
            yield Diagnosis("FAILED", "ops", f"{item}: {error}")
        else:
            if left:
                yield Diagnosis(
                    "note", "ops", f"{item} has a command waiting, and keeps its orphaned ops for now."
                )
            else:
                yield Diagnosis("ok", "ops", f"Closed {count(len(found), 'orphaned op')} of {item}.")
        clean = False
    if clean:
        yield Diagnosis("ok", "ops", "None is orphaned.")
