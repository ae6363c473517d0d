"""What the APIs share. Each has `accept`, which may raise `Refusal`, and `reply` and `error`."""

import json
import math
from contextlib import contextmanager
from dataclasses import dataclass

from flask import Response

from gitbeat.bot.demo.models import script as demo
from gitbeat.bot.demo.models.script import ScriptedReply
from tests.standins.models.faults import Broken

_PIECE = 64  # characters in a delta


class Refusal(Exception):
    """The request breaks a rule of the real API."""

    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    calls: list
    results: list


class Call(demo.ModelRequest):
    """An accepted request, in words that fit every API. Neighbouring messages of one role make one turn."""

    def __init__(self, model, system, tools, turns, raw, api="anthropic"):
        super().__init__(model, raw, "\n".join(turn.text for turn in turns if turn.role == "user"))
        self.system, self.tools, self.turns = system, tools, turns
        self.api = api  # named as its provider is
        self.started, self.ended = 0.0, math.inf  # it ends when its step has given a reply

    @property
    def text(self):
        parts = [self.system, *(part for turn in self.turns for part in (*turn.results, turn.text))]
        return "\n".join(part for part in parts if part)


@contextmanager
def reading():
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Refusal(f"the request is malformed: {error!r}") from error


def answer_of(outcome):
    return (
        outcome if isinstance(outcome, ScriptedReply) else ScriptedReply("This reply never reaches its end.")
    )


def unstreamed(body, outcome):
    whole = json.dumps(body)
    sent = whole[: len(whole) // 2] if isinstance(outcome, Broken) else whole
    return Response(sent, mimetype="application/json")


def pieces(whole):
    return [whole[at : at + _PIECE] for at in range(0, len(whole), _PIECE)]
