"""The two APIs for their vendors' own CLIs, which use options and items that gitbeat does not.

Only the key, and the pairing of calls and results, are checked.
"""

import json

from gitbeat.bot.demo.models.messages import turns_of
from tests.standins.models import messages_rules
from tests.standins.models import openai_common as common
from tests.standins.models.messages import MessagesApi, call_of
from tests.standins.models.responses import ResponsesApi
from tests.standins.models.responses_items import check_pairing, items_of, turn_of
from tests.standins.models.wire import Refusal, reading

_AS_FUNCTION = {"custom_tool_call": "function_call", "custom_tool_call_output": "function_call_output"}


def _body(request, key):
    if request.headers.get("x-api-key") != key and request.headers.get("Authorization") != f"Bearer {key}":
        raise Refusal("Incorrect API key provided.", 401)
    return json.loads(request.get_data())


class ClaudeCodeApi(MessagesApi):
    def accept(self, request):
        with reading():
            body = _body(request, self._key)
            messages_rules.check_pairing(turns_of(body))
            return call_of(body)


class CodexApi(ResponsesApi):
    """Its one working tool takes JavaScript in place of JSON: script it as `use("exec", input=CODE)`."""

    def accept(self, request):
        with reading():
            body = _body(request, self._key)
            items = [item | {"type": _AS_FUNCTION.get(item["type"], item["type"])} for item in items_of(body)]
            check_pairing(items)
            said = [item for item in items if item["type"] in ("message", "function_call_output")]
            return common.call_of("openai", body, [], [*map(turn_of, said)])

    def response(self, body, answer):
        response = super().response(body, answer)
        for item in response["output"]:
            if item["type"] == "function_call":
                item |= {"type": "custom_tool_call", **json.loads(item.pop("arguments"))}
        return response
