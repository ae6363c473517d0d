"""What to do when GitHub refuses git."""

import pytest

from gitbeat.bot.settings import load_settings
from gitbeat.bot.wiring import github_store
from gitbeat.core.errors import GitbeatError


def test_a_fetch_with_a_bad_token_names_it(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "a-made-up-token")
    with pytest.raises(GitbeatError, match="Check GITHUB_TOKEN, or in Actions the secret GITBEAT_TOKEN"):
        github.store().fetch("refs/heads/main")


def test_a_fetch_that_finds_no_repository_gives_both_causes(hub):
    with pytest.raises(GitbeatError, match="name is wrong, or the bot may not read"):
        github_store(load_settings(), "acme/missing").fetch("refs/heads/main")


def test_a_changed_workflow_can_be_got_past_without_the_permission(github):
    refusal = "refusing to allow a GitHub App to create or update workflow"
    assert "merge the base into the branch yourself" in github.store().push_advice(refusal)
