"""How a log is laid out in git: `refs/gitbeat/log/<item>`, one commit for each beat."""

import json
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.log.events import FORMAT, TYPES, Event, Opened
from gitbeat.core.log.values import is_item_name
from gitbeat.core.markdown import code
from gitbeat.core.workspace.repository import Repository

LOGS = "refs/gitbeat/log/"
MAX_MEGABYTES = 64  # of events


class UnreadableLog(GitbeatError):
    pass


def bad_log(problem: str) -> UnreadableLog:
    return UnreadableLog(
        f"This item's log cannot be used, and was left as it is. {problem}. "
        f"Point its ref under `{LOGS}` at a commit from before it was changed."
    )


def log_ref(item: str) -> str:
    if not is_item_name(item):
        raise UsageError(
            f"`{item}` cannot name a work item. Use letters, digits and dashes, such as fix-slugs."
        )
    return LOGS + item


def events_file(events: Sequence[Event]) -> dict[str, bytes]:
    # In folders, so that a late beat rewrites a tree no larger than an early one's.
    first = events[0].seq
    lines = "".join(event.model_dump_json(exclude_none=True) + "\n" for event in events)
    return {f"events/{first // 100:04}/{first:06}.jsonl": lines.encode()}


def read_events(repository: Repository, commit: str, item: str | None = None) -> list[Event]:
    """Read a log, or raise UnreadableLog for anything that gitbeat would not have written for `item`."""
    listing = repository.git.attempt("ls-tree", "-r", "-z", "--long", "--full-tree", commit, "--", "events")
    entries = [entry.partition("\t") for entry in listing.text.split("\0")[:-1]]
    sizes = {path: about.split()[-1] for about, _, path in entries}
    if not sizes or not all(map(str.isdigit, sizes.values())):
        raise bad_log(f"{commit[:7]} holds no events")
    if sum(map(int, sizes.values())) > MAX_MEGABYTES << 20:
        raise bad_log(f"Its events are over {MAX_MEGABYTES} MB")
    events: list[Event] = []
    for content in repository.read_many(commit, list(sizes)).values():
        for line in content.splitlines():
            events.append(event := _event(line, number := len(events) + 1))
            if event.seq != number or isinstance(event, Opened) != (number == 1):
                raise bad_log(f"Event {number}, `{event.type}`, is out of order")
            if isinstance(event, Opened) and item not in (None, event.item):
                raise bad_log(f"It is that of `{event.item}`")
    return events


def _event(line: bytes, number: int) -> Event:
    try:
        header = json.loads(line)
        if (version := header["v"]) > FORMAT:
            newer = f"has format {version}, and this gitbeat reads up to {FORMAT}"
        elif (kind := header["type"]) not in TYPES:
            newer = f"holds an event that this gitbeat does not know, {code(kind[:40])}"
        else:
            return TYPES[kind].model_validate_json(line)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise bad_log(f"Event {number} has a wrong {code(field[:80] or 'form')}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise bad_log(f"Line {number} is not a gitbeat event") from None
    raise UnreadableLog(f"This item's log {newer}. Upgrade gitbeat. The log was left as it is.")


def write_commit(
    repository: Repository, parent: str | None, message: str, files: Mapping[str, bytes], ref: str | None
) -> str:
    """Commit `parent` with these files added or replaced, and move `ref` to it, if there is one."""
    return repository.commit_files(parent, message, files, ref)
