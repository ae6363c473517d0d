"""Which key and address each role gets. Nothing here makes a request."""

import pytest

from gitbeat.bot.settings import load_settings
from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.providers.connect import check_model


@pytest.fixture
def planner(monkeypatch):
    def load(**env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        return load_settings().model("planner")

    return load


@pytest.mark.parametrize("provider", ["anthropic", "openai", "openai-chat"])
@pytest.mark.parametrize(
    ("own", "key"),
    [
        ("", "shared"),
        ("https://GATEWAY.invalid:443/other", "shared"),
        ("https://elsewhere.invalid/v1", None),
        ("https://gateway.invalid:8443/v1", None),
        ("http://gateway.invalid/v1", None),
    ],
)
def test_a_vendors_key_goes_only_to_the_vendors_server(planner, provider, own, key):
    vendor = provider.partition("-")[0].upper()
    shared = {f"{vendor}_API_KEY": "shared", f"{vendor}_BASE_URL": "https://gateway.invalid/v1"}
    model = planner(GITBEAT_PLANNER=f"{provider}:m", GITBEAT_PLANNER_BASE_URL=own, **shared)
    assert (model.api_key, model.base_url) == (key, own or "https://gateway.invalid/v1")
    assert planner(GITBEAT_PLANNER_API_KEY="own").api_key == "own"


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"OPENAI_API_KEY": "k"}, "set GITBEAT_PLANNER=openai:.* and GITBEAT_EXECUTOR=openai:"),
        (
            {"GITBEAT_PLANNER": "openai:m", "ANTHROPIC_API_KEY": "k"},
            "set OPENAI_API_KEY or GITBEAT_PLANNER_API",
        ),
        ({"GITBEAT_PLANNER": "openai-chat:m"}, "GITBEAT_PLANNER_BASE_URL for a local server"),
        (
            {"ANTHROPIC_API_KEY": "k", "GITBEAT_PLANNER_BASE_URL": "https://gateway.invalid"},
            "set GITBEAT_PLANNER_API_KEY, since ANTHROPIC_API_KEY is not sent",
        ),
    ],
)
def test_a_missing_key_names_what_to_set(planner, env, words):
    with pytest.raises(ModelError, match=words):
        check_model(planner(**env))


def test_the_openai_key_is_among_the_secrets_to_redact(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    assert load_settings().secrets() == ["a-key"]
