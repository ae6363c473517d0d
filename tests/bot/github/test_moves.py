"""A repository that is renamed, an issue that is transferred, and a workflow that changes under the work.

The models' replies are scripted.
"""

import pytest
import responses

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import Refused
from tests.support.github import from_bot, notices, status
from tests.support.openapi import check_traffic
from tests.support.project import EXECUTOR, FILES, PLANNER, package, plans, second, writes

WORKFLOW = ".github/workflows/tests.yml"


def test_a_repository_that_is_renamed_during_the_work_is_followed(github, models):
    def meanwhile(call):
        github.repo.rename("umbrella/store")
        return writes()[0]

    models.script(PLANNER, plans())
    models.script(EXECUTOR, meanwhile, writes()[1])
    issue = github.issue("/beat run")
    github.hub.fail("POST", r"umbrella/store/pulls$", 502, after=True)
    assert github.wake(issue).phase == "done"
    assert (len(github.repo.pulls), notices(issue)) == (1, ["pull_opened"])
    assert "Done: pull request #2" in status(issue)


def test_an_app_follows_a_rename(github, app):
    issue = github.issue("/beat help")
    runner = github.runner()
    github.repo.rename("acme/store")
    runner.forge.post(issue.number, "Still here.")
    assert issue.comments[-1].body == "Still here."


@responses.activate
@pytest.mark.parametrize(
    "location", ["https://other.invalid/x", "https://github.invalid/repos/a/b/issues/1/comments"]
)
def test_a_write_follows_no_redirect_to_another_host_or_for_ever(location):
    url = "https://github.invalid/repos/a/b/issues/1/comments"
    responses.post(url, status=307, headers={"Location": location}, json={})
    with pytest.raises(Refused, match="redirects"):
        GitHubForge(Api("https://github.invalid", "a token"), "a/b").post(1, "Hello")
    assert {call.request.url for call in responses.calls} == {url}


@pytest.mark.parametrize(
    ("hidden", "where"), [(False, "acme/other#1"), (True, "a repository that the bot cannot")]
)
def test_a_transferred_issue_closes_its_item_and_the_pull_request_is_told(github, models, hidden, where):
    issue, pull = github.finished(models)
    other = github.hub.create_repo("acme/other", FILES)
    other.hidden = hidden
    github.delivered = len(github.hub.deliveries) + 1  # past the other repository's own
    moved = issue.transfer("maintainer", other)
    before = [comment.body for comment in moved.comments]
    github.deliver()
    github.deliver()
    assert (github.state().phase, github.state().ended.how) == ("closed", "transferred")
    [told] = from_bot(pull, "transferred")
    assert f"The issue was transferred to {where}" in told
    assert [comment.body for comment in moved.comments] == before
    pull.comment("maintainer", "/beat help")
    github.deliver()
    assert notices(pull) == ["transferred", "acknowledged"]


def test_the_transfer_of_an_issue_with_no_item_is_no_error(github):
    other = github.hub.create_repo("acme/other", FILES)
    other.hidden = True
    github.issue().transfer("maintainer", other)
    github.deliver()
    assert (github.writes(), github.hub.pushes) == ([], [])


def test_a_404_for_the_whole_repository_closes_nothing(github, models):
    issue, _ = github.finished(models)
    github.hub.fail("GET", "/issues", 404, times=2)
    with pytest.raises(GitbeatError, match="Issues: read"):
        github.wake(issue)
    assert github.wake(issue).phase == "done"


@pytest.mark.downloads
def test_renames_and_transfers_fit_githubs_published_schemas(github):
    issue, forge = github.issue(), github.runner().forge
    github.repo.rename("acme/store")
    forge.post(issue.number, "Still here.")
    issue.transfer("maintainer", github.hub.create_repo("acme/other", FILES))
    assert forge.thread(issue.number).moved_to == "acme/other#1"
    check_traffic(github.hub)


@pytest.mark.parametrize("when", ["planning", "executing", "pushing"])
def test_a_workflow_that_changes_before_the_first_push_moves_the_work_to_the_new_base(github, models, when):
    github.repo.commit("maintainer", "main", {WORKFLOW: "on: push\n"}, "Add CI")
    changed = []

    def change(now):
        if now == when and not changed:
            changed.append(github.repo.commit("maintainer", "main", {WORKFLOW: "on: [push]\n"}, "Change CI"))

    def plan(call):
        change("planning")
        return plans(package(), *[second()] * (when == "planning"))

    def execute(call):
        change("executing")
        github.hub.on_request = lambda method, path, _: path.endswith("receive-pack") and change("pushing")
        return writes()[0]

    models.script(PLANNER, plan)
    models.script(
        EXECUTOR, execute, writes()[1], *(writes("farewell.txt", "bye") if when == "planning" else ())
    )
    issue = github.issue("/beat run")
    state = github.wake(issue)
    assert (state.phase, notices(issue)) == ("done", ["pull_opened"])
    assert github.repo.git("merge-base", "main", "gitbeat/issue-1") == changed[0]
    assert ("a push was refused" in status(issue)) == (when != "executing")
