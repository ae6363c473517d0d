"""Why a model call failed, and what to tell the operator about it."""

import json
import re
from contextlib import suppress

from gitbeat.core.agents.conversation import Model, Usage
from gitbeat.core.agents.providers.vendors import VENDORS, key_settings

# Money and length arrive under several statuses, so only the words tell them apart.
_NO_MONEY = re.compile(
    r"credit balance|usage limit|spend(ing)? (limit|cap)|insufficient_quota|billing_hard_limit", re.I
)
_TOO_LONG = re.compile(
    r"(prompt|input) is too long|context[ _](window|length|limit|size)|maximum model length", re.I
)
_NO_IMAGES = re.compile("image input|multimodal", re.I)
_MASKED_KEY = re.compile(r"[\w-]+\*{4,}[\w-]*")  # OpenAI quotes both ends of a wrong key.
_MAX_DETAIL = 300

# An error inside a stream comes after the 200, and often has only its type or code to go by.
_STATUSES = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "context_length_exceeded": 400,
    "bio_policy": 400,
    "misalignment_policy_violation": 400,
    "data_residency_mismatch": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "insufficient_quota": 429,
    "throttlingException": 429,
}


class CallFailed(Exception):
    """One attempt failed. With no status, no whole answer arrived."""

    def __init__(self, detail: str, status: int | None = None, retry_after: str | None = None) -> None:
        super().__init__(status)
        self.detail = detail
        self.status = status
        self.retry_after = retry_after
        self.usage = Usage()  # This is what a stream had used when it broke.

    @property
    def out_of_money(self) -> bool:
        return self.status == 402 or (self.status in (400, 429) and bool(_NO_MONEY.search(self.detail)))

    @property
    def too_long(self) -> bool:
        # llama.cpp has answered this with a 500.
        return self.status == 413 or (self.status in (400, 500) and bool(_TOO_LONG.search(self.detail)))

    @property
    def rejects_content(self) -> bool:
        # For a model that takes no images, local servers answer 500 and routers 404.
        is_about_images = self.status in (404, 500) and bool(_NO_IMAGES.search(self.detail))
        return (self.status in (400, 415, 422) and not self.out_of_money) or self.too_long or is_about_images

    @property
    def transient(self) -> bool:
        if self.status is None:
            return True
        if self.out_of_money or self.rejects_content:
            return False
        return self.status in (408, 409, 429) or self.status >= 500


def error_text(body: object) -> str:
    if isinstance(body, list) and len(body) == 1:  # Gemini sends a list of one error.
        return error_text(body[0])
    if not isinstance(body, dict):
        return str(body or "no reason given")
    if body.get("error"):
        return error_text(body["error"])
    words, code = str(body.get("message") or body.get("type") or body), body.get("code")
    match body:
        case {"metadata": {"raw": cause}} if cause:  # OpenRouter passes the provider's own error on here.
            with suppress(TypeError, ValueError, RecursionError):
                cause = json.loads(cause)
            words += f": {error_text(cause)}"
    return f"{code}: {words}" if isinstance(code, str) and code not in words else words


def failure_in_stream(error: object) -> CallFailed:
    fields = error if isinstance(error, dict) else {}
    if fields.get("error"):
        return failure_in_stream(fields["error"])
    text, code = error_text(error), str(fields.get("code"))
    status = _STATUSES.get(code) or _STATUSES.get(str(fields.get("type")))
    if re.fullmatch(r"[45]\d\d", code):  # vLLM and llama.cpp give the status itself.
        status = int(code)
    # OpenAI alone has a dozen codes for an image that it cannot use.
    if status in (None, 500) and "image" in text.lower():
        status = 400
    return CallFailed(text, status)


def shown_detail(failure: CallFailed, model: Model) -> str:
    """Return the server's words as one short line, with no key in it."""
    detail = failure.detail.replace(model.api_key, "[key]") if model.api_key else failure.detail
    return _MASKED_KEY.sub("[key]", " ".join(detail.split())[:_MAX_DETAIL])


def diagnose(failure: CallFailed, model: Model, attempts: int) -> tuple[str, str]:
    """Return the failure's cause and its fix."""
    name, setting, status = model.name, model.setting, failure.status
    vendor, keys = VENDORS[model.provider], key_settings(model)
    address = f", and check {setting}_BASE_URL" if model.base_url else ""
    if status in (401, 403) and not model.api_key:
        if vendor.sign_in_library:
            return (
                f"This machine has no cloud credentials that may use {name}",
                f"Sign in with an identity that may, or set {keys}",
            )
        return (
            f"The server of {name} wants an API key",
            f"To give it one, {model.key_advice or f'set {keys}'}",
        )
    if status == 401:
        return f"The API key for {name} was rejected", f"Set {keys} to a valid key"
    if failure.out_of_money:
        return (
            f"The account behind {name} is out of credit or at its spend limit",
            "Add credit or raise the limit with the provider",
        )
    if status in (400, 403, 404) and "anthropic-workspace-id" in failure.detail:
        return f"The API key for {name} needs a workspace", "Set ANTHROPIC_WORKSPACE_ID to its id"
    if status == 403:
        return f"The API key may not use {name}", f"Set {keys} to a key that may, or change {setting}"
    if status == 404:
        if vendor.place_variable:
            address += f", and check {vendor.place_variable}"
        elif address and not vendor.speaks_messages:
            address += ", which usually ends in /v1"
        return f"The provider has no model {name}", f"Set {setting} to a current model{address}"
    if failure.too_long:
        return (
            f"The prompt is too long for {name}",
            f"Ask for a smaller piece of work, or set {setting} to a model with a larger context window",
        )
    if status == 429:
        return (
            f"{name} is still rate limited after {attempts} attempts",
            "Try again later, or raise the rate limit with the provider",
        )
    if model.provider == "openai-chat" and "/v1/responses" in failure.detail:
        return f"{name} needs the Responses API", f"Set {setting} to openai:{name}"
    if failure.transient:
        return (
            f"{name} is unavailable after {attempts} attempts",
            f"Try again when the provider and the network are up{address}",
        )
    if model.effort and re.search("effort|reasoning|thinking", failure.detail):
        return f"{name} refused the effort {model.effort}", f"Change {setting}_EFFORT, or unset it"
    return f"The provider refused the request to {name}", f"Fix that, or set {setting} to another model"
