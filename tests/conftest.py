import gc
import os
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, settings

from gitbeat.bot import sandboxing
from gitbeat.bot.settings import Settings
from gitbeat.core.workspace.cleanup import remove
from tests.standins.github.hub import GitHubStandIn
from tests.standins.models.standin import ModelStandIn
from tests.support.clone import Clone
from tests.support.github import BOT, SECRET, Installed
from tests.support.job import Job
from tests.support.programs import need

CLOUD_PREFIXES = ("AWS_", "BOTO_", "GOOGLE_", "GCLOUD_", "GCE_", "CLOUDSDK_", "CLOUD_ML_", "AZURE_")
# With these, the clouds' libraries read no file of this machine's, and ask no metadata service.
NO_CLOUD_SIGN_IN = {
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "BOTO_CONFIG": os.devnull,
    "GOOGLE_APPLICATION_CREDENTIALS": os.devnull,
}

SAMPLE = 2

gc.set_threshold(20_000)  # as the command line does

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    """Every clone, repository and job is made in `tmp_path`, so a test that does without it is quick."""
    if "tmp_path" not in item.fixturenames:
        item.add_marker("fast")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whole jobs and gates take seconds each, so `make test` runs each file's first few, with one row of each."""
    sampled = defaultdict(set)
    for item in items:
        if {"hub", "clone"}.isdisjoint(item.fixturenames) or item.get_closest_marker("fast"):
            continue
        names = sampled[item.path]
        if item.originalname in names or len(names) == SAMPLE:
            item.add_marker("rest")
        else:
            names.add(item.originalname)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test sees this machine's credentials, gitbeat settings, git configuration or temporary files.

    A pytest that a test starts would otherwise stop to delete what earlier sessions left, which can take minutes.
    """
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "GITHUB_", "GH_", "GITBEAT_", "GIT_", *CLOUD_PREFIXES)):
            monkeypatch.delenv(name)
    for name, value in NO_CLOUD_SIGN_IN.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    own = tmp_path_factory.mktemp("own")
    for name, folder in (("GITBEAT_HOME", own / "home"), ("TMPDIR", own / "tmp")):
        folder.mkdir()
        monkeypatch.setenv(name, str(folder))
    # Most tests' executors signal to them through files. The sandbox's own tests turn it on.
    monkeypatch.setenv("GITBEAT_SANDBOX", "none")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "maintainer")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "maintainer@example.invalid")
    yield
    remove(own)


@pytest.fixture
def walled(monkeypatch):
    need("bwrap")
    monkeypatch.delenv("GITBEAT_SANDBOX")
    if reason := sandboxing.why_missing(Settings()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def no_pauses(monkeypatch):
    """Retries happen as often as ever, without the waits between them."""
    monkeypatch.setattr("gitbeat.core.agents.providers.retries.BASE_DELAY", 0)
    monkeypatch.setattr("gitbeat.core.log.journal.BACKOFF_SECONDS", (0,) * 3)
    monkeypatch.setattr("gitbeat.core.heartbeat.loop.RETRY_SECONDS", (0,) * 5)
    monkeypatch.setattr("gitbeat.bot.github.api.RETRY_SECONDS", (0,) * 3)


@pytest.fixture
def models(monkeypatch):
    """Scripted models. A test fails if it breaks the API's rules, or if script and calls do not come out even."""
    with ModelStandIn() as standin:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", standin.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", standin.key)
        yield standin
    assert (standin.refused, standin.unscripted, standin.unused()) == ([], [], 0)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with GitHubStandIn(tmp_path / "github") as standin:
        monkeypatch.setenv("GITHUB_API_URL", standin.api_url)
        monkeypatch.setenv("GITHUB_SERVER_URL", standin.url)
        monkeypatch.setenv("GITHUB_TOKEN", standin.token_for(BOT, bot=True))
        monkeypatch.setenv("GITBEAT_WEBHOOK_SECRET", SECRET)
        yield standin


@pytest.fixture
def github(hub, tmp_path, no_pauses):
    return Installed(hub, tmp_path)


@pytest.fixture
def clone(tmp_path, monkeypatch, no_pauses):
    made = Clone(tmp_path / "clone")
    monkeypatch.chdir(made.path)
    return made


@pytest.fixture
def job(clone, monkeypatch):
    return Job(clone, monkeypatch)
