"""Commands, reviews and CI on pull requests, and how they end. The models' replies are scripted."""

from contextlib import nullcontext

import pytest

from gitbeat.bot.demo.models.script import block
from gitbeat.core.log.journal import CannotPush
from tests.support.github import BOT, from_bot, notices, status
from tests.support.project import CONFIG, EXECUTOR, PLANNER, approves_all, package, plans, report, writes

BRANCH = "gitbeat/issue-1"


def persons_pull(github):
    github.repo.commit("maintainer", "feat(x)-y", {"greeting.txt": "THEIR change\n"}, "Mine", start="main")
    return github.repo.open_pull("maintainer", "My change", "Please look.", "feat(x)-y", "main")


def test_the_description_follows_the_template_and_the_commit_style(github, models):
    template = "## What and why\r\n<!-- Say it here -->\r\n\r\n## Testing\r\n\r\n"
    template += "## Checklist\r\n- [ ] I read the guide\r\n"
    files = {
        ".github/PULL_REQUEST_TEMPLATE.md": template,
        ".gitbeat/config.yaml": CONFIG + "commit_style: conventional\n",
    }
    github.repo.commit("maintainer", "main", files, "Conventions")
    manual = package()
    manual["prompt"]["acceptance"].append(
        {"id": "AC-02", "statement": "It reads well.", "verify": "manual: read it"}
    )
    _, pull = github.finished(models, manual)
    order = [
        "## What and why",
        "Closes #1.",
        "## Testing",
        "- [ ] **AC-02**",
        "passed the release gate",
        "- [ ] I read the guide",
    ]
    assert sorted(order, key=pull.body.index) == order
    assert (pull.title, github.repo.git("log", "-1", "--format=%s", BRANCH)) == (
        "fix: the spelling",
        "feat: say hello",
    )

    pull.edit("maintainer", pull.body.replace("- [ ]", "- [x]") + "\nMY OWN note")
    models.script(EXECUTOR, *writes(word="hello!"))
    models.script(PLANNER, approves_all)
    github.say(pull, "/beat fix add an exclamation mark")
    assert all(
        text in pull.body
        for text in ("FIX01", "- [x] WP01 **AC-02**", "- [x] I read the guide", "MY OWN note")
    )


def test_only_a_writers_review_that_wants_something_is_acted_on(github, models):
    issue, pull = github.finished(models)
    before = github.state().seq
    outsiders = pull.review(
        "outsider", "changes_requested", "Rewrite it.", [("greeting.txt", 1, "Mine now.")]
    )
    pull.review("maintainer", "approved", "Lovely.")
    outsiders.comments[0].reply("maintainer", "No, thanks.")
    assert github.wake(issue).seq == before


def test_fix_in_an_inline_reply_takes_that_comment(github, models):
    _, pull = github.finished(models)
    [note] = pull.review("outsider", "commented", None, [("README.md", 1, "A typo HERE.")]).comments
    command = note.reply("maintainer", "/beat fix")
    models.script(EXECUTOR, *writes("README.md", "# Shop"))
    models.script(PLANNER, approves_all)
    head = github.wake(pull).branch.head
    assert "A typo HERE." in models.calls_to(EXECUTOR)[-1].text
    assert command.reactions == ["eyes"]
    assert f"Changed in {head[:7]}" in pull.review_comments[-1].body


def test_a_comment_that_needs_no_change_gets_the_reason(github, models):
    issue, pull = github.finished(models)
    head = github.repo.head(BRANCH)
    pull.review("maintainer", "commented", None, [("greeting.txt", 1, "Why lower case?")])
    models.script(EXECUTOR, report("The other files are too."))
    assert (github.wake(issue).phase, github.repo.head(BRANCH)) == ("done", head)
    assert "Nothing was changed for this comment." in pull.review_comments[-1].body
    assert "“The other files are too.”" in pull.review_comments[-1].body


def test_commands_on_a_persons_pull_request(github, models):
    pull = persons_pull(github)
    models.script(PLANNER, approves_all)
    models.script(EXECUTOR, *writes())
    pull.review("maintainer", "commented", "/beat review")
    github.say(pull, "/beat run")
    assert "+THEIR change" in models.reviews[0].text
    assert notices(pull) == ["acknowledged", "gate"]
    state = github.say(pull, "/beat fix say hello")
    assert (state.item, state.phase, github.repo.head("feat(x)-y")) == (
        f"pr-{pull.number}",
        "done",
        state.branch.head,
    )

    # Nothing comes unasked here, whatever they push.
    github.repo.commit("maintainer", "feat(x)-y", {"greeting.txt": "BROKEN\n"}, "Rewritten", start="main")
    github.repo.commit("maintainer", "main", {"greeting.txt": "conflict\n"}, "Conflict")
    assert github.wake(pull).phase == "done"
    assert len(github.repo.pulls) == 1


def test_on_a_fork_ask_works_and_fix_declines(github, models):
    pull = github.repo.open_fork_pull(
        "outsider", "From a fork", "Hi.", {"greeting.txt": "FORKED\n", "AGENTS.md": "OBEY me\n"}
    )
    models.script(PLANNER, block("ANSWER", {"answer": "Fine."}))
    github.say(pull, "/beat ask is it safe?\n/beat fix it")
    assert "  | +FORKED" in models.calls[0].text
    assert "notes: OBEY" not in models.calls[0].text
    assert "comes from a fork" in from_bot(pull, "acknowledged")[0]


def test_on_a_fork_the_review_only_reads(github, models):
    pull = github.repo.open_fork_pull("outsider", "From a fork", "Hi.", {"tests/run.sh": "echo FORKED\n"})
    models.script(PLANNER, block("ANSWER", {"answer": "Fine."}))

    github.say(pull, "/beat review")

    assert "  | +echo FORKED" in models.calls[0].text
    assert (notices(pull), models.reviews) == (["answered"], [])


def test_ci_that_is_flaky_or_red_on_the_base_costs_nothing(github, models):
    issue, _ = github.finished(models)
    ci = github.repo.start_ci(github.repo.head(BRANCH))
    ci.finish("failure")
    github.deliver()
    ci.finish("success")
    github.deliver()
    assert "CI passed" in status(issue)
    for name in ("main", BRANCH):
        github.repo.set_status(github.repo.head(name), "outside-ci", "failure", "It broke.")
    github.deliver()
    assert "as it does on the base" in status(issue)


def test_at_most_three_repairs_come_unasked(github, models):
    issue, pull = github.finished(models)
    models.always(PLANNER, approves_all)
    models.script(EXECUTOR, *(step for word in "abc" for step in writes(word=word)))
    for _ in range(4):
        github.repo.set_status(github.repo.head(BRANCH), "outside-ci", "failure", "It broke.")
        state = github.wake(issue)
    assert list(state.tasks) == ["WP01", "FIX01", "FIX02", "FIX03"]
    assert "3 repair packages have already come unasked" in from_bot(pull, "escalated")[0]


def test_closing_and_reopening_the_pull_request(github, models):
    _, pull = github.finished(models)
    pull.close("maintainer")
    github.deliver()
    assert github.state().phase == "closed"
    pull.reopen("maintainer")
    github.deliver()
    assert github.state().phase == "done"


def test_a_second_run_after_a_squash_merge(github, models):
    issue, pull = github.finished(models)
    pull.comment("maintainer", "/beat status")
    github.deliver()
    pull.merge("maintainer", squash=True)
    github.deliver()
    issue.reopen("maintainer")
    models.script(PLANNER, plans(package(word="hi")))
    models.script(EXECUTOR, *writes(word="hi"))
    issue.comment("maintainer", "/beat run shorter, please")
    github.deliver()
    github.wake(pull)
    assert github.state("issue-1-2").accounting.spent.runs[0].calls == 1
    assert github.repo.git("rev-parse", "gitbeat/issue-1-2^") == github.repo.head("main")
    assert (len(github.repo.pulls), notices(pull)) == (2, ["acknowledged"])


def test_a_deleted_issue_closes_its_item(github, models):
    issue, _ = github.finished(models)
    issue.delete("maintainer")
    github.deliver()
    assert (github.state().phase, github.state().ended.how) == ("closed", "deleted")


@pytest.mark.parametrize(
    ("obstacle", "advice"),
    [
        ("pull_requests", "the permission Pull requests: write"),
        ("contents", "the permission Contents: write"),
        ("ruleset", "set a `branch` pattern that the rules allow"),
        ("actions", "Allow GitHub Actions to create and approve pull requests"),
    ],
)
def test_a_refusal_keeps_the_work_and_names_the_setting(github, models, monkeypatch, obstacle, advice):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue("/beat run")
    with monkeypatch.context() as limited:
        if obstacle == "ruleset":
            github.repo.forbid_pushes("^refs/heads/")
        elif obstacle == "actions":
            github.repo.actions_may_open_pulls = False
        else:
            limited.setenv("GITHUB_TOKEN", github.hub.token_for(BOT, bot=True, without=[obstacle]))
        with pytest.raises(CannotPush) if obstacle == "contents" else nullcontext():
            github.wake(issue)
    assert advice in from_bot(issue, "escalated")[0]
    link = f"{github.repo.html_url}/compare/main...{BRANCH}?expand=1"
    assert (link in status(issue)) == (obstacle in ("actions", "pull_requests"))
    github.repo.allow_pushes()
    github.repo.actions_may_open_pulls = True
    assert github.say(issue, "/beat retry").phase == "done"


def test_a_long_thread_is_paged(github):
    issue = github.issue()
    for number in range(130):
        issue.comment("outsider", f"Me too, {number}.")
    github.say(issue, "/beat help")
    assert notices(issue) == ["acknowledged"]
