"""From a role's model to a conversation. An SDK takes seconds to import, so none loads until it is used."""

import re
import threading
from collections.abc import Sequence

from gitbeat.core.agents.conversation import Conversation, Model, ModelError, ToolSpec, View
from gitbeat.core.agents.providers.vendors import VENDORS, key_settings, server_of


def check_model(model: Model) -> None:
    """Raise ModelError for what can be seen to be wrong without a request."""
    if model.provider == "command":
        if unusable := "EFFORT" if model.effort else "PRICE" if model.rates else None:
            raise ModelError(
                f"{model.setting}_{unusable} means nothing to a command: unset it, and put the CLI's own "
                f"options in {model.setting}."
            )
        return
    if model.provider not in VENDORS:
        forms = ", ".join(f"{provider}:MODEL" for provider in VENDORS)
        raise ModelError(f"{model.setting} names an unknown provider: set it to {forms} or command:LINE.")
    fix = f"set {key_settings(model)}"
    if not model.api_key and not (model.provider == "openai-chat" and model.base_url):
        if model.provider == "openai-chat":
            fix += f", or {model.setting}_BASE_URL for a local server"
        raise ModelError(f"There is no API key for {model.name}: {model.key_advice or fix}.")
    # The HTTP library would refuse such a key with an error that quotes it.
    if model.api_key and not re.fullmatch(r"[!-~]+", model.api_key):
        raise ModelError(
            f"The API key for {model.name} holds a space, a line break or a character outside ASCII: "
            f"{fix} to the key alone."
        )
    if model.provider == "anthropic" and model.effort in ("none", "minimal"):
        raise ModelError(
            f"Anthropic's models have no effort {model.effort}: set {model.setting}_EFFORT to low, medium, "
            "high, xhigh or max."
        )
    if model.base_url and not server_of(model.base_url):
        raise ModelError(
            f"The address for {model.name} is not a URL: set {model.setting}_BASE_URL to "
            "https://HOST or http://HOST:PORT."
        )


def connect(model: Model, view: View, tools: Sequence[ToolSpec], cancel: threading.Event) -> Conversation:
    check_model(model)
    if model.provider == "anthropic":
        from gitbeat.core.agents.providers.anthropic import AnthropicConversation

        return AnthropicConversation(model, view, tools, cancel)
    if model.provider == "openai":
        from gitbeat.core.agents.providers.openai_responses import ResponsesConversation

        return ResponsesConversation(model, view, tools, cancel)
    if model.provider == "openai-chat":
        from gitbeat.core.agents.providers.openai_chat import ChatConversation

        return ChatConversation(model, view, tools, cancel)
    raise ModelError(f"{model.setting} is a command, which has no API: set it to anthropic:MODEL.")
