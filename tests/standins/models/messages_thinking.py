"""Thinking blocks, signed so that any change to them or to what came before them shows."""

import hmac
import secrets

from gitbeat.bot.demo.models.messages import THOUGHT
from tests.standins.models.wire import Refusal


class Thinking:
    def __init__(self):
        self._secret = secrets.token_bytes(16)
        self._call_ids = set()
        self._paused = set()

    def lead(self, chain, content, paused):
        """The thinking block that opens a reply to `chain`."""
        signature = self._sign(chain[-1].digest, THOUGHT)
        self._call_ids.update(block["id"] for block in content if block["type"] == "tool_use")
        if paused:
            self._paused.add(signature)
        return {"type": "thinking", "thinking": THOUGHT, "signature": signature}

    def check(self, chain):
        signature = None  # of the assistant turn being read
        for link in chain:
            block = link.block
            if link.role != "assistant":
                signature = None
            elif block["type"] == "thinking":
                signature = block["signature"]
                if signature != self._sign(link.before, block["thinking"]):
                    raise Refusal(
                        "invalid signature in a thinking block: the block, system, tools or an earlier "
                        "message was modified"
                    )
            elif block["type"] == "tool_use" and block["id"] in self._call_ids and not signature:
                raise Refusal("a tool_use block must be returned with the thinking block before it")
        if chain[-1].role == "assistant" and signature not in self._paused:
            raise Refusal("prefill is not supported: the conversation must end with a user message")

    def _sign(self, before, thought):
        return hmac.new(self._secret, f"{before} {thought}".encode(), "sha256").hexdigest()
