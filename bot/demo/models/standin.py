"""A server on a loopback port that gives each model's scripted replies in turn."""

import secrets
from collections import defaultdict, deque
from typing import Self

from flask import Flask, Response, abort, request

from gitbeat.bot.demo.models.messages import MessagesApi
from gitbeat.bot.demo.models.script import ModelRequest, ScriptedReply, Step
from gitbeat.bot.loopback import Loopback


class DemoModels:
    def __init__(self) -> None:
        self.key = f"stand-in-{secrets.token_hex(8)}"
        self._queues: defaultdict[str, deque[Step]] = defaultdict(deque)
        app = Flask(__name__)
        self.add_routes(app)
        self._server = Loopback(app)
        self.url = self._server.url

    def __enter__(self) -> Self:
        self._server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.__exit__()

    def add_routes(self, app: Flask) -> None:
        api = MessagesApi()

        @app.post("/v1/messages")
        def serve() -> Response:
            call = api.accept(request)
            return api.reply(call, self.resolve(self.next_step(call) or abort(400), call))

    def script(self, model_id: str, *steps: Step) -> None:
        self._queues[model_id].extend(steps)

    def next_step(self, call: ModelRequest) -> Step | None:
        queue = self._queues[call.model]
        return queue.popleft() if queue else None

    def resolve(self, step: Step, call: ModelRequest) -> ScriptedReply:
        while callable(step):
            step = step(call)
        return step
