"""Whether each role's model can be reached with its key."""

from collections.abc import Iterator
from typing import Literal

import requests

from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.agents.conversation import Model
from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.agents.providers.vendors import address_of, key_settings, own_headers, split_address
from gitbeat.core.agents.providers.wire import may_use_proxy


def check_role(role: Literal["planner", "executor"], locator: ItemLocator) -> Iterator[Diagnosis]:
    """Listing a server's models tries the key, and costs nothing."""
    model = locator.settings.model(role)
    check_model(model)
    if model.provider == "command":
        yield Diagnosis("skipped", role, "It is a command, and running it could cost money.")
        return
    try:
        status = _list_models(model)
    except requests.RequestException as error:
        text = f"The server of {model.name} did not answer: {type(error).__name__}."
        yield Diagnosis("FAILED", role, text, f"Check the network and {model.setting}_BASE_URL.")
        return
    if status == 401:
        text = f"The server of {model.name} refused the key."
        yield Diagnosis("FAILED", role, text, f"Set {key_settings(model)} to a valid key.")
    elif status == 200:
        yield Diagnosis("ok", role, f"The server of {model.name} accepts our requests.")
    else:
        yield Diagnosis(
            "note", role, f"The key is untried: the server of {model.name} lists no models ({status})."
        )


def _list_models(model: Model) -> int:
    address, query = split_address(address_of(model))
    if model.provider == "anthropic":
        path, headers = "/v1/models", {"x-api-key": model.api_key or "", "anthropic-version": "2023-06-01"}
    else:
        path, headers = "/models", {"Authorization": f"Bearer {model.api_key}"} if model.api_key else {}
    with requests.Session() as session:
        session.trust_env = may_use_proxy(address)
        session.auth = lambda request: request  # or else .netrc would replace the key
        headers |= own_headers(model)
        # A redirect would carry the key to another server.
        return session.get(
            address + path, params=query, headers=headers, timeout=15, allow_redirects=False
        ).status_code
