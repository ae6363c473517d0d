"""The bot's comments start with a marker. It finds them again by that, and never takes one for a command."""

import hashlib
import re

from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.log.events import Event
from gitbeat.core.log.state import State

_MARKER = re.compile(r"\s*<!-- gitbeat (\S+) (\S+) -->")


def marker(item: str, key: str) -> str:
    return f"<!-- gitbeat {item} {key} -->"


def is_marked(body: str) -> bool:
    return bool(_MARKER.match(body))


def read_marker(remark: Remark, forge: Forge) -> tuple[str, str] | None:
    """Its item and key. Anyone can type a marker, so it counts only from an App or a writer."""
    match = _MARKER.match(remark.body)
    return (match[1], match[2]) if match and (remark.by_app or forge.can_write(remark.author)) else None


def own_comments(thread: Thread, item: str, forge: Forge) -> dict[str, Remark]:
    """By key."""
    marked = [(read_marker(remark, forge), remark) for remark in reversed(thread.remarks[1:])]
    return {found[1]: remark for found, remark in marked if found and found[0] == item}


def notice_key(state: State, notice: Event) -> str:
    """The same for a runner that lost its disk and arrives at the same notice again."""
    alike = [event for event in state.conversation.notices if event.type == notice.type]
    content = notice.model_dump_json(exclude={"seq", "at", "seen"})
    digest = hashlib.sha256(
        f"{(notice.where and notice.source) or alike.index(notice)} {content}".encode()
    ).hexdigest()
    return f"{notice.type}-{digest[:10]}"
