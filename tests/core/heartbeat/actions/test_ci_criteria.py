"""A repair gets the step that failed in CI. The models' replies are scripted."""

from gitbeat.bot.demo.models.script import use
from gitbeat.core.heartbeat.observe.job_log import failed_steps
from tests.standins.github.ci import job_log
from tests.support.github import status
from tests.support.project import EXECUTOR, PLANNER, approves_all, report, writes

LINT = "grep -c world greeting.txt >/dev/null || { echo $PWD/greeting.txt:1: error: no world; exit 1; }"
COMPLAINT = "/home/runner/work/shop/greeting.txt:1: error: no world"


def fails_twice(github, pull, log, name="lint"):
    run = github.repo.start_ci(github.repo.head(pull.head), name)
    for _ in range(2):
        run.finish("failure", log)
        state = github.wake(pull)
    return state


def test_the_failed_step_is_told_from_those_around_it():
    [step] = failed_steps(job_log("cd app\nmypy .", "a.py:3: error: wrong type"))
    assert step.script == "cd app\nmypy ."
    assert step.excerpt.startswith("a.py:3: error: wrong type") and "git" not in step.excerpt
    noise = "".join(f"[WARN] expected {number} to fail\n" for number in range(500))
    [step] = failed_steps(job_log("mvn verify", f"{noise}[ERROR]   CartTest.adds:7 wanted 3\n{noise}"))
    assert "CartTest.adds:7 wanted 3" in step.excerpt
    ant = "".join(f"    [junit] {line}\n" for line in ("Testcase: adds", "\tCaused an ERROR", "Index: 0"))
    [step] = failed_steps(job_log("ant test", f"{noise}{ant}{noise}"))
    assert "Testcase: adds" in step.excerpt and "Index: 0" in step.excerpt


def test_a_right_repair_of_a_linters_failure_costs_one_executor_run_and_no_judge(github, models):
    _, pull = github.finished(models)
    # A nightly workflow's job of the same name is red on the base, and excuses nothing.
    nightly = github.repo.start_ci(github.repo.head("main"), "nightly", event="schedule")
    nightly.other_job_ends("lint", "failure")
    mends = use("write", path="greeting.txt", content="hello\nworld\n"), report(subject="Greet the world")
    models.script(EXECUTOR, *mends)

    state = fails_twice(github, pull, job_log(LINT, COMPLAINT))

    assert [each.verify for each in state.tasks["FIX01"].package.criteria] == [LINT]
    message = github.repo.git("log", "-1", "--format=%B", pull.head)
    assert message.startswith("Greet the world\n\nIt changes greeting.txt, since CI failed.")
    assert "**FIX01** Greet the world" in status(pull) and "CI-1" not in pull.body.partition("<details>")[0]


def test_a_step_that_cannot_run_here_is_left_to_a_judge_who_sees_its_log(github, models):
    _, pull = github.finished(models)
    models.script(EXECUTOR, *writes(word="hello\nworld"))
    models.script(PLANNER, approves_all)

    assert fails_twice(github, pull, job_log("no-such-checker .", COMPLAINT)).tasks["FIX01"].commit

    assert COMPLAINT in models.calls_to(PLANNER)[-1].turns[0].text


def test_on_a_persons_pull_request_the_executor_gets_the_log(github, models):
    head = github.repo.commit("maintainer", "topic", {"greeting.txt": "hello\n"}, "Greet", start="main")
    pull = github.repo.open_pull("maintainer", "Greet", "", "topic", "main")
    github.repo.start_ci(head, "lint").finish("failure", job_log(LINT, COMPLAINT))
    models.script(EXECUTOR, *writes(word="hello\nworld"))
    models.script(PLANNER, approves_all)

    github.say(pull, "/beat fix CI is red")

    assert models.calls_to(EXECUTOR)[0].turns[0].text.count(COMPLAINT) == 1
    assert github.repo.read("topic", "greeting.txt") == "hello\nworld\n"
