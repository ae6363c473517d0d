"""Blocked executors, amendments, and retries that go on. The models' replies are scripted."""

import pytest

from gitbeat.bot.demo.models.script import block, use
from gitbeat.core.config import Config
from gitbeat.core.heartbeat.planning.amendments import plan_waits
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.shapes import Actor
from gitbeat.core.plan.model import Plan
from tests.support.github import from_bot, notices
from tests.support.project import (
    CONFIG,
    EXECUTOR,
    PLANNER,
    approves_all,
    package,
    plan,
    plans,
    report,
    writes,
)

BRANCH = "gitbeat/issue-1"
WIDER = package(owned_files=["greeting.txt", "README.md"])
HELLO, EXPORT = writes()[0], use("write", path="README.md", content="hello\n")


def blocked(summary="The list of exports is not mine.", **more):
    return report(summary, status="blocked", **more)


def landed(github):
    return github.repo.git("diff", "--name-only", "main", BRANCH).split()


def runs(state):
    return [run.role for run in state.accounting.spent.runs]


@pytest.fixture
def github(github):
    github.configure(CONFIG + "review: never\n")
    return github


@pytest.mark.parametrize("ending", [report(), blocked(needs=["./README.md"])], ids=["done", "blocked"])
def test_a_forgotten_file_costs_one_planner_call_and_no_second_executor_run(github, models, ending):
    models.script(
        PLANNER, plans(), block("PLAN", plan(WIDER) | {"lesson": "List greetings in README.md, @all."})
    )
    models.script(EXECUTOR, HELLO, EXPORT, ending)
    issue = github.issue("Fix THE greeting.\n\n/beat run")

    state = github.wake(issue)

    assert (runs(state), notices(issue)) == (["planner", "executor", "planner"], ["pull_opened"])
    assert (landed(github), state.tasks["WP01"].attempts) == (["README.md", "greeting.txt"], 1)
    assert "Outside its scope, it changed `README.md`" in models.calls[-1].text
    assert "writer (maintainer): Spelling\n  | \n  | Fix THE greeting." in models.calls[1].text
    assert "The planner: “List greetings in README.md, @\u200ball.”" in github.repo.pulls[0].body


def test_blocked_work_is_not_committed_and_goes_on_once_it_may(github, models):
    def amends(call):
        assert github.repo.head(BRANCH) is None
        assert "(blocked) The list of exports is not mine.\n  | Needs: README.md, .env, ../x" in call.text
        assert "No plan can give it `../x`, `.env`" in call.text
        return plans(package(owned_files=["greeting.txt", ".env"]))

    models.script(PLANNER, plans(), amends, plans(WIDER))
    models.script(EXECUTOR, HELLO, blocked(needs=["README.md", ".env", "../x"]), EXPORT, report())

    github.wake(github.issue("/beat run"))

    assert "which is protected" in models.calls_to(PLANNER)[-1].text
    assert "still holds its changes to greeting.txt" in models.calls[-1].text
    assert landed(github) == ["README.md", "greeting.txt"]


def test_a_question_waits_and_its_answer_leads_to_guidance_with_the_stray_change_undone(github, models):
    models.script(PLANNER, plans(), block("QUESTION", {"question": "May the README change?"}))
    models.script(EXECUTOR, HELLO, EXPORT, report())
    issue = github.issue("/beat run")
    assert github.wake(issue).phase == "awaiting_answer"

    models.script(PLANNER, block("REBIND", {"guidance": "LEAVE it."}))
    models.script(EXECUTOR, report())
    assert github.say(issue, "NO, it may not.").phase == "done"
    assert landed(github) == ["greeting.txt"]
    assert all(text in models.calls[-1].text for text in ("LEAVE it.", "NO, it may not."))


def test_a_strangers_request_is_widened_only_with_approval_of_the_difference(github, models):
    models.script(PLANNER, plans(), plans(WIDER))
    models.script(EXECUTOR, HELLO, EXPORT, report())
    issue = github.issue(author="stranger")
    github.say(issue, "/beat run")

    assert github.say(issue, "/beat approve").phase == "awaiting_approval"
    assert "- WP01 may now also change `README.md`" in from_bot(issue, "approval_requested")[-1]
    assert "untrusted (stranger): Spelling" in models.calls_to(EXECUTOR)[0].text
    assert github.repo.head(BRANCH) is None
    assert runs(github.say(issue, "/beat approve")) == ["planner", "executor", "planner"]
    assert landed(github) == ["README.md", "greeting.txt"]


def test_amendments_are_bounded_even_under_new_ids(github, models):
    counter = iter(range(2, 99))
    models.script(PLANNER, plans())
    models.always(PLANNER, lambda call: plans(package(f"WP{next(counter)}")))
    models.always(EXECUTOR, blocked())
    github.configure(CONFIG + "budget: {beats: 200}\n")

    state = github.wake(github.issue("/beat run"))

    assert sum(isinstance(each, ev.Amended) for each in github.events()) == 3
    assert (state.escalation.cause, state.escalation.check) == ("stuck", None)
    assert "The list of exports is not mine." in state.escalation.detail


def test_with_no_planner_a_blocked_executor_stops_with_its_reason(job):
    line = 'printf \'<<<REPORT:V1:NONCE=%s>>>{"status": "blocked", "summary": "NO key."}<<<END_REPORT:NONCE=%s>>>\''
    job.executor(f"echo hello > greeting.txt; {line} $GITBEAT_NONCE $GITBEAT_NONCE")
    assert "NO key." in job.run(package(), code=3)
    assert job.clone.events(type="committed") == []


@pytest.mark.parametrize("path", ["tests/new.sh", "migrations/new.sh"])
def test_a_repair_reaches_a_new_file(github, models, path):
    _, pull = github.finished(models)
    repair = package("FIX01", owned_files=["greeting.txt", path], create_intent=[path])
    repair["prompt"] = {"objective": "add a check", "acceptance": []}
    models.script(EXECUTOR, use("write", path=path, content="true\n"), report())
    models.script(PLANNER, plans(package(), repair), plans(repair), approves_all)

    state = github.say(pull, "/beat fix add a check")

    if "migrations" in path:
        assert "Repair FIX01 waits for approval" in from_bot(pull, "approval")[-1]
        state = github.say(pull, "/beat approve")
    assert (state.phase, landed(github)) == ("done", ["greeting.txt", path])
    assert state.tasks["FIX01"].attempts == 1


@pytest.mark.parametrize(
    ("first", "continues"),
    [
        ("echo 300 lines > a.txt", True),
        ("echo 300 lines > a.txt; echo x > .env", False),
        ("printf 'ghp_%s\\n' a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8 > a.txt", False),
    ],
    ids=["plain", "protected", "secret"],
)
def test_a_retry_goes_on_from_a_tree_that_is_safe(job, first, continues):
    job.executor(first, "echo hello > greeting.txt")
    job.run(package(owned_files=["*.txt"]))
    assert job.landed() == ["a.txt"] * continues + ["greeting.txt"]


def test_the_planner_can_have_a_retry_start_clean(job, models):
    job.executor("echo 1 > a.txt; echo 1 > README.md", "echo hello > greeting.txt")
    models.script(PLANNER, block("REBIND", {"guidance": "Begin again.", "start_clean": True}))
    job.run(package(owned_files=["*.txt"]))
    assert job.landed() == ["greeting.txt"]


def test_the_executor_can_install_what_a_manifest_of_its_own_names(github, models):
    config = CONFIG.replace(
        "commands:", "commands:\n  setup: mkdir -p ignored; cat requirements*.txt > ignored/got"
    )
    files = {"requirements.txt": "old\n", "requirements-dev.txt": "", ".gitbeat/config.yaml": config}
    github.repo.commit("maintainer", "main", files, "Dependencies")
    models.script(PLANNER, plans(package(owned_files=["greeting.txt", "requirements.txt"])))
    steps = [
        use("write", path="requirements-dev.txt", content="UNOWNED\n"),
        use("setup"),
        use("write", path="requirements.txt", content="NEW\n"),
        use("setup"),
        use(
            "run",
            command="echo got $(cat ignored/got) kept $(cat requirements-dev.txt); : > requirements-dev.txt",
        ),
    ]
    models.script(EXECUTOR, *steps, *writes())
    issue = github.issue("/beat run")
    github.wake(issue)

    assert github.say(issue, "/beat approve").phase == "done"
    seen = models.calls_to(EXECUTOR)[-1].text
    assert "No manifest that the task owns has changed" in seen
    assert "got NEW kept UNOWNED" in seen


def waits(new, old=None, *, author="planner", approval="risky"):
    files, config = (
        ["greeting.txt", "README.md", "setup.py", *(f"src/{n}" for n in range(101))],
        Config(approval=approval),
    )

    def event(each, role, state):
        return planned(Plan.model_validate(plan(each)), Actor(role=role), "0" * 40, files, state, config)

    state = fold([event(old or package(), author, fold([]))])
    return plan_waits(event(new, "planner", state), state, files)


def criteria(*more, **changed):
    return package(prompt={"acceptance": [package()["prompt"]["acceptance"][0] | changed, *more]})


@pytest.mark.parametrize(
    ("new", "options", "reason"),
    [
        (WIDER, {}, None),
        (criteria({"id": "AC-02", "statement": "More."}), {}, None),
        (package(title="Reworded"), {"author": "operator"}, None),
        (package(owned_files=["setup.py"]), {"approval": "never"}, None),
        (WIDER, {"author": "operator"}, "a person wrote or approved"),
        (WIDER, {"approval": "always"}, "approves every plan"),
        (package(owned_files=["setup.py"]), {}, "high risk"),
        (criteria(verify="true"), {"approval": "never"}, "drops or changes a criterion"),
        (criteria(holds_already=True), {"approval": "never"}, "go unproved"),
        (package(changes_tests=["tests/run.sh"]), {"approval": "never"}, "more tests change"),
        (package(risk="L0"), {"approval": "never"}, "lowers the risk"),
        (package(scope="codebase-wide"), {"approval": "never"}, "much of the repository"),
        (package(owned_files=["."]), {"approval": "never"}, "much of the repository"),
        (package(owned_files=["src"]), {"approval": "never"}, "much of the repository"),
    ],
)
def test_when_an_amendment_waits(new, options, reason):
    found = waits(new, **options)
    assert reason in found if reason else found is None
