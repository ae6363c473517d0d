"""Turns a signal into KeyboardInterrupt, at a moment when Python can pass that on."""

import signal
import threading
import traceback
from types import FrameType

_RETRY_SECONDS = 0.05


def interrupt_on(*numbers: signal.Signals) -> None:
    for number in numbers:
        signal.signal(number, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Wait for an import to end. Inside one, the interrupt can become another error, or be printed and dropped."""
    callers = (caller.f_code for caller, _ in traceback.walk_stack(frame))
    if not any(each.co_filename.startswith("<frozen importlib") for each in callers):
        raise KeyboardInterrupt
    retry = threading.Timer(_RETRY_SECONDS, signal.pthread_kill, [threading.get_ident(), number])
    retry.daemon = True
    retry.start()
