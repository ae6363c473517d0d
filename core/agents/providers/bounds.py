"""How much of a reply is read. The SDKs would read for ever, an error's body included."""

import threading
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

from gitbeat.core.errors import Cancelled

if TYPE_CHECKING:
    import httpx2

MAX_REPLY_BYTES = 32_000_000  # a stream can wrap each of 32,000 tokens in several hundred bytes
MAX_OUTPUT_TOKENS = 32_000  # reasoning counts against it

# Set once nobody waits for this thread's attempt. Clients are shared, so they cannot hold it.
abandoned: ContextVar[threading.Event] = ContextVar("abandoned")


class TooLarge(Exception):
    pass


def bound(response: "httpx2.Response") -> None:
    """A response hook. It counts bytes once they are unpacked, and before they are split into lines."""
    unbounded, left = response.iter_bytes, abandoned.get()

    def iter_bytes(chunk_size: int | None = None) -> Iterator[bytes]:
        size = 0
        for chunk in unbounded(chunk_size):
            size += len(chunk)
            if left.is_set() or size > MAX_REPLY_BYTES:
                response.close()
                raise Cancelled if left.is_set() else TooLarge
            yield chunk

    response.iter_bytes = iter_bytes  # type: ignore[method-assign]
