"""What GitHub has said about a remark. One that gets no answer is met again at every wake, and must cost nothing."""

from collections.abc import Callable

from gitbeat.core.heartbeat.forge import Remark, Thread

MAX_REMEMBERED = 100_000

_answers: dict[int, bool] = {}


def recall(question: str, thread: Thread, remark: Remark, ask: Callable[[], bool]) -> bool:
    """Asks once in the life of a process. Nothing that decides on a command may come from here."""
    key = hash((question, thread.url, remark))
    if (answer := _answers.get(key)) is None:
        if len(_answers) >= MAX_REMEMBERED:
            _answers.clear()
        answer = _answers[key] = ask()
    return answer
