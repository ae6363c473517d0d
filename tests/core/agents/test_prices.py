import pytest

from gitbeat.core.agents.conversation import Model, Usage
from gitbeat.core.agents.meter import UNKNOWN_INPUT_RATE, UNKNOWN_OUTPUT_RATE, Price, cost

USAGE = Usage(input=1_000, cache_read=20_000, cache_write=4_000, output=500)


@pytest.mark.parametrize(
    ("name", "usd"),
    [
        ("claude-opus-5-6", 0.004 + 0.004 + 0.02 + 0.01),
        ("claude-sonnet-5-6", 0.002 + 0.004 + 0.01 + 0.005),
        ("claude-haiku-4-5", 0.001 + 0.002 + 0.005 + 0.0025),
    ],
)
def test_each_kind_of_token_is_charged_once_at_its_own_rate(name, usd):
    assert cost(Model("anthropic", name, "GITBEAT_PLANNER"), USAGE) == Price(pytest.approx(usd), known=True)


@pytest.mark.parametrize(
    ("provider", "name"), [("anthropic", "local-model"), ("nobody", "x"), ("command", "claude-haiku-4-5")]
)
def test_a_model_with_no_known_price_is_charged_the_high_rate(provider, name):
    usd = (25_000 * UNKNOWN_INPUT_RATE + 500 * UNKNOWN_OUTPUT_RATE) / 1e6
    assert cost(Model(provider, name, "GITBEAT_PLANNER"), USAGE) == Price(pytest.approx(usd), known=False)


@pytest.mark.parametrize("provider", ["openai", "openai-chat"])
def test_both_openai_apis_are_priced_from_one_list_with_or_without_a_key(provider):
    usage = Usage(input=1_000, cache_read=20_000, output=500)
    usd = 0.00125 + 0.0025 + 0.005
    assert cost(Model(provider, "gpt-5", "GITBEAT_PLANNER"), usage) == Price(pytest.approx(usd), known=True)


def test_an_unlisted_chat_model_is_free_only_without_a_key():
    local = ("openai-chat", "qwen3:8b", "GITBEAT_EXECUTOR", "http://127.0.0.1:11434/v1")
    assert cost(Model(*local), USAGE) == Price(0, known=True)
    assert not cost(Model(*local, api_key="a-key"), USAGE).known
