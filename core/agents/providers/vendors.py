"""Who serves each provider's models: at which address, and with which variables."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from gitbeat.core.agents.conversation import Model


@dataclass(frozen=True)
class Vendor:
    key_variable: str | None
    address_variable: str
    address: str  # A cloud's address has a gap for the place.
    speaks_messages: bool = True  # Anthropic's Messages API, as opposed to one of OpenAI's two.
    place_variable: str | None = None  # It names a cloud's region or resource.
    price_list: str | None = None  # This is the cloud's id in genai-prices.
    sign_in_library: str | None = None  # It finds the machine's own credentials, so no key is needed.


_OPENAI = Vendor("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", speaks_messages=False)
VENDORS = {
    "anthropic": Vendor("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": _OPENAI,
    "openai-chat": _OPENAI,
    "bedrock": Vendor(
        "AWS_BEARER_TOKEN_BEDROCK",
        "ANTHROPIC_BEDROCK_BASE_URL",
        "https://bedrock-runtime.{}.amazonaws.com",
        place_variable="AWS_REGION",
        price_list="aws",
        sign_in_library="boto3",
    ),
    "vertex": Vendor(
        None,
        "ANTHROPIC_VERTEX_BASE_URL",
        "https://{}-aiplatform.googleapis.com/v1",
        place_variable="CLOUD_ML_REGION",
        price_list="google",
        sign_in_library="google-auth",
    ),
    "foundry": Vendor(
        "ANTHROPIC_FOUNDRY_API_KEY",
        "ANTHROPIC_FOUNDRY_BASE_URL",
        "https://{}.services.ai.azure.com/anthropic",
        place_variable="ANTHROPIC_FOUNDRY_RESOURCE",
        price_list="azure",
    ),
}
_VERTEX_MULTI_REGIONS = {
    "global": "https://aiplatform.googleapis.com/v1",
    "us": "https://aiplatform.us.rep.googleapis.com/v1",
    "eu": "https://aiplatform.eu.rep.googleapis.com/v1",
}


def address_of(model: Model) -> str:
    if model.base_url:
        return model.base_url
    if model.provider == "vertex" and model.place in _VERTEX_MULTI_REGIONS:
        return _VERTEX_MULTI_REGIONS[model.place]
    return VENDORS[model.provider].address.format(model.place)


def split_address(address: str) -> tuple[str, dict[str, str]]:
    """Return the base, without the endpoint that Azure's portal puts on it, and the query."""
    parts = urlsplit(address)
    path = re.sub(r"(/v1/messages|/responses|/chat/completions)?/*$", "", parts.path)
    base = parts._replace(path=path, query="", fragment="")
    return base.geturl(), dict(parse_qsl(parts.query, keep_blank_values=True))


def own_name(model: Model) -> str:
    """Return the maker's name for the model, without what a gateway or a cloud puts around it."""
    name = model.name.lower().rpartition("/")[2]
    name = re.sub(r"^([a-z-]+\.)+(?=[a-z])|(-v\d+)?:.*|@.*", "", name)
    return re.sub(r"-v\d+$|-\d{8}$", "", name).replace(".", "-") if name.startswith("claude-") else name


def key_settings(model: Model) -> str:
    shared, own = VENDORS[model.provider].key_variable, f"{model.setting}_API_KEY"
    return f"{shared} or {own}" if shared else own


def server_of(url: str) -> tuple[str, str, int] | None:
    """Return the scheme, host and port, or None if this is no address."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    return None
