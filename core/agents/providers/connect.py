"""Checks a role's model and opens its conversation. An SDK takes seconds to import, so it loads on use."""

import re
import threading
from collections.abc import Sequence

from gitbeat.core.agents.conversation import Model, ModelConversation, ModelError, ToolSpec, View
from gitbeat.core.agents.providers.vendors import VENDORS, key_settings, server_of


def check_model(model: Model) -> None:
    """Raise ModelError for what can be seen to be wrong without a request."""
    if model.provider == "command":
        if model.effort or model.rates:
            unusable = "EFFORT" if model.effort else "PRICE"
            raise ModelError(
                f"{model.setting}_{unusable} means nothing to a command: unset it, and put the CLI's own "
                f"options in {model.setting}."
            )
        return
    if model.provider not in VENDORS:
        forms = ", ".join(f"{provider}:MODEL" for provider in VENDORS)
        raise ModelError(f"{model.setting} names an unknown provider: set it to {forms} or command:LINE.")
    vendor = VENDORS[model.provider]
    if vendor.place_variable:
        _check_cloud(model)
    fix = f"set {key_settings(model)}"
    is_local = model.provider == "openai-chat" and model.base_url
    # Where there is advice, the role has another server, to which the machine's credentials must not go.
    signs_in = vendor.sign_in_library and not model.key_advice
    if not (model.api_key or is_local or signs_in):
        if model.provider == "openai-chat":
            fix += f", or {model.setting}_BASE_URL for a local server"
        raise ModelError(f"There is no API key for {model.name}: {model.key_advice or fix}.")
    # The HTTP library would refuse such a key with an error that quotes it.
    if model.api_key and not re.fullmatch(r"[!-~]+", model.api_key):
        raise ModelError(
            f"The API key for {model.name} holds a space, a line break or a character outside ASCII: "
            f"{fix} to the key alone."
        )
    if vendor.speaks_messages and model.effort in ("none", "minimal"):
        raise ModelError(
            f"Anthropic's models have no effort {model.effort}: set {model.setting}_EFFORT to low, medium, "
            "high, xhigh or max."
        )
    if model.base_url and not server_of(model.base_url):
        raise ModelError(
            f"The address for {model.name} is not a URL: set {model.setting}_BASE_URL to "
            "https://HOST or http://HOST:PORT."
        )


def _check_cloud(model: Model) -> None:
    from importlib.metadata import distributions

    vendor = VENDORS[model.provider]
    if (library := vendor.sign_in_library) and not any(distributions(name=library)):
        raise ModelError(
            f"{model.provider}: models need the library {library}. To install it beside gitbeat, "
            f"run `pipx inject gitbeat {library}`, or `pip install {library}` in its environment."
        )
    # Foundry needs the place only for the address. The others also put it in each request.
    needs_place = model.provider != "foundry" or not model.base_url
    if needs_place and not re.fullmatch(r"[A-Za-z0-9-]+", model.place or ""):
        kind = "resource" if model.provider == "foundry" else "region"
        raise ModelError(f"Set {vendor.place_variable} to the name of the {kind} that serves {model.name}.")
    if model.provider == "vertex" and not model.project:
        raise ModelError(f"Set ANTHROPIC_VERTEX_PROJECT_ID to the project that pays for {model.name}.")


def connect(
    model: Model, view: View, tools: Sequence[ToolSpec], cancel: threading.Event
) -> ModelConversation:
    check_model(model)
    if model.provider == "command":
        raise ModelError(f"{model.setting} is a command, which has no API: set it to anthropic:MODEL.")
    if VENDORS[model.provider].speaks_messages:
        from gitbeat.core.agents.providers.anthropic import AnthropicConversation

        return AnthropicConversation(model, view, tools, cancel)
    if model.provider == "openai":
        from gitbeat.core.agents.providers.openai_responses import ResponsesConversation

        return ResponsesConversation(model, view, tools, cancel)
    from gitbeat.core.agents.providers.openai_chat import ChatConversation

    return ChatConversation(model, view, tools, cancel)


def try_key(model: Model) -> None:
    """Make a request that needs the key and costs nothing. Raises CallFailed."""
    if VENDORS[model.provider].speaks_messages:
        from gitbeat.core.agents.providers import anthropic_client

        anthropic_client.try_key(model)
    else:
        from gitbeat.core.agents.providers import openai_client

        openai_client.try_key(model)
