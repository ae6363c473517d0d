"""The Messages API's rules that need no memory of earlier requests. The SDK checks none of them."""

import re

from gitbeat.bot.demo.models.messages import blocks_of, turns_of
from tests.standins.models.messages_models import MODELS
from tests.standins.models.wire import Refusal

VERSION = "2026-10-21"
_REQUIRED = {"model", "max_tokens", "messages"}
_OPTIONAL = {
    *("cache_control", "container", "diagnostics", "inference_geo", "metadata", "output_config"),
    *("service_tier", "speed", "stop_sequences", "stream", "system", "thinking", "tool_choice", "tools"),
}
_BLOCKS = {
    "user": {"text", "image", "document", "tool_result"},
    "assistant": {"text", "thinking", "redacted_thinking", "tool_use"},
}
_UNSUPPORTED_KEYWORDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength")
}


def check_headers(request, key, workspace):
    if request.headers.get("Authorization") != f"Bearer {key}":
        raise Refusal("invalid API key", 401)
    if request.headers.get("anthropic-version") != VERSION:
        raise Refusal(f"anthropic-version: the header must be {VERSION}")
    if workspace and request.headers.get("anthropic-workspace-id") != workspace:
        raise Refusal("This key is not tied to a workspace, so anthropic-workspace-id must name one.")


def check_parameters(body):
    if missing := _REQUIRED - body.keys():
        raise Refusal(f"{min(missing)}: field required")
    if unknown := body.keys() - _REQUIRED - _OPTIONAL:
        raise Refusal(f"{min(unknown)}: extra inputs are not permitted")
    limits = MODELS.get(body["model"])
    if limits is None:
        raise Refusal(f"model: {body['model']}", 404)
    if not 1 <= body["max_tokens"] <= limits.output:
        raise Refusal(f"max_tokens: must be from 1 to {limits.output}")
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        raise Refusal("tool_choice: forced tool use is not supported")
    if limits.always_thinks and body.get("thinking", {}).get("type") == "disabled":
        raise Refusal("thinking: cannot be disabled on this model")
    output = body.get("output_config", {})
    if output.get("effort", "high") not in ("low", "medium", "high", "xhigh", "max"):
        raise Refusal("output_config.effort: unknown level")
    if output.get("format"):
        _check_strict(output["format"]["schema"])
    _check_tools(body.get("tools", []))


def check_messages(body):
    if not body["messages"]:
        raise Refusal("messages: at least one message is required")
    for message in body["messages"]:
        if message["role"] not in _BLOCKS:
            raise Refusal(f"messages: unexpected role {message['role']}")
        blocks = blocks_of(message["content"])
        if not blocks:
            raise Refusal("messages: all messages must have non-empty content")
        if misplaced := {block["type"] for block in blocks} - _BLOCKS[message["role"]]:
            raise Refusal(f"messages: a {min(misplaced)} block is not allowed in this role")
        if message["role"] == "assistant" and blocks[-1]["type"] == "thinking":
            raise Refusal("messages: the final block in an assistant message cannot be thinking")
    check_pairing(turns_of(body))


def check_chain(body, chain):
    blocks = [link.block for link in chain]
    blocks += [
        inner
        for block in blocks
        if block.get("type") == "tool_result"
        for inner in blocks_of(block.get("content") or [])
    ]
    if any(block.get("type") == "text" and not block["text"].strip() for block in blocks):
        raise Refusal("text content blocks must be non-empty")
    marks = [holder["cache_control"] for holder in (body, *blocks) if holder.get("cache_control")]
    if len(marks) > 4:
        raise Refusal(f"a maximum of 4 cache_control breakpoints may be provided, found {len(marks)}")
    if any(mark["type"] != "ephemeral" or mark.get("ttl", "5m") not in ("5m", "1h") for mark in marks):
        raise Refusal("cache_control: the type must be ephemeral, and the ttl 5m or 1h")
    if chain[-1].tokens > (limit := MODELS[body["model"]].context):
        raise Refusal(f"prompt is too long: {chain[-1].tokens} tokens > {limit} maximum")


def check_pairing(turns):
    seen = set()
    waiting = []
    # The empty last turn leaves a closing tool_use unanswered.
    for _, blocks in [*turns, ("user", [])]:
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if stray := set(results) - set(waiting):
            raise Refusal(f"tool_result {min(stray)} has no tool_use in the previous message")
        if unanswered := set(waiting) - set(results):
            raise Refusal(f"tool_use {min(unanswered)} has no tool_result in the next message")
        if len(results) > len(waiting):
            raise Refusal("each tool_use must have a single tool_result")
        if any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            raise Refusal("tool_result blocks must come before any other content")
        waiting = []
        for call in (block for block in blocks if block["type"] == "tool_use"):
            if call["id"] in seen:
                raise Refusal("tool_use ids must be unique")
            if not isinstance(call["input"], dict):
                raise Refusal("tool_use.input: must be an object")
            seen.add(call["id"])
            waiting.append(call["id"])


def _check_tools(tools):
    if len({tool["name"] for tool in tools}) < len(tools):
        raise Refusal("tools: names must be unique")
    for tool in tools:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]):
            raise Refusal("tools: a name may hold only letters, digits, _ and -")
        if tool["input_schema"].get("type") != "object":
            raise Refusal("tools: input_schema.type must be object")
        if tool.get("strict"):
            _check_strict(tool["input_schema"])


def _check_strict(root):
    for schema in _subschemas(root, root, ()):
        if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
            raise Refusal("schema: objects must set additionalProperties to false")
        if unsupported := schema.keys() & _UNSUPPORTED_KEYWORDS:
            raise Refusal(f"schema: {min(unsupported)} is not supported")


def _subschemas(schema, root, followed):
    yield schema
    if reference := schema.get("$ref"):
        if reference in followed:
            raise Refusal("schema: recursion is not supported")
        target = root
        for name in reference.split("/")[1:]:
            target = target[name]
        yield from _subschemas(target, root, (*followed, reference))
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *schema.get("allOf", [])]
    for child in (*children, schema.get("items")):
        if isinstance(child, dict):
            yield from _subschemas(child, root, followed)
