"""The stand-in's reviews, forks, CI and access rules, through PyGithub and git."""

import re
from datetime import UTC, datetime, timedelta
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.standins.clients import connect, refused, remote
from tests.standins.github.refusal import Refusal
from tests.support.github import BOT
from tests.support.openapi import check_traffic

WORKFLOW = ".github/workflows/ci.yml"


@pytest.fixture(params=["behaviour", pytest.param("schemas", marks=pytest.mark.downloads)])
def hub(request, hub):
    """Each test runs once offline, and once more with its traffic held to GitHub's schemas."""
    yield hub
    if request.param == "schemas":
        check_traffic(hub)


@pytest.fixture
def pull(repo):
    repo.grant("maintainer", "write")
    repo.commit(BOT, "work/topic", {"a.txt": "one\ntwo\n"}, "Change a")
    return repo.open_pull(BOT, "Fix", None, "work/topic", "main")


def delivered(hub, event):
    return [each.payload for each in hub.deliveries if each.event == event]


def test_a_review_and_its_replies(hub, api, pull):
    yesterday = datetime.now(UTC) - timedelta(days=1)
    pull.created_at -= timedelta(days=2)
    review = pull.review("maintainer", comments=[("a.txt", 2, "Why?"), ("a.txt", 1, "Old")])
    review.comments[1].created_at -= timedelta(days=2)
    seen, first = api.get_pull(1), review.comments[0]
    assert seen.updated_at > yesterday
    assert [(each.id, each.commit_id) for each in seen.get_reviews()] == [(review.id, seen.head.sha)]
    inline = [(each.pull_request_review_id, each.body) for each in seen.get_review_comments()]
    assert inline == [(review.id, "Why?"), (review.id, "Old")]

    reply = seen.create_review_comment_reply(first.id, "Because.")
    pull.review_comments[-1].reply("maintainer", "Thanks.")
    refused(404, seen.create_review_comment_reply, 1, "To nothing")
    refused(422, seen.create_review_comment_reply, first.id, " ")
    assert (reply.path, reply.line, reply.diff_hunk.splitlines()[-1]) == ("a.txt", 2, "+two")
    assert [each.in_reply_to for each in pull.review_comments] == [None, None, first.id, first.id]
    assert [each.state for each in seen.get_reviews()] == ["CHANGES_REQUESTED", "COMMENTED", "COMMENTED"]
    for listed in (seen.get_review_comments(since=yesterday), api.get_pulls_review_comments(since=yesterday)):
        assert [each.body for each in listed] == ["Why?", "Because.", "Thanks."]

    comment = seen.get_review_comment(first.id)
    comment.create_reaction("eyes")
    assert first.reactions == ["eyes"]
    announced = delivered(hub, "pull_request_review")[0]["review"]
    assert (announced["state"], announced["body"]) == ("changes_requested", None)
    assert len(delivered(hub, "pull_request_review_comment")) == 4


def test_requesting_reviewers(api, pull):
    seen = api.get_pull(1)
    assert "author" in refused(422, seen.create_review_request, [BOT])["message"]
    assert "collaborators" in refused(422, seen.create_review_request, ["maintainer", "outsider"])["message"]
    assert pull.requested_reviewers == []
    seen.create_review_request(["Maintainer"])
    assert [user.login for user in api.get_pull(1).requested_reviewers] == ["maintainer"]
    pull.review("maintainer", "approved")
    assert pull.requested_reviewers == []
    with pytest.raises(Refusal, match="your own"):
        pull.review(BOT, "approved")


def test_a_pull_follows_its_branch(hub, repo, api, pull):
    old, new = repo.head("work/topic"), repo.commit("maintainer", "work/topic", {"c.txt": ""}, "Add c")
    event = delivered(hub, "pull_request")[-1]
    assert (event["action"], event["before"], event["after"]) == ("synchronize", old, new)
    assert repo.head("refs/pull/1/head") == new
    assert api.get_issue(1).pull_request.html_url == pull.html_url

    repo.delete_branch("maintainer", "work/topic")
    assert "deleted" in refused(422, api.get_pull(1).edit, state="open")["errors"][0]["message"]
    restored = repo.commit("maintainer", "work/topic", {}, "Restore", start=new)
    api.get_pull(1).edit(state="open")
    assert (pull.state, repo.head("refs/pull/1/head")) == ("open", restored)


def test_a_pull_from_a_fork(hub, repo, api, git):
    pull = repo.open_fork_pull("outsider", "Fix", None, {"a.txt": "two\n"})
    head = api.get_pull(1).head
    assert (head.repo.full_name, head.repo.fork) == ("outsider/project", True)
    assert repo.git("for-each-ref", "--format=%(refname)", "--contains", head.sha) == "refs/pull/1/head"
    assert list(api.get_pulls(head=f"owner:{head.ref}")) == []

    sha = pull.head_repo.commit("outsider", head.ref, {"a.txt": "three\n"}, "Again")
    git("fetch", "origin", "refs/pull/1/head").check_returncode()
    assert git("rev-parse", "FETCH_HEAD").stdout.strip() == sha
    repo.start_ci(sha).finish("failure")
    suite = delivered(hub, "check_suite")[0]["check_suite"]
    assert (suite["head_branch"], suite["pull_requests"]) == (None, [])
    pull.merge("owner")
    assert repo.read("main", "a.txt") == "three\n"


def test_a_deleted_issue_is_gone_and_keeps_its_number(hub, repo, api):
    seen = api.create_issue("Bug")
    seen.create_comment("Hello")
    repo.issues[1].delete("owner")
    refused(410, api.get_issue, 1)
    refused(410, seen.create_comment, "Anyone?")
    assert delivered(hub, "issues")[-1]["action"] == "deleted"
    assert list(api.get_issues(state="all")) == list(api.get_issues_comments()) == []
    assert api.create_issue("Another").number == 2


def test_filtering_and_sorting_issues(repo, api):
    first, second, _ = (repo.open_issue(author, "Bug", None) for author in ("reporter", "reporter", "owner"))
    first.label("owner", "Bug")
    second.comment("owner", "Looking.")

    def numbers(**query):
        return [issue.number for issue in api.get_issues(**query)]

    assert numbers(labels=["bug"]) == [1]
    assert numbers(creator="Reporter", direction="asc") == [1, 2]
    assert numbers(sort="comments") == [2, 3, 1]


def test_statuses(hub, repo, api, pull):
    commit = api.get_commit("work/topic")
    commit.create_status("failure", description="x" * 140, context="plans")
    refused(422, commit.create_status, "success", description="x" * 141)
    refused(422, api.get_commit, "f" * 40)
    repo.set_status(commit.sha, "outside", "success", "Passed")
    commit.create_status("success", context="plans")
    assert [each.context for each in commit.get_statuses()] == ["plans", "outside", "plans"]
    assert [each.state for each in repo.statuses(commit.sha)] == ["failure", "success", "success"]
    assert [each.state for each in commit.get_statuses()] == ["success", "success", "failure"]
    assert [branch["name"] for branch in delivered(hub, "status")[0]["branches"]] == ["work/topic"]


def test_a_failed_run_its_log_and_its_rerun(hub, repo, api, pull):
    commit = api.get_commit("work/topic")
    run = repo.start_ci(commit.sha)
    assert not api.get_workflow_run(run.id).rerun_failed_jobs()
    assert hub.traffic[-1].status == 403
    run.finish("failure", log="collected 1 item\nFAILED test_a")
    assert [each.event for each in hub.deliveries[-3:]] == ["check_run", "check_suite", "workflow_run"]
    event = hub.deliveries[-1].payload
    assert (event["sender"]["login"], event["workflow_run"]["pull_requests"][0]["number"]) == (BOT, 1)

    (failed,) = commit.get_check_runs()
    assert (failed.app.slug, failed.conclusion) == ("github-actions", "failure")
    assert failed.details_url.endswith(f"/actions/runs/{run.id}/job/{failed.id}")
    repo.start_ci(repo.head("main"))
    (listed,) = api.get_workflow_runs(head_sha=commit.sha)
    assert [job.id for job in listed.jobs()] == [failed.id]
    with build_opener(ProxyHandler({})).open(api.get_workflow_job(failed.id).logs_url()) as log:
        assert re.fullmatch(r"\S+Z collected 1 item\n\S+\.\d{7}Z FAILED test_a\n", log.read().decode())

    assert api.get_workflow_run(run.id).rerun_failed_jobs()
    (again,) = commit.get_check_runs()
    assert (run.attempts, again.status) == (2, "queued")
    assert [each.id for each in commit.get_check_runs(filter="all")] == [again.id, failed.id]
    run.finish("success")
    assert not api.get_workflow_run(run.id).rerun_failed_jobs()


def test_a_token_without_permissions(hub, repo, pull, git):
    def without(permission):
        return connect(hub, hub.token_for(BOT, bot=True, without=[permission]))

    run = repo.start_ci(repo.head("main"))
    run.finish("failure")
    causes = [
        refused(403, without("issues").create_issue, "Bug"),
        refused(403, without("pull_requests").get_pull(1).edit, title="Other"),
        refused(403, without("pull_requests").get_issue(1).create_comment, "Hello"),
        refused(403, without("statuses").get_commit("main").create_status, "success"),
        refused(403, list, without("checks").get_commit("main").get_check_runs()),
    ]
    assert {cause["message"] for cause in causes} == {"Resource not accessible by integration"}
    assert not without("actions").get_workflow_run(run.id).rerun_failed_jobs()
    assert without("issues").get_issue(1).create_comment("On the pull request").id
    token = hub.token_for(BOT, bot=True, without=["contents"])
    assert "403" in git("push", remote(hub, token), "main").stderr


def test_actions_may_be_barred_from_opening_pulls(repo, api):
    repo.commit(BOT, "topic", {"a.txt": "two\n"}, "Change a")
    repo.actions_may_open_pulls = False
    assert "not permitted to create" in refused(403, api.create_pull, "main", "topic", title="Fix")["message"]


def test_a_ruleset_refuses_ref_by_ref_unless_the_push_is_atomic(repo, git):
    repo.forbid_pushes("^refs/heads/")
    refs = "HEAD:refs/gitbeat/x", "HEAD:refs/heads/topic"
    stderr = git("push", "--atomic", "origin", *refs).stderr
    assert "GH013: Repository rule violations found for refs/heads/topic." in stderr
    assert "topic (push declined due to repository rule violations)" in stderr
    assert repo.head("refs/gitbeat/x") is None
    assert git("push", "origin", *refs).returncode
    assert (bool(repo.head("refs/gitbeat/x")), repo.head("topic")) == (True, None)
    repo.allow_pushes()
    assert git("push", "origin", *refs).returncode == 0


def test_a_bot_may_merge_a_workflow_in_but_not_change_it(hub, repo, git, tmp_path):
    repo.commit("owner", "main", {WORKFLOW: "on: push\n"}, "Add CI")
    git("pull", "--no-rebase", "--no-edit").check_returncode()
    git("push", "origin", "HEAD:refs/heads/topic").check_returncode()
    (tmp_path / "clone" / WORKFLOW).write_text("on: issues\n")
    git("commit", "-am", "Change CI").check_returncode()
    stderr = git("push", "origin", "HEAD:topic").stderr
    assert f"(refusing to allow a GitHub App to create or update workflow `{WORKFLOW}` without" in stderr
    assert repo.read("topic", WORKFLOW) == "on: push\n"
    assert git("push", remote(hub, hub.token_for("owner")), "HEAD:topic").returncode == 0
