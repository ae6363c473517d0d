"""Claude on the three clouds, through the SDK's clients. The servers are stand-ins, and the replies scripted."""

import threading
from types import SimpleNamespace

import pytest
from botocore.credentials import Credentials
from google.auth.exceptions import DefaultCredentialsError

from gitbeat.bot.demo.models.script import ScriptedReply, say, use
from gitbeat.bot.doctor.models import check_role
from gitbeat.bot.settings import load_settings
from gitbeat.core.agents.conversation import ModelError, ToolResult, ToolSpec, Turn, View, Wasted
from gitbeat.core.agents.providers import bounds
from gitbeat.core.agents.providers.anthropic_client import client_for
from gitbeat.core.agents.providers.connect import connect
from tests.standins.models.clouds import AWS_KEY_ID, PROJECT, REGION
from tests.standins.models.faults import Endless, broken, fail
from tests.standins.models.standin import ModelStandIn
from tests.support.project import package, writes

pytestmark = pytest.mark.usefixtures("no_pauses")

NAME = "claude-sonnet-5-6"
VIEW = View("rule " * 1000, [Turn("user", "Fix it.")])
READ = ToolSpec("read", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})
KEYS = {
    "bedrock": "AWS_BEARER_TOKEN_BEDROCK",
    "vertex": "GITBEAT_EXECUTOR_API_KEY",
    "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
}


@pytest.fixture(autouse=True)
def signed_in(monkeypatch):
    """Takes the place of both libraries' search for credentials, which would ask a metadata service."""
    found = {}

    def from_google(scopes):
        if "vertex" not in found:
            raise DefaultCredentialsError("Your default credentials were not found.")
        return SimpleNamespace(token=found["vertex"], expired=False, refresh=lambda request: None), None

    monkeypatch.setattr("boto3.Session.get_credentials", lambda session: found.get("bedrock"))
    monkeypatch.setattr("google.auth.default", from_google)
    client_for.cache_clear()
    return found


@pytest.fixture
def models():
    with ModelStandIn() as standin:
        yield standin
    assert (standin.unscripted, standin.unused()) == ([], 0)


@pytest.fixture
def choose(models, monkeypatch):
    def choose(cloud, key=models.key):
        env = {
            "GITBEAT_EXECUTOR": f"bedrock:us.anthropic.{NAME}" if cloud == "bedrock" else f"{cloud}:{NAME}",
            f"ANTHROPIC_{cloud.upper()}_BASE_URL": f"{models.url}/{cloud}",
            KEYS[cloud]: key,
            "AWS_REGION": REGION,
            "CLOUD_ML_REGION": REGION,
            "ANTHROPIC_VERTEX_PROJECT_ID": PROJECT,
            "ANTHROPIC_API_KEY": "not-for-the-clouds",
            "ANTHROPIC_CUSTOM_HEADERS": "Authorization: Bearer ambient\nx-api-key: ambient",
        }
        for name, value in env.items():
            monkeypatch.setenv(name, value)

    return choose


def start():
    return connect(load_settings().model("executor"), VIEW, [READ], threading.Event())


def examined():
    [found] = check_role("executor", SimpleNamespace(settings=load_settings()))
    return found


@pytest.mark.parametrize("cloud", KEYS)
def test_a_tool_loop_is_streamed_cached_and_retried(models, choose, cloud):
    choose(cloud)
    looks = ScriptedReply("Looking.", [("read", {"path": "é" * 200})])
    models.script(NAME, looks, fail(429), broken(), broken("throttlingException"), use("read"), say("Done."))
    chat, replies = start(), []
    for _ in range(3):
        replies.append(chat.send())
        chat.add_results([ToolResult(call, "text") for call in replies[-1].calls])
    first, _, last = replies
    assert (first.text, first.calls[0].arguments, last.text) == ("Looking.", {"path": "é" * 200}, "Done.")
    assert last.usage.cache_read > first.usage.cache_write > 1250
    assert (last.usage.input, models.refused) == (0, [])


@pytest.mark.parametrize("cloud", KEYS)
def test_doctor_tries_the_key_and_pays_for_nothing(models, choose, cloud):
    choose(cloud)
    assert examined().outcome == "ok"
    choose(cloud, "the-wrong-key")
    found = examined()
    assert found.outcome == "FAILED" and KEYS[cloud] in found.fix
    assert models.calls == []


@pytest.mark.parametrize("cloud", ["bedrock", "vertex"])
def test_without_a_key_the_machines_credentials_are_used_and_never_shown(models, choose, signed_in, cloud):
    choose(cloud, key="")  # A workflow passes a missing secret so.
    with pytest.raises(ModelError, match=r"no cloud credentials.*Sign in"):
        start().send()
    assert examined().outcome == "FAILED"

    signed_in.update(bedrock=Credentials(AWS_KEY_ID, "made-up", models.key), vertex=models.key)
    models.script(NAME, say("Hi."), fail(403, f"The token {models.key} has expired."))
    assert start().send().text == "Hi."
    with pytest.raises(ModelError, match=r"The token \[key\] has expired"):
        start().send()


def test_bedrocks_own_faults_are_told_apart(models, choose, monkeypatch):
    choose("bedrock")
    models.script(NAME, Endless(b"\0" * 100), fail(400, "Input is too long for requested model."))
    with pytest.raises(ModelError, match="too long for"):
        start().send()
    models.script(NAME, broken("validationException"))
    with pytest.raises(ModelError, match="refused the request"):
        start().send()
    monkeypatch.setattr(bounds, "MAX_REPLY_BYTES", 100)
    models.script(NAME, say("Hi."))
    with pytest.raises(Wasted, match="grew past"):
        start().send()


def test_a_job_on_bedrock_is_priced_and_its_commands_see_no_credential(
    job, clone, models, choose, monkeypatch
):
    choose("bedrock")
    others = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY")
    for name in (*others, "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.setenv(name, f"canary-of-{name}")
    said = " ".join([models.key, *(f"canary-of-{name}" for name in others)])
    models.script(NAME, use("run", command="env"), use("run", command=f"echo {said}"), *writes())
    job.run(package())
    environment, echoed = (call.turns[-1].results[0] for call in models.calls[1:3])
    assert "PATH=" in environment
    assert not any(word in environment for word in ("AWS_", "ANTHROPIC_", "GOOGLE_", "[redacted]"))
    assert echoed.count("[redacted]") == 4
    [spent] = [each for each in clone.events(type="spent") if each["role"] == "executor"]
    assert spent.get("priced", True) and spent["usd"] > 0
