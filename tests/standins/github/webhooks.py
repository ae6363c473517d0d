"""Signed webhook deliveries, sent in order from one thread and, as on GitHub, never retried."""

import queue
import threading
import uuid
from dataclasses import dataclass, field, replace
from http.client import HTTPException
from typing import Any
from urllib.parse import urlencode

from gitbeat.bot.demo.github import hub as demo

NO_ANSWER = 0


@dataclass
class Hook(demo.Hook):
    form: bool

    def encode(self, payload):
        content_type, text = super().encode(payload)
        if self.form:
            return "application/x-www-form-urlencoded", urlencode({"payload": text})
        return content_type, text


@dataclass
class Delivery:
    event: str
    payload: dict[str, Any] = field(repr=False)
    hooks: list[Hook] = field(repr=False)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    # None until it is sent. With several hooks, the worst of their answers.
    status: int | None = None


class Courier:
    def __init__(self):
        self.deliveries = []
        self.hold = False
        self._queue = queue.Queue()
        self._thread = threading.Thread(target=self._work, name="webhooks", daemon=True)

    def start(self):
        self._thread.start()

    def stop(self):
        self.hold = True
        self._queue.put(None)
        self._thread.join()

    def post(self, event, payload, hooks):
        """Recorded even with no hook to send it to: an Actions run reads the same payload from a file."""
        delivery = Delivery(event, payload, hooks)
        self.deliveries.append(delivery)
        if hooks and not self.hold:
            self._queue.put(delivery)

    def flush(self):
        self._queue.join()

    def deliver(self, delivery, new_id=False):
        if not delivery.hooks:
            raise LookupError("The repository has no hook to deliver to: call add_hook first.")
        if new_id:
            delivery = replace(delivery, id=str(uuid.uuid4()), status=None)
            self.deliveries.append(delivery)
        statuses = [_send(hook, delivery) for hook in delivery.hooks]
        delivery.status = NO_ANSWER if NO_ANSWER in statuses else max(statuses)
        return delivery.status

    def _work(self):
        while delivery := self._queue.get():
            self.deliver(delivery)
            self._queue.task_done()
        self._queue.task_done()


def _send(hook, delivery):
    try:
        return hook.send(delivery.event, delivery.payload, delivery.id)
    except (OSError, HTTPException):
        return NO_ANSWER
