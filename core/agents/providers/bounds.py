"""The limits on one reply, and the estimate of tokens for a reply that brings no count."""

import json
import re
import threading
from contextvars import ContextVar

MAX_REPLY_BYTES = 32_000_000  # A stream can wrap each of 32,000 tokens in several hundred bytes.
MAX_OUTPUT_TOKENS = 32_000  # Reasoning counts against it.
_CHARACTERS_PER_TOKEN = 3  # This is on the low side, so that a budget ends early rather than late.
_IMAGE = re.compile(r'(?:"data": "|"data:image/\w+;base64,)[A-Za-z0-9+/=]{20000,}')
_TOKENS_PER_IMAGE = 5000  # Providers scale a large image down.

# The event is set once nobody waits for this thread's attempt. Clients are shared, so they cannot hold it.
abandoned: ContextVar[threading.Event] = ContextVar("abandoned")


class TooLarge(Exception):
    pass


def estimate_tokens(data: object) -> int:
    text, images = _IMAGE.subn("", json.dumps(data))
    return len(text) // _CHARACTERS_PER_TOKEN + images * _TOKENS_PER_IMAGE
