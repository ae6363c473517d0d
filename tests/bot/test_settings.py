"""Which key and address each role gets. Nothing here makes a request."""

import pytest

from gitbeat.bot.github_actions.install import pins
from gitbeat.bot.settings import load_settings
from gitbeat.core.agents.conversation import ModelError, Usage
from gitbeat.core.agents.meter import Price, cost
from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.agents.providers.vendors import address_of
from gitbeat.core.errors import GitbeatError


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


BEDROCK = {"GITBEAT_PLANNER": "bedrock:m", "AWS_REGION": "eu-west-1"}
VERTEX = {"GITBEAT_PLANNER": "vertex:m", "CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "p"}
FOUNDRY = {
    "GITBEAT_PLANNER": "foundry:m",
    "ANTHROPIC_FOUNDRY_RESOURCE": "r",
    "ANTHROPIC_FOUNDRY_API_KEY": "k",
}
ELSEWHERE = {"GITBEAT_PLANNER_BASE_URL": "https://elsewhere.invalid"}


@pytest.mark.parametrize(
    ("env", "address"),
    [
        (BEDROCK, "https://bedrock-runtime.eu-west-1.amazonaws.com"),
        (VERTEX, "https://aiplatform.googleapis.com/v1"),
        (VERTEX | {"CLOUD_ML_REGION": "us-east5"}, "https://us-east5-aiplatform.googleapis.com/v1"),
        (FOUNDRY, "https://r.services.ai.azure.com/anthropic"),
    ],
)
def test_a_clouds_address_comes_from_its_place(planner, env, address):
    model = planner(ANTHROPIC_BASE_URL="https://elsewhere.invalid", **env)
    check_model(model)
    assert address_of(model) == address


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (BEDROCK | {"AWS_REGION": ""}, "Set AWS_REGION"),
        (BEDROCK | {"AWS_REGION": "other.invalid/"}, "Set AWS_REGION"),
        (BEDROCK | ELSEWHERE, "set GITBEAT_PLANNER_API_KEY, since the cloud's credential is not sent"),
        (VERTEX | ELSEWHERE, "set GITBEAT_PLANNER_API_KEY, since the cloud's credential is not sent"),
        (VERTEX | {"ANTHROPIC_VERTEX_PROJECT_ID": ""}, "Set ANTHROPIC_VERTEX_PROJECT_ID"),
        (FOUNDRY | ELSEWHERE, "since ANTHROPIC_FOUNDRY_API_KEY is not sent"),
        (FOUNDRY | {"ANTHROPIC_FOUNDRY_RESOURCE": ""}, "Set ANTHROPIC_FOUNDRY_RESOURCE"),
        (FOUNDRY | {"ANTHROPIC_FOUNDRY_API_KEY": ""}, "set ANTHROPIC_FOUNDRY_API_KEY"),
    ],
)
def test_a_cloud_that_cannot_be_reached_names_what_to_set(planner, env, words):
    with pytest.raises(ModelError, match=words):
        check_model(planner(**env))


@pytest.mark.parametrize(("env", "library"), [(BEDROCK, "boto3"), (VERTEX, "google-auth")])
def test_a_clouds_library_is_named_if_missing_and_the_action_installs_it(planner, monkeypatch, env, library):
    assert f"{library}==" not in " ".join(pins())
    model = planner(**env)
    assert f"{library}==" in " ".join(pins())
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [])
    with pytest.raises(ModelError, match=f"pip install {library}"):
        check_model(model)


def test_the_projects_own_aws_variables_are_no_secret_of_the_bots(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "minioadmin")
    assert load_settings().secrets() == []


def test_the_openai_key_is_among_the_secrets_to_redact(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    assert load_settings().secrets() == ["a-key"]


@pytest.mark.parametrize(
    "typed", ["input=3 output=15", " input = $3.00, output=$15 ", "output=15\r\ninput=3\r\n"]
)
def test_the_operators_price_wins(planner, typed):
    usage = Usage(input=10**6, cache_read=10**6, output=10**6)
    assert cost(planner(GITBEAT_PLANNER_PRICE=typed), usage) == Price(pytest.approx(18.3), known=True)


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"GITBEAT_PLANNER_PRICE": "3/15"}, "GITBEAT_PLANNER_PRICE takes dollars per million tokens"),
        ({"GITBEAT_PLANNER_PRICE": "input=0,5 output=2"}, "takes dollars"),
        ({"GITBEAT_PLANNER_PRICE": "input=-1 output=nan"}, "takes dollars"),
        ({"GITBEAT_PLANNER_EFFORT": "hard"}, "GITBEAT_PLANNER_EFFORT.*'medium'"),
        ({"GITBEAT_PLANNER_EFFORT": "none"}, "set GITBEAT_PLANNER_EFFORT to low"),
        ({"GITBEAT_PLANNER_EFFORT": "low", "GITBEAT_PLANNER": "command:x"}, "means nothing to a command"),
        ({"ANTHROPIC_WORKSPACE_ID": "my workspace"}, "ANTHROPIC_WORKSPACE_ID"),
        ({"GITBEAT_MODEL_TIMEOUT": "20m"}, "GITBEAT_MODEL_TIMEOUT"),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused(planner, env, words):
    with pytest.raises(GitbeatError, match=words):
        check_model(planner(ANTHROPIC_API_KEY="k", **env))


def test_effort_is_one_roles_and_the_workspace_goes_only_with_the_vendors_key(planner):
    model = planner(GITBEAT_PLANNER_EFFORT=" High", ANTHROPIC_API_KEY="k", ANTHROPIC_WORKSPACE_ID="wrkspc_01")
    assert (model.effort, model.workspace) == ("high", "wrkspc_01")
    assert load_settings().model("executor").effort is None
    assert planner(GITBEAT_PLANNER_BASE_URL="https://elsewhere.invalid").workspace is None
