"""Work on daemon threads, which can be left behind when a call cannot be interrupted."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from typing import TypeVar

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result


def in_parallel(jobs: Sequence[Callable[[], None]]) -> None:
    """Run every job to its end, so that one failure wastes no other's work. Then raise the first failure."""
    results = [in_background(job) for job in jobs]
    for result in [*as_completed(results)]:
        result.result()
