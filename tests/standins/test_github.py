"""The GitHub stand-in, driven as the product drives it: through PyGithub and git."""

import hmac
import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs

import pytest
from werkzeug import Request, Response

from gitbeat.bot.loopback import Loopback
from tests.standins.clients import connect, refused, remote
from tests.standins.github.refusal import Refusal
from tests.support.github import BOT
from tests.support.openapi import check_traffic


def events(hub):
    return [f"{each.event} {each.payload.get('action') or each.payload['ref']}" for each in hub.deliveries]


def test_wrong_tokens_and_missing_things(hub, repo, api):
    repo.open_issue("reporter", "Bug", None)
    refused(401, connect, hub, "wrong")
    refused(404, connect, hub, hub.token_for("outsider"), "owner/other")
    refused(404, api.get_issue, 2)
    refused(404, api.get_pull, 1)
    refused(404, api.get_issue(1).get_comment, 1)
    refused(404, api.get_collaborator_permission, "nobody")


def test_permissions(hub, repo, api):
    repo.grant("maintainer", "maintain")
    repo.grant("triager", "triage")
    theirs = repo.open_issue("reporter", "Bug", None).comment("maintainer", "Looking.")
    logins = ["owner", "maintainer", "triager", "reporter", BOT]
    assert list(map(api.get_collaborator_permission, logins)) == ["admin", "write", "read", "read", "none"]
    assert api.get_collaborator_role_name("maintainer") == "maintain"

    outsider = connect(hub, hub.token_for("outsider"))
    outsider.get_issue(1).create_comment("Me too.").edit("Me three.")
    refused(403, outsider.get_issue(1).get_comment(theirs.id).edit, "Mine now.")
    refused(403, outsider.create_pull, "main", "topic", title="Fix")
    repo.grant(BOT, "read")
    refused(403, api.get_issue(1).create_comment, "Hello.")


def test_comment_limits_and_reactions(hub, repo, api):
    issue = api.create_issue("Bug")
    comment = issue.create_comment("é" * 65_536)
    assert "too long" in refused(422, comment.edit, "x" * 65_537)["errors"][0]["message"]
    refused(422, issue.create_comment, "x" * 65_537)
    refused(422, issue.create_comment, " \n")
    assert (api.get_issue(1).comments, comment.user.type) == (1, "Bot")

    for _ in range(2):
        comment.create_reaction("eyes")
    assert [exchange.status for exchange in hub.traffic[-2:]] == [201, 200]
    assert repo.issues[1].comments[0].reactions == ["eyes"]


def test_paging_and_since(hub, repo, api):
    issue = repo.open_issue("reporter", "Bug", None)
    comments = [issue.comment("reporter", str(n)) for n in range(101)]
    assert [each.body for each in api.get_issue(1).get_comments()] == [str(n) for n in range(101)]
    assert [len(exchange.response_json) for exchange in hub.traffic[-4:]] == [30, 30, 30, 11]
    _, listed = api.requester.requestJsonAndCheck("GET", f"{api.url}/issues/comments", {"per_page": 500})
    assert len(listed) == 100

    for comment in comments[:-1]:
        comment.created_at -= timedelta(days=2)
    comments[0].edit("edited")
    yesterday = datetime.now(UTC) - timedelta(days=1)
    assert [each.body for each in api.get_issues_comments(since=yesterday)] == ["edited", "100"]


def test_pull_request_refusals(repo, api):
    repo.git("branch", "same", "main")
    repo.commit("maintainer", "topic", {"a.txt": "two\n"}, "Change a")
    api.create_pull("main", "owner:topic", title="Fix", draft=True)
    causes = [refused(422, api.create_pull, "main", head, title="Fix") for head in ("topic", "same", "gone")]
    assert [cause["errors"][0].get("message") for cause in causes] == [
        "A pull request already exists for owner:topic.",
        "No commits between main and same",
        None,
    ]
    with pytest.raises(Refusal, match="draft"):
        repo.pulls[0].merge("maintainer")


@pytest.mark.parametrize("squash", [True, False])
def test_merging_moves_the_base_and_closes_the_issue(repo, api, squash):
    issue = repo.open_issue("reporter", "Bug", None)
    repo.commit("maintainer", "topic", {"a.txt": "two\n"}, "Change a")
    api.create_pull("main", "topic", title="Fix", body="Fixes #1.")
    head = repo.commit("maintainer", "topic", {"b.bin": None}, "Drop b")
    repo.commit("maintainer", "main", {"c.txt": "new\n"}, "Add c")
    assert [pull.head.sha for pull in api.get_pulls(head="owner:topic")] == [head]
    assert [(each.number, bool(each.pull_request)) for each in api.get_issues()] == [(2, True), (1, False)]

    repo.pulls[0].merge("maintainer", squash=squash)
    assert repo.git("ls-tree", "--name-only", "main").split() == ["a.txt", "c.txt"]
    assert repo.read("main", "a.txt") == "two\n"
    assert repo.head("main^2") == (None if squash else head)
    assert (api.get_pull(2).merged, issue.state) == (True, "closed")
    refused(422, api.get_pull(2).edit, state="open")


def test_a_conflict_does_not_merge(repo):
    repo.commit("maintainer", "topic", {"a.txt": "two\n"}, "Change a")
    base = repo.commit("maintainer", "main", {"a.txt": "three\n"}, "Change a too")
    with pytest.raises(Refusal, match="not mergeable"):
        repo.open_pull("maintainer", "Fix", None, "topic", "main").merge("maintainer")
    assert repo.head("main") == base


def test_git_refusals(hub, repo, git):
    assert "Authentication failed" in git("push", remote(hub, "wrong"), "main").stderr
    assert "denied to outsider" in git("push", remote(hub, hub.token_for("outsider")), "main").stderr
    assert "hidden ref" in git("push", "origin", "HEAD:refs/pull/1/head").stderr
    assert "current branch" in git("push", "--atomic", "origin", "HEAD:refs/heads/x", ":main").stderr
    assert repo.head("x") is None
    assert hub.deliveries == []


def test_a_large_atomic_push_announces_only_branches(hub, repo, git, tmp_path):
    # Over a megabyte, git sends a probe and then chunks.
    (tmp_path / "clone/big").write_bytes(random.Random(0).randbytes(2_000_000))
    git("add", "big")
    git("commit", "-m", "Add big")
    git("push", "--atomic", "origin", "HEAD:refs/heads/topic", "HEAD:refs/gitbeat/log/x").check_returncode()
    sha = git("rev-parse", "HEAD").stdout.strip()
    assert hub.pushes == [{"refs/heads/topic": sha, "refs/gitbeat/log/x": sha}]
    assert events(hub) == ["push refs/heads/topic"]
    assert [commit["added"] for commit in hub.deliveries[0].payload["commits"]] == [[], ["big"]]

    pull = repo.open_pull("maintainer", "Fix", None, "topic", "main")
    git("push", "origin", ":topic").check_returncode()
    assert pull.state == "closed"
    assert git("ls-remote", "origin", "refs/pull/1/head").stdout.startswith(sha)


def test_a_gzipped_fetch(repo, git):
    # Git compresses a request of over a kilobyte.
    heads = [repo.commit("maintainer", f"topic-{n}", {}, f"Topic {n}") for n in range(25)]
    git("fetch").check_returncode()
    assert git("rev-parse", "origin/topic-24").stdout.strip() == heads[-1]


def test_a_commit_keeps_a_files_mode_and_ignores_the_callers_git_settings(repo, git, tmp_path, monkeypatch):
    (tmp_path / "clone/run.sh").touch(mode=0o755)
    git("add", "run.sh")
    git("commit", "-m", "Add a script")
    git("push", "origin", "main").check_returncode()
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    repo.commit("maintainer", "main", {"run.sh": "true\n"}, "Fill in")
    assert repo.git("ls-tree", "HEAD", "run.sh").split()[::3] == ["100755", "run.sh"]


def test_injected_failures(hub, repo, api, git):
    issue = api.create_issue("Bug")
    moments = []
    hub.on_request = lambda method, path, when: moments.append((when, len(repo.issues[1].comments)))
    hub.fail("POST", "/comments$", 502)
    hub.fail("POST", "/comments$", 502, after=True)
    refused(502, issue.create_comment, "Lost")
    refused(502, issue.create_comment, "Kept")
    assert moments == [("before", 0), ("after", 0), ("before", 0), ("after", 1)]

    hub.fail("POST", "git-receive-pack", 500, after=True)
    assert git("push", "origin", "main").returncode
    assert repo.head("main") == git("rev-parse", "HEAD").stdout.strip()


@pytest.mark.parametrize("form", [False, True])
def test_deliveries_are_signed_and_ordered(hub, repo, api, form):
    received = []

    @Request.application
    def receiver(request):
        body = request.get_data()
        signature = "sha256=" + hmac.new(b"secret", body, "sha256").hexdigest()
        payload = json.loads(parse_qs(body.decode())["payload"][0] if form else body)
        received.append((request.headers["X-GitHub-Delivery"], payload["action"]))
        return Response(status=202 if request.headers["X-Hub-Signature-256"] == signature else 401)

    with Loopback(receiver) as server:
        repo.add_hook(f"{server.url}/webhook", "secret", form=form)
        api.create_issue("Bug").create_comment("Hello")
        hub.hold_deliveries = True
        repo.issues[1].close("maintainer")
        hub.flush()
        assert [delivery.status for delivery in hub.deliveries] == [202, 202, None]
        held = hub.deliveries[-1]
        assert [hub.deliver(held), hub.deliver(held), hub.deliver(held, new_id=True)] == [202] * 3
    assert [action for _, action in received] == ["opened", "created", "closed", "closed", "closed"]
    assert [guid == held.id for guid, _ in received[2:]] == [True, True, False]
    assert hub.deliver(held) == 0


@pytest.mark.downloads
def test_every_route_and_event_fits_githubs_schemas(hub, repo, api, git):
    issue = repo.open_issue("reporter", "Bug", None)
    issue.label("maintainer", "gitbeat")
    issue.edit("reporter", "Details")
    issue.close("maintainer")
    issue.reopen("maintainer")
    issue.comment("reporter", "Oops").delete()
    issue.comment(None, "From a deleted user")
    seen = api.get_issue(1)
    comment = seen.create_comment("Hello")
    seen.get_comment(comment.id).edit("Hello again")
    for post in (seen, comment, comment):
        post.create_reaction("eyes")
    assert issue.reactions == issue.comments[-1].reactions == ["eyes"]
    api.create_issue("Tracking", labels=["gitbeat"])
    api.get_collaborator_permission("reporter")

    git("push", "origin", "HEAD:refs/heads/topic").check_returncode()
    pull = api.create_pull("main", "topic", title="Fix", body="Closes #1")
    pull.create_issue_comment("Ready")
    pull.edit(title="Fix it", state="closed")
    pull.edit(state="open")
    repo.pulls[0].label("maintainer", "gitbeat")
    refused(422, api.create_pull, "main", "topic", title="Again")
    refused(422, api.create_pull, "main", "gone", title="Again")
    refused(422, comment.edit, "")
    refused(401, connect, hub, "wrong")
    repo.pulls[0].merge("maintainer")
    git("push", "origin", ":topic").check_returncode()
    hub.fail("GET", "/pulls/3$", 418)
    refused(418, api.get_pull, 3)
    assert api.get_pull(3).merged

    lists = api.get_issues(state="all"), api.get_pulls(state="all"), api.get_issues_comments()
    assert [len(list(each)) for each in (*lists, seen.get_comments(), seen.get_events())] == [3, 1, 3, 2, 4]
    check_traffic(hub)


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"path": "/api/v3/repos/owner/project/tickets"}, "no such operation"),
        ({"method": "PUT"}, "no such operation"),
        ({"status": 200}, "undocumented status"),
        ({"request_json": {"body": "No title"}}, "request .*'title' is a required property"),
        ({"response_json": {"number": None}}, r"response \$.number: None is not of type 'integer'"),
    ],
)
def test_the_check_finds_a_wrong_exchange(hub, api, change, problem):
    api.create_issue("Bug")
    hub.traffic[-1] = replace(hub.traffic[-1], **change)
    with pytest.raises(AssertionError, match=problem):
        check_traffic(hub)


@pytest.mark.downloads
def test_the_check_finds_a_wrong_delivery(hub, repo):
    repo.open_issue("reporter", "Bug", None)
    del hub.deliveries[0].payload["sender"]
    with pytest.raises(AssertionError, match="'sender' is a required property"):
        check_traffic(hub)
