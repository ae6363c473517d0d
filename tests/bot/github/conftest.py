import pytest

from gitbeat.bot.github.manifest import PERMISSIONS


@pytest.fixture
def app(github, monkeypatch):
    """An App on acme/shop, and no GITHUB_TOKEN."""
    made = github.hub.apps.create("gitbeat", {name: each.level for name, each in PERMISSIONS.items()})
    made.install("acme/shop")
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("GITBEAT_APP_ID", str(made.id))
    monkeypatch.setenv("GITBEAT_APP_KEY", made.pem)
    return made
