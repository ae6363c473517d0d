"""Whose API each provider speaks: where it is, and which variable holds its key."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from gitbeat.core.agents.conversation import Model


@dataclass(frozen=True)
class Vendor:
    key_variable: str
    address: str


_OPENAI = Vendor("OPENAI_API_KEY", "https://api.openai.com/v1")
VENDORS = {
    "anthropic": Vendor("ANTHROPIC_API_KEY", "https://api.anthropic.com"),
    "openai": _OPENAI,
    "openai-chat": _OPENAI,
}


def address_of(model: Model) -> str:
    return model.base_url or VENDORS[model.provider].address


def split_address(address: str) -> tuple[str, dict[str, str]]:
    """The SDKs would put their path after the query. Azure's portal gives an address with the endpoint on it."""
    parts = urlsplit(address)
    path = re.sub(r"(/v1/messages|/responses|/chat/completions)?/*$", "", parts.path)
    base = parts._replace(path=path, query="", fragment="")
    return base.geturl(), dict(parse_qsl(parts.query, keep_blank_values=True))


def own_headers(model: Model) -> dict[str, str]:
    """Azure's dated API reads a key from a header of its own, and takes a bearer for an Entra token."""
    if model.provider == "anthropic":
        return {"anthropic-workspace-id": model.workspace} if model.workspace else {}
    is_azure = "api-version" in split_address(address_of(model))[1]
    return {"api-key": model.api_key} if model.api_key and is_azure else {}


def own_name(model: Model) -> str:
    """What its maker calls it, without what a gateway, Bedrock or Vertex AI puts around that."""
    name = model.name.lower().rpartition("/")[2]
    name = re.sub(r"^([a-z-]+\.)+(?=[a-z])|(-v\d+)?:.*|@.*", "", name)
    return re.sub(r"-v\d+$|-\d{8}$", "", name).replace(".", "-") if name.startswith("claude-") else name


def key_settings(model: Model) -> str:
    return f"{VENDORS[model.provider].key_variable} or {model.setting}_API_KEY"


def server_of(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port, or None for what is no address."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    return None
