"""Replies that go wrong, for a script to give in place of an answer."""

import threading
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from flask import Response


@dataclass(frozen=True)
class Fault:
    status: int
    message: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Broken:
    """`error` is the type of an error event to end on. Without one, the stream just stops."""

    error: str | None = None


@dataclass(frozen=True)
class Endless:
    """A body that repeats `piece` until the client hangs up."""

    piece: bytes
    pause: float = 0.0
    status: int = 200
    gzip: bool = False
    hung_up: threading.Event = field(default_factory=threading.Event)

    def response(self):
        def body():
            packer = zlib.compressobj(wbits=31)
            try:
                while True:
                    yield (
                        packer.compress(self.piece) + packer.flush(zlib.Z_SYNC_FLUSH)
                        if self.gzip
                        else self.piece
                    )
                    time.sleep(self.pause)
            finally:
                self.hung_up.set()

        headers = {"Content-Encoding": "gzip"} if self.gzip else {}
        return Response(body(), self.status, headers, mimetype="text/event-stream")


def fail(status, message="", headers=None):
    return Fault(status, message, headers or {})


def broken(error=None):
    return Broken(error)
