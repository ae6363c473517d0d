from concurrent.futures import ThreadPoolExecutor

import pytest

from gitbeat.bot import wiring
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.bot.settings import load_settings
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import Refused
from gitbeat.core.workspace.store import Move, PushRefused, Remote, Store
from tests.support.project import EXECUTOR, FILES, PLANNER, plans, writes


def bought(hub):
    return [
        each.response_json["token"]
        for each in hub.traffic
        if each.response_json and "token" in each.response_json
    ]


def test_tokens_that_expire_before_each_push_and_write_lose_nothing(github, app, models):
    hub, seen = github.hub, []

    def expire(method, path, when):
        # After a push lands, and as the first try of a pull request arrives.
        if (when, path.rpartition("/")[2]) == ("after", "git-receive-pack"):
            hub.accounts.expire_tokens()
        elif (when, method) == ("before", "POST") and path.endswith(("/pulls", "git-receive-pack")):
            seen.append(path)
            if seen.count(path) % 2:
                hub.accounts.expire_tokens()

    hub.on_request = expire
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    state = github.wake(github.issue("/beat run"))
    assert state.phase == "done"
    assert len(github.repo.pulls) == 1
    assert github.repo.git("show", "gitbeat/issue-1:greeting.txt") == "hello"
    assert len(bought(hub)) > 3


def test_a_push_whose_token_has_expired_goes_through_at_once(github, app):
    store = github.store()
    head = store.fetch("refs/heads/main")["refs/heads/main"]
    github.hub.accounts.expire_tokens()
    store.push({"refs/heads/copy": Move(None, head)})
    assert github.repo.head("refs/heads/copy") == head


@pytest.mark.fast
def test_wakes_share_one_token_and_each_redacts_it_and_the_key(github, app, tmp_path, monkeypatch):
    (tmp_path / "key.pem").write_text(app.pem)
    monkeypatch.setenv("GITBEAT_APP_KEY", str(tmp_path / "key.pem"))
    runners, issue = [github.runner() for _ in range(4)], github.issue()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda runner: runner.forge.thread(issue.number), runners))
    [token] = bought(github.hub)
    assert all(token in runner.redact.known for runner in runners)
    assert runners[0].redact(app.pem.splitlines()[3]) == "[redacted]"


def test_a_token_near_its_end_is_renewed_unless_github_is_down(github, app):
    app.token_seconds = 600
    login = github.store().remote.login
    first, second = login(), login()
    assert first != second
    github.hub.fail("POST", "access_tokens", 503, times=4)
    assert login() == second


def test_a_token_changes_only_its_own_repository(github, app, tmp_path):
    hub = github.hub
    other = hub.create_repo("acme/other", FILES)
    app.installations[0].repos.append("acme/other")
    login = github.store().remote.login
    with pytest.raises(Refused, match="not accessible"):
        GitHubForge(Api(hub.api_url, login().removeprefix("x-access-token:")), "acme/other").open_issue(
            "Title", "Body"
        )
    store = Store(tmp_path / "other", Remote(f"{other.html_url}.git", login))
    with pytest.raises(PushRefused, match="denied"):
        store.push({"refs/heads/copy": Move(None, store.fetch("refs/heads/main")["refs/heads/main"])})
    assert wiring.github_runner(load_settings(), "acme/other").forge.open_issue("Title", "Body") == 1


def test_known_repos_follow_the_installations_through_an_outage(github, app, monkeypatch):
    hub = github.hub
    monkeypatch.setattr("gitbeat.bot.github.app.PAGE", 1)
    for name in ("Bell/Ring", "bell/toll", "idle/repo"):
        hub.create_repo(name, {"a": ""})
    app.install("Bell/Ring", "bell/toll")
    app.install("idle/repo").suspended = True
    hub.fail("GET", "/app/installations", 503, times=4)
    assert wiring.known_repos(load_settings()) == []
    monkeypatch.setattr("gitbeat.bot.github.app.LISTING_SECONDS", 0)
    every = ["acme/shop", "bell/ring", "bell/toll"]
    assert wiring.known_repos(load_settings()) == every
    for path in ("/app/installations", "/installation/repositories"):
        hub.fail("GET", path, 503, times=4)
        assert wiring.known_repos(load_settings()) == every
    monkeypatch.setattr("gitbeat.bot.github.app.LISTING_SECONDS", 300)
    wiring.known_repos(load_settings())
    hub.traffic.clear()
    monkeypatch.setenv("GITBEAT_REPOS", "acme/*")
    assert (wiring.known_repos(load_settings()), hub.traffic) == (["acme/shop"], [])


def test_errors_name_the_setting_and_never_the_key(github, app, monkeypatch):
    line = app.pem.splitlines()[1]
    for name, value, expected in [
        ("GITBEAT_APP_KEY", "", "Set GITBEAT_APP_KEY"),
        ("GITBEAT_APP_ID", "", "Set GITBEAT_APP_ID"),
        ("GITBEAT_APP_ID", app.pem, "GITBEAT_APP_ID must be"),
        ("GITBEAT_APP_KEY", app.pem[32:], "GITBEAT_APP_KEY is neither"),
        ("GITBEAT_APP_KEY", app.pem[:300], "GITBEAT_APP_KEY is not an App's"),
        ("GITBEAT_APP_KEY", github.hub.apps.create("other", {}).pem, "GITBEAT_APP_KEY are of one App"),
    ]:
        with monkeypatch.context() as patch, pytest.raises(GitbeatError, match=expected) as caught:
            patch.setenv(name, value)
            github.runner().forge.thread(1)
        assert line not in str(caught.value)


def test_a_missing_installation_is_not_taken_for_a_missing_permission(github, app, monkeypatch):
    monkeypatch.setenv("GITBEAT_APP_KEY", app.pem.replace("\n", "\\n"))
    app.installations.clear()
    with pytest.raises(GitbeatError, match="not installed on acme/shop"):
        github.runner().forge.can_write("maintainer")
