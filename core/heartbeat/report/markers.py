"""The bot's comments start with a marker. It finds them again by that, and never takes one for a command."""

import hashlib
import re
from collections.abc import Iterable

from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.log.events import Event
from gitbeat.core.log.state import State
from gitbeat.core.log.written_here import entry_digest

_MARKER = re.compile(r"\s*<!-- gitbeat (\S+) (\S+) -->")
_VOUCHED = re.compile(_MARKER.pattern + r"<!-- vouches for ([\w ]*) -->")


def marker(item: str, key: str) -> str:
    return f"<!-- gitbeat {item} {key} -->"


def vouching(events: Iterable[Event]) -> str:
    """Return what follows a marker to tell other runners that these events of the log are no forgeries."""
    digests = " ".join(map(entry_digest, events))
    return f"<!-- vouches for {digests} -->" if digests else ""


def vouched_in(body: str) -> list[str]:
    found = _VOUCHED.match(body)
    return found[3].split() if found else []


def is_marked(body: str) -> bool:
    return bool(_MARKER.match(body))


def read_marker(remark: Remark, forge: Forge) -> tuple[str, str] | None:
    """Return a comment's item and key. Anyone can type a marker, so it counts only from an App or a writer."""
    match = _MARKER.match(remark.body)
    return (match[1], match[2]) if match and (remark.by_app or forge.can_write(remark.author)) else None


def own_comments(thread: Thread, item: str, forge: Forge) -> dict[str, Remark]:
    """Return the item's comments by their keys."""
    marked = [(read_marker(remark, forge), remark) for remark in reversed(thread.remarks[1:])]
    return {found[1]: remark for found, remark in marked if found and found[0] == item}


def notice_key(state: State, notice: Event) -> str:
    """Return a notice's key, which is the same for a runner that lost its disk and comes to it again."""
    alike = [event for event in state.conversation.notices if event.type == notice.type]
    # Keys that came later are left out, so that what an earlier release told is not told again.
    content = notice.model_dump_json(exclude={"seq", "at", "seen", "mention", "asks_back"})
    digest = hashlib.sha256(
        f"{(notice.where and notice.source) or alike.index(notice)} {content}".encode()
    ).hexdigest()
    return f"{notice.type}-{digest[:10]}"
