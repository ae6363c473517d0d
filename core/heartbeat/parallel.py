"""Several runs of a model at once, inside one beat."""

import threading
from collections.abc import Callable, Sequence


def in_parallel(jobs: Sequence[Callable[[], None]]) -> None:
    """Every job runs to its end, so one failure wastes no other's work. Then the first failure is raised."""
    errors: list[Exception] = []

    def run(job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=run, args=(job,), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
