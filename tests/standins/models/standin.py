"""The demo's scripted models, behind all three APIs and their rules, with a record of what was asked."""

import threading
import time
from functools import partial

from flask import request

from gitbeat.bot.demo.models.script import ScriptedReply, block
from gitbeat.bot.demo.models.standin import DemoModels
from tests.standins.models import chat_vendors, clouds
from tests.standins.models.chat import ChatApi, LocalServer
from tests.standins.models.faults import Broken, Endless, Fault
from tests.standins.models.for_clis import ClaudeCodeApi, CodexApi
from tests.standins.models.messages import MessagesApi, OlderGatewayApi
from tests.standins.models.responses import ResponsesApi
from tests.standins.models.wire import Refusal

WORKSPACE = "wrkspc_01"  # under /workspaces, the key is tied to none, and may use this one


class ModelStandIn(DemoModels):
    """A step that raises is answered with a 400, and its error is raised again when the block ends."""

    def __init__(self):
        self.calls = []
        self.reviews = []
        self._reviews = iter(())
        self.refused = []
        self.unscripted = []
        self._standing = {}
        self._errors = []
        self._lock = threading.Lock()
        self.local = LocalServer()
        super().__init__()
        self.openai_url = f"{self.url}/v1"
        self.local_url = f"{self.url}/local/v1"  # any model, no key, and the habits in `self.local`

    def add_routes(self, app):
        bedrock, vertex = clouds.BedrockApi(self.key), clouds.VertexApi(self.key)
        foundry = clouds.FoundryApi(self.key)
        in_vertex = f"/vertex/projects/{clouds.PROJECT}/locations/{clouds.REGION}/publishers/anthropic/models"
        counters = {
            "/bedrock/model/<path:model>/count-tokens": bedrock,
            f"{in_vertex}/count-tokens:rawPredict": vertex,
            "/foundry/v1/messages/count_tokens": foundry,
        }
        for path, wire in counters.items():
            app.add_url_rule(path, path, partial(self._count_tokens, wire), methods=["POST"])
        wires = {
            "/bedrock/model/<path:model>/invoke-with-response-stream": bedrock,
            f"{in_vertex}/<model>:streamRawPredict": vertex,
            "/foundry/v1/messages": foundry,
            "/older/v1/messages": OlderGatewayApi(self.key),
            "/openrouter/chat/completions": chat_vendors.OpenRouterApi(self.key),
            "/groq/chat/completions": chat_vendors.GroqApi(self.key),
            "/snowflake/chat/completions": chat_vendors.SnowflakeApi(self.key),
            "/slipping/chat/completions": chat_vendors.SlippingApi(self.key),
            "/v1/messages": MessagesApi(self.key),
            "/v1/responses": ResponsesApi(self.key),
            "/v1/chat/completions": ChatApi(self.key),
            "/local/v1/chat/completions": ChatApi(None, self.local),
            "/gemini/chat/completions": chat_vendors.GeminiApi(self.key),
            "/mistral/chat/completions": chat_vendors.MistralApi(self.key),
            "/azure/deployments/mine/chat/completions": chat_vendors.AzureApi(self.key),
            "/cli/v1/messages": ClaudeCodeApi(self.key),
            "/cli/v1/responses": CodexApi(self.key),
            "/workspaces/v1/messages": MessagesApi(self.key, WORKSPACE),
        }
        for path, wire in wires.items():
            app.add_url_rule(path, path, partial(self._serve, wire), methods=["POST"])
        # Codex asks for a WebSocket first, and takes this for a no.
        app.add_url_rule("/cli/v1/responses", "socket", lambda: ("", 426), websocket=True)

    def __exit__(self, *_):
        super().__exit__()
        if self._errors:
            raise self._errors[0]

    def script(self, model_id, *steps):
        with self._lock:
            super().script(model_id, *steps)

    def script_reviews(self, *steps):
        self._reviews = iter(steps)

    def always(self, model_id, step):
        """The reply whenever that model's queue is empty."""
        with self._lock:
            self._standing[model_id] = step

    def calls_to(self, model_id):
        with self._lock:
            return [call for call in self.calls if call.model == model_id]

    def unused(self):
        with self._lock:
            return sum(len(queue) for queue in self._queues.values())

    def _count_tokens(self, wire, **_):
        try:
            return wire.count_tokens(request)
        except Refusal as refusal:
            return wire.error(Fault(refusal.status, str(refusal)))

    def _serve(self, wire, **_):
        try:
            call = wire.accept(request)
        except Refusal as refusal:
            self.refused.append(str(refusal))
            return wire.error(Fault(refusal.status, str(refusal)))
        outcome = self.resolve(self.next_step(call), call)
        call.ended = time.monotonic()
        if isinstance(outcome, Endless):
            return outcome.response()
        return wire.error(outcome) if isinstance(outcome, Fault) else wire.reply(call, outcome)

    def next_step(self, call):
        with self._lock:
            call.started = time.monotonic()
            if "<<<REVIEW:" in call.asked:  # apart, so that a test of something else need not script it
                self.reviews.append(call)
                return next(self._reviews, block("REVIEW", {"summary": "It does what was asked."}))
            self.calls.append(call)
            if step := super().next_step(call):
                return step
            if call.model in self._standing:
                return self._standing[call.model]
            self.unscripted.append(call)
            return Fault(400, "the script has no reply left")

    def resolve(self, step, call):
        """No lock is held, so a step may block or overlap with others."""
        try:
            step = super().resolve(step, call)
            if not isinstance(step, ScriptedReply | Fault | Broken | Endless):
                raise TypeError(f"a step returned {step!r}, which is no reply")
        except Exception as error:
            self._errors.append(error)
            return Fault(400, f"a step of the script raised {error!r}")
        return step
