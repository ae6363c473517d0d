import pytest

from gitbeat.core.agents.conversation import Model, Usage
from gitbeat.core.agents.meter import Price, cost

USAGE = Usage(input=1_000, cache_read=20_000, cache_write=4_000, output=500)


@pytest.mark.parametrize(
    ("name", "usd"),
    [
        ("claude-opus-5-6", 0.004 + 0.004 + 0.02 + 0.01),
        ("claude-sonnet-5-6", 0.002 + 0.002 + 0.01 + 0.005),
        ("claude-haiku-4-5", 0.001 + 0.002 + 0.005 + 0.0025),
    ],
)
def test_each_kind_of_token_is_charged_once_at_its_own_rate(name, usd):
    assert cost(Model("anthropic", name, "GITBEAT_PLANNER"), USAGE) == Price(pytest.approx(usd), known=True)


@pytest.mark.parametrize(
    ("provider", "name", "premium"),
    [
        ("bedrock", "global.anthropic.claude-sonnet-5-6", 1),
        ("bedrock", "us.anthropic.claude-sonnet-5-6", 1.1),
        ("bedrock", "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-5-6", 1.1),
        ("vertex", "claude-sonnet-5-6", 1),
        ("foundry", "claude-sonnet-5-6", 1),
    ],
)
def test_a_cloud_charges_its_own_list_price_at_any_address(provider, name, premium):
    model = Model(provider, name, "GITBEAT_PLANNER", "https://private-link.invalid")
    assert cost(model, USAGE) == Price(pytest.approx(0.019 * premium), known=True)


def test_a_model_with_no_known_price_is_charged_the_high_rate():
    model = Model("anthropic", "local-model", "GITBEAT_PLANNER")
    assert cost(model, USAGE) == Price(pytest.approx(0.015 + 0.03 + 0.075 + 0.0375), known=False)


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("anthropic/claude-sonnet-5.6", "claude-sonnet-5-6"),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5"),
        ("azure/gpt-5", "gpt-5"),
        ("models/gemini-2.5-pro", "gemini-2.5-pro"),
        ("mistral/mistral-large-latest", "mistral-large-latest"),
    ],
)
def test_a_model_behind_a_gateway_is_priced_by_its_own_name(name, own):
    behind = cost(Model("openai-chat", name, "GITBEAT_PLANNER", "https://gateway.invalid/v1", "a-key"), USAGE)
    assert behind == cost(Model("openai", own, "GITBEAT_PLANNER"), USAGE)
    assert behind.known and behind.usd > 0


@pytest.mark.parametrize("provider", ["openai", "openai-chat"])
def test_both_openai_apis_are_priced_from_one_list_with_or_without_a_key(provider):
    usage = Usage(input=1_000, cache_read=20_000, output=500)
    usd = 0.00125 + 0.0025 + 0.005
    assert cost(Model(provider, "gpt-5", "GITBEAT_PLANNER"), usage) == Price(pytest.approx(usd), known=True)


def test_an_unlisted_chat_model_is_free_only_without_a_key():
    local = ("openai-chat", "qwen3:8b", "GITBEAT_EXECUTOR", "http://127.0.0.1:11434/v1")
    assert cost(Model(*local), USAGE) == Price(0, known=True)
    assert not cost(Model(*local, api_key="a-key"), USAGE).known
