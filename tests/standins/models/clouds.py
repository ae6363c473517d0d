"""The Messages API as Bedrock, Vertex AI and Foundry serve it."""

import base64
import json
import re
import struct
import zlib

from flask import Response

from tests.standins.models.messages import MessagesApi
from tests.standins.models.messages_rules import VERSION
from tests.standins.models.wire import Refusal

REGION, PROJECT = "test-region-1", "a-project"
AWS_KEY_ID = "MADEUPKEYID"


class CloudApi(MessagesApi):
    def count_tokens(self, request):
        self.check_key(request)
        return {"input_tokens": 8, "inputTokens": 8}

    def body_of(self, request):
        """The address names the model, and the body names the version."""
        self.check_key(request)
        body = json.loads(request.get_data())
        if extra := body.keys() & {"model", "cache_control"}:
            raise Refusal(f"{min(extra)}: Extra inputs are not permitted")
        if body.pop("anthropic_version") != VERSION:
            raise Refusal("Invalid API version")
        return body | {"model": re.sub(r".*anthropic\.", "", request.view_args["model"]), "stream": True}


class BedrockApi(CloudApi):
    """It takes a Bedrock key, or a request that names the made-up key id. No signature is recomputed."""

    def check_key(self, request):
        given = request.headers.get("Authorization", "")
        signed = rf"AWS4-HMAC-SHA256 Credential={AWS_KEY_ID}/\d{{8}}/{REGION}/bedrock/aws4_request, .*"
        if given != f"Bearer {self._key}" and not re.fullmatch(signed, given):
            raise Refusal("The security token included in the request is invalid.", 403)

    def streamed(self, events):
        return Response(b"".join(map(_frame, events)), mimetype="application/vnd.amazon.eventstream")

    def error(self, fault):
        return Response(json.dumps({"message": fault.message}), fault.status, mimetype="application/json")


class VertexApi(CloudApi):
    def check_key(self, request):
        if request.headers.get("Authorization") != f"Bearer {self._key}":
            raise Refusal("Request had invalid authentication credentials.", 401)

    def error(self, fault):
        body = [{"error": {"code": fault.status, "message": fault.message}}]
        return Response(json.dumps(body), fault.status, mimetype="application/json")


class FoundryApi(CloudApi):
    def check_key(self, request):
        if request.headers.get("x-api-key") != self._key or "Authorization" in request.headers:
            raise Refusal("Access denied due to invalid subscription key.", 401)

    def body_of(self, request):
        self.check_key(request)
        return json.loads(request.get_data())


def _frame(event):
    """Return one message of AWS's event stream: two lengths, headers and a payload, under two checksums."""
    if event["type"] == "error":
        headers = {":message-type": "exception", ":exception-type": event["error"]["type"]}
        payload = {"message": event["error"]["message"]}
    else:
        headers = {":message-type": "event", ":event-type": "chunk"}
        payload = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
    head = b"".join(
        struct.pack(">B", len(name)) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", 16 + len(head) + len(body), len(head))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + head + body
    return message + struct.pack(">I", zlib.crc32(message))
