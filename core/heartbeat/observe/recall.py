"""What GitHub has said about a remark. One that gets no answer is met again at every wake, and must cost nothing."""

from collections.abc import Callable

from gitbeat.core.heartbeat.forge import Remark, Thread
from gitbeat.core.recent import Recent

MAX_REMEMBERED = 100_000

_answers: Recent[bool] = Recent(MAX_REMEMBERED)


def recall(question: str, thread: Thread, remark: Remark, ask: Callable[[], bool]) -> bool:
    """Asks once in the life of a process. Nothing that decides on a command may come from here."""
    key = hash((question, thread.url, remark))
    if (answer := _answers.get(key)) is None:
        _answers.put(key, answer := ask())
    return answer
