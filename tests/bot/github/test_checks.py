"""CI as a token sees it that may not read all of it."""

import pytest

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.forge import GitHubForge
from tests.support.github import BOT
from tests.support.project import EXECUTOR, PLANNER, approves_all, writes


def test_without_checks_a_red_job_is_rerun_and_repaired(github, models, monkeypatch):
    issue, _ = github.finished(models)
    monkeypatch.setenv("GITHUB_TOKEN", github.hub.token_for(BOT, bot=True, without=["checks"]))
    head = github.state().branch.head
    github.repo.set_status(head, "outside-ci", "success", "Fine.")
    ci = github.repo.start_ci(head)
    ci.finish("failure")
    assert (github.wake(issue).branch.ci_response.outcome, ci.attempts) == ("rerun", 2)

    ci.finish("failure", log="FAILED test_greeting")
    models.script(EXECUTOR, *writes(word="mended"))
    models.script(PLANNER, approves_all)

    assert "FIX01" in github.wake(issue).done
    assert "FAILED test_greeting" in models.calls_to(EXECUTOR)[-1].text


@pytest.mark.parametrize(
    ("refused", "states"),
    [
        ("check-runs", ["passed", "passed"]),
        ("check-runs|actions", ["unknown", "passed"]),
        ("statuses", ["passed", "unknown"]),
    ],
)
def test_what_cannot_be_read_at_all_is_unknown(github, refused, states):
    head = github.repo.head("main")
    github.repo.start_ci(head).finish("success")
    github.repo.start_ci(head, "gitbeat")
    github.repo.set_status(head, "outside-ci", "success", "Fine.")
    github.hub.fail("GET", refused, 403, times=9)
    forge = GitHubForge(Api(github.hub.api_url, github.hub.token_for(BOT)), github.repo.full_name)

    assert [check.state for check in forge.checks(head)] == states
