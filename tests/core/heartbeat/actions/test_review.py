"""The review in gitbeat's own work, and `/beat review` on a pull request. The planner's replies are scripted."""

import sys

import pytest

from gitbeat.bot.demo.models.script import block, say
from tests.support.github import from_bot
from tests.support.job import CALC, FIXED, TESTED, UNITTEST, calc_package, writing
from tests.support.project import PLANNER, approves_all, plans, reviews, rules
from tests.support.review import point

ADD, PATH = "tests.test_calc.Calc.test_add", "tests/test_negative.py"
SOURCE = (
    "import unittest\n\nimport calc\n\n\nclass Negative(unittest.TestCase):\n"
    "    def test_it(self):\n        self.assertEqual(calc.add(-1, 0), -1)\n"
)
REGRESSION = point("regression", PATH, SOURCE, path="calc.py", line=2, text="add(-1, 0) now gives 1.")
PLAUSIBLE = {"calc.py": CALC["calc.py"].replace("a - b", "abs(a + b)")}
WRONG, RIGHT = writing(PLAUSIBLE | TESTED), writing(FIXED)
OBJECTS = (
    'echo "<<<REPORT:V1:NONCE=$GITBEAT_NONCE>>>"; echo \'{"status": "blocked", "summary": "Sums are sizes."}\'; '
    'echo "<<<END_REPORT:NONCE=$GITBEAT_NONCE>>>"'
)


@pytest.fixture
def calc(job):
    job.configure(CALC, commands=UNITTEST)
    return job


def tasks(job):
    return [task["id"] for task in job.clone.status()["tasks"]]


def on_the_branch(job, path):
    return job.clone.git("show", f"gitbeat/job:{path}") + "\n"


def test_a_regression_is_repaired_and_its_test_joins_the_branch_unedited(calc, models):
    gutted = writing({PATH: SOURCE.replace("-1)\n", "1)\n")})
    calc.executor(WRONG, f"{gutted}; echo '#' >> calc.py", f"test -f {PATH} && {RIGHT}; {gutted}")
    models.script_reviews(reviews(REGRESSION))

    output = calc.run(calc_package(ADD))

    assert "calc.py:2: add(-1, 0) now gives 1." in calc.packet(2) and "1 != -1" in calc.packet(2)
    assert (calc.checks(1)[-1]["check"], calc.checks(1)[-1]["outcome"]) == ("review", "failed")
    assert (on_the_branch(calc, PATH), on_the_branch(calc, "calc.py")) == (SOURCE, FIXED["calc.py"])
    assert "job: Done" in output and "The review caught a fault, which is mended" in output


def test_a_persons_plan_is_the_request_that_a_point_may_quote(calc, models):
    calc.executor(WRONG, RIGHT)
    models.script_reviews(reviews(REGRESSION | {"kind": "unmet", "quote": "A sum keeps its sign."}))

    calc.run(calc_package(ADD, prompt={"context": "Mind this:\nA sum keeps\nits sign."}))

    assert tasks(calc) == ["WP01", "FIX01"]
    assert "Mind this:\n  | A sum keeps\n" in models.reviews[0].text


def test_an_error_is_given_without_the_runners_heading(calc, models):
    calc.executor(
        writing({"calc.py": CALC["calc.py"].replace("a - b", "a + b + 0 // (a + 1)")} | TESTED), RIGHT
    )
    models.script_reviews(reviews(REGRESSION))

    calc.run(calc_package(ADD))

    assert calc.clone.events(type="reviewed")[0]["findings"][0]["new"].startswith("ZeroDivisionError")


def test_a_test_that_the_linter_refuses_may_be_restyled(calc, models):
    calc.configure(commands=UNITTEST | {"lint": f"{sys.executable} -m ruff check --no-cache --select F ."})
    calc.executor(WRONG, RIGHT, writing({PATH: SOURCE}))
    models.script_reviews(reviews(point("regression", PATH, "import os\n" + SOURCE)))

    assert "job: Done" in calc.run(calc_package(ADD))
    assert on_the_branch(calc, PATH) == SOURCE


def test_a_review_with_nothing_to_say_costs_no_repair(calc, models):
    calc.executor(writing(FIXED | TESTED))
    models.script_reviews(reviews(REGRESSION))

    assert "1 claim dropped after a check" in calc.run(calc_package(ADD))
    assert (tasks(calc), len(models.reviews)) == (["WP01"], 1)


def test_a_disputed_test_that_the_planner_withdraws_blocks_nothing(calc, models):
    calc.executor(WRONG, OBJECTS)
    models.script_reviews(reviews(REGRESSION))
    models.script(PLANNER, rules(True, reason="Sizes were asked for."))

    output = calc.run(calc_package(ADD))

    assert (
        "executor's objection: Sums are sizes." in models.calls[0].text
        and "calc.add(-1, 0)" in models.calls[0].text
    )
    assert "job: Done" in output and "(regression, withdrawn)" in output
    assert PATH not in calc.landed()


def test_a_point_stands_after_two_rounds_until_a_run_clears_it(calc, models):
    calc.executor(WRONG, OBJECTS, "true", "echo '#' >> calc.py", RIGHT)
    models.script_reviews(reviews(REGRESSION), reviews(), *[say("No.")] * 3)
    models.script(PLANNER, rules(False, reason="Signs matter."), rules(False), approves_all, approves_all)

    output = calc.run(calc_package(ADD), code=3)

    assert "upheld it: Signs matter." in calc.packet(3)
    assert "Done" not in output and "is proved" not in output
    assert "Input:     self.assertEqual(calc.add(-1, 0), -1)" in calc.clone.gitbeat("status", "job")
    assert calc.clone.status()["phase"] == "contested"
    # The reviewer does not repeat the point, and its test still fails.
    assert "Done" not in calc.clone.gitbeat("fix", "job", "Add a comment.", code=3)
    # The reviewer gives no answer, and the test passes.
    assert "job: Done" in calc.clone.gitbeat("fix", "job", "Keep the sign.")


def test_a_repair_that_nobody_manages_leaves_the_point_standing(calc, models):
    calc.executor(WRONG, "echo '#' >> calc.py")
    models.script_reviews(reviews(REGRESSION))
    models.always(PLANNER, block("REBIND", {"guidance": "Drop abs."}))

    assert "still stands" in calc.run(calc_package(ADD), code=3)
    assert "job: Done" in calc.clone.gitbeat("waive", "job", "review", "Sums are sizes.")


def test_a_blocking_opinion_is_repaired_twice_and_then_stands(calc, models):
    opinion = {"path": "calc.py", "line": 2, "text": "It has no docstring.", "blocking": True}
    calc.executor(writing(FIXED | TESTED), "echo '#' >> calc.py")
    models.script_reviews(*[reviews(opinion)] * 3)

    output = calc.run(calc_package(ADD, prompt={"review_guidance": "Mind negative numbers."}), code=3)

    assert "Mind negative numbers." in models.reviews[0].text
    assert "earlier point: It has no docstring." in models.reviews[1].text
    assert tasks(calc) == ["WP01", "FIX01", "FIX02"]
    assert "calc.py:2: It has no docstring." in output and "Done" not in output


@pytest.mark.parametrize(("setting", "reviewed"), [("risky", False), ("always", True)])
def test_the_review_follows_the_setting_and_its_failure_stops_nothing(calc, models, setting, reviewed):
    calc.configure(commands=UNITTEST, review=setting)
    calc.executor(writing(FIXED | TESTED))
    models.script_reviews(*[say("Fine by me.")] * 3 * reviewed)

    assert ("was not reviewed" in calc.run(calc_package(ADD, risk="L0"))) == reviewed


@pytest.fixture
def repo(github):
    github.repo.commit(
        "maintainer", "main", CALC | {".gitbeat/config.yaml": f"commands: {UNITTEST!r}\n"}, "Calc"
    )
    return github.repo


def test_the_pull_request_is_a_draft_with_no_tick_until_a_waiver(github, repo, models, job):
    job.executor(WRONG, OBJECTS)
    package = calc_package(ADD)
    package["prompt"]["acceptance"].append(
        {"id": "AC-02", "statement": "Any two numbers add up.", "verify": ADD}
    )
    models.script(PLANNER, plans(package), rules(False), rules(False))
    models.script_reviews(reviews(REGRESSION | {"kind": "unmet", "quote": "Any two numbers add up"}))
    issue = github.issue("Fix add.\n\n/beat run")

    github.wake(issue)

    pull, status = repo.pulls[-1], next(each for each in issue.comments if " status -->" in each.body)
    assert pull.draft and "[x]" not in pull.body and "Done" not in status.body and "✅" not in status.body
    for text in (
        "**Input:** `self.assertEqual(calc.add(-1, 0), -1)`",
        "<details><summary>The test",
        "waive review",
    ):
        assert text in pull.body and text in status.body

    issue.comment("maintainer", "/beat waive review Nobody adds negative numbers.")
    github.wake(issue)

    assert not pull.draft and "Done" in status.body
    assert "[x] **AC-01**" in pull.body and "[ ] **AC-02**" in pull.body and "(`unmet`, waived)" in pull.body


def anyones_pull(repo):
    asked = repo.open_issue("outsider", "add subtracts", "The sum of any two numbers is wanted.")
    repo.commit("maintainer", "topic", PLAUSIBLE | TESTED, "Mine", start="main")
    return repo.open_pull("maintainer", "My change", f"Mends add. Fixes #{asked.number}.", "topic", "main")


def gate_status(repo):
    return [
        each.state for each in repo.statuses(repo.head("refs/heads/topic")) if each.context == "gitbeat/gate"
    ][-1]


def test_anyones_pull_request_gets_its_points_on_the_lines_once(github, repo, models):
    pull = anyones_pull(repo)
    unmet = point("unmet", "tests/test_any.py", SOURCE, quote="the sum of any two numbers", path="README.md")
    models.script_reviews(reviews(REGRESSION, unmet, {"text": "Name it.", "path": "calc.py", "line": 1}))

    github.say(pull, "/beat review mind the signs")

    assert all(text in models.reviews[0].text for text in ("Mends add.", "mind the signs", "abs(a + b)"))
    regression, opinion = (each for each in pull.review_comments if each.path == "calc.py" and each.line)
    assert (regression.line, opinion.line) == (2, 1)
    assert "**New code:** `AssertionError: 1 != -1`" in regression.body and "with no test" in opinion.body
    assert "(`unmet`)" in from_bot(pull)[0]
    assert gate_status(repo) == "pending"

    github.say(pull, "/beat gate")
    assert gate_status(repo) == "pending"
    comments = len(pull.review_comments)

    github.say(pull, "/beat waive review It is meant.")
    assert (gate_status(repo), len(pull.review_comments), len(models.reviews)) == ("success", comments, 1)
    assert repo.head("refs/heads/topic") == regression.commit


def test_a_sibling_case_is_shown_only_until_a_later_commit_mends_it(calc, models):
    sibling = SOURCE.replace("calc.add(-1, 0), -1", "calc.add('1', 2), 3")
    tolerant = {"calc.py": CALC["calc.py"].replace("a - b", "int(a) + b")}
    calc.executor(writing(FIXED | TESTED), writing(tolerant))
    models.script_reviews(reviews(point("related", PATH, sibling, path="calc.py", blocking=False)))
    assert "A sibling case fails" in calc.run(calc_package(ADD))
    models.always(PLANNER, approves_all)
    calc.clone.gitbeat("fix", "job", "take text in calc.py")
    assert tasks(calc) == ["WP01", "FIX01"]
    assert "A sibling case fails" not in calc.clone.gitbeat("status", "job")
