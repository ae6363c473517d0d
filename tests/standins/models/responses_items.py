"""The items of a Responses request, and the rules that bind them to each other."""

import json
import secrets

from tests.standins.models.openai_common import ROLES, text_of
from tests.standins.models.wire import Refusal, Turn


def items_of(body):
    given = body["input"]
    return [{"role": "user", "content": given}] if isinstance(given, str) else list(given)


def turn_of(item):
    match item.get("type", "message"):
        case "reasoning":
            return Turn("assistant", "", [], [])
        case "function_call":
            return Turn("assistant", "", [(item["name"], json.loads(item["arguments"]))], [])
        case "function_call_output":
            return Turn("user", "", [], [text_of(item["output"])])
        case "message":
            wanted = "output_text" if item["role"] == "assistant" else "input_text"
            allowed = (wanted, "input_image") if item["role"] == "user" else (wanted,)
            if not isinstance(item["content"], str) and any(
                p["type"] not in allowed for p in item["content"]
            ):
                raise Refusal(f"Invalid value in a message of this role. Supported values are: '{wanted}'.")
            return Turn(ROLES[item["role"]], text_of(item["content"]), [], [])
    raise Refusal(f"Invalid value: '{item['type']}'.")


def check_pairing(items):
    ids = [item["id"] for item in items if "id" in item]
    if len(set(ids)) < len(ids):
        raise Refusal("Duplicate item found.")
    waiting = set()
    for item in items:
        if item.get("type") == "function_call":
            waiting.add(item["call_id"])
        elif item.get("type") == "function_call_output":
            if item["call_id"] not in waiting:
                raise Refusal(f"No tool call found for function call output with call_id {item['call_id']}.")
            waiting.remove(item["call_id"])
    if waiting:
        raise Refusal(f"No tool output found for function call {min(waiting)}.")


class Reasoning:
    """A reasoning item must come back unchanged, and together with the item that it led to."""

    def __init__(self):
        self._encrypted = {}
        self._leads = {}  # an item's id, and that of the reasoning before it

    def lead(self, name, items):
        self._encrypted[name] = secrets.token_urlsafe(24)
        if items:
            self._leads[items[0]["id"]] = name
        return {"type": "reasoning", "id": name, "summary": [], "encrypted_content": self._encrypted[name]}

    def check(self, items):
        padded = [{}, *items, {}]
        for before, item, after in zip(padded, items, padded[2:], strict=False):
            name = item.get("id", "")
            if name in self._leads and before.get("id") != self._leads[name]:
                raise Refusal(f"Item '{name}' was provided without its required 'reasoning' item.")
            if item.get("type") != "reasoning":
                continue
            if not item.get("encrypted_content"):
                raise Refusal(f"Item '{name}' not found. Items are not persisted when `store` is false.", 404)
            if item["encrypted_content"] != self._encrypted.get(name) or "summary" not in item:
                raise Refusal(f"The encrypted content for item {name} could not be verified.")
            if self._leads.get(after.get("id", "")) != name:
                raise Refusal(f"Reasoning item '{name}' was provided without its required following item.")
