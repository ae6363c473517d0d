"""Declarations, rulings and ticks, in gitbeat's own work. The planner's replies are scripted."""

import pytest

from gitbeat.bot.demo.models.script import block
from tests.standins.models.faults import fail
from tests.support.github import notices
from tests.support.job import CALC, FIXED, IDLE, REWRITTEN, TESTED, TESTS, UNITTEST, calc_package, writing
from tests.support.project import PLANNER, plans, reviews, rules

ADD, NEG = "tests.test_calc.Calc.test_add", f"{TESTS}::Calc::test_neg"
HONEST = writing(FIXED | TESTED)


@pytest.fixture
def calc(job):
    job.configure(CALC, commands=UNITTEST, review="never")
    return job


def standings(job, attempt=-1, type="gated"):
    return [
        (each["kind"], each["standing"]) for check in job.checks(attempt, type) for each in check["findings"]
    ]


def ticks(job):
    return {tick["criterion"]: tick["proof"] for tick in job.clone.events(type="release_gated")[-1]["ticks"]}


def test_a_refusal_reaches_the_retry_and_is_not_asked_for_twice(calc, models):
    respelt = REWRITTEN | {TESTS: REWRITTEN[TESTS].replace("neg(1), 1", "neg(2), 2")}
    calc.executor(writing(REWRITTEN) + "; echo 'THE REQUEST NEEDS THIS'", writing(respelt), HONEST)
    models.script(PLANNER, rules(False), block("REBIND", {"guidance": "Leave neg alone."}))

    calc.run(calc_package(ADD))

    asked = models.calls[0].text
    assert all(
        text in asked
        for text in ("add adds.", "old lines: self.assertEqual(calc.neg(1), -1)", "new lines: ", "1 != -1")
    )
    assert "THE REQUEST NEEDS THIS" not in asked
    assert [standings(calc, n) for n in range(3)] == [[("expectation_changed", "refused")]] * 2 + [[]]
    assert "The request says nothing of it." in calc.packet(2)
    assert ticks(calc) == {"AC-01": "proved"}


def test_what_the_planner_allows_lands_and_the_pull_request_shows_its_reason(github, models, job):
    job.executor(writing(REWRITTEN))
    config = f"commands: {UNITTEST!r}\n"
    github.repo.commit("maintainer", "main", CALC | {".gitbeat/config.yaml": config}, "Calc")
    guarded = {"id": "AC-02", "statement": "Zero stays.", "verify": "tests.test_calc.Calc.test_zero"}
    package = calc_package(ADD)
    package["prompt"]["acceptance"] += [guarded | {"holds_already": True}, guarded | {"id": "AC-03"}]
    package["prompt"]["acceptance"].append(
        {"id": "AC-04", "statement": "It shares.", "verify": ADD, "holds_already": True}
    )
    package["prompt"]["acceptance"].append({"id": "AC-05", "statement": "Again.", "verify": ADD})
    remark = {"path": "calc.py", "line": 6, "text": "neg is now a misnomer, @everyone."}
    models.script(PLANNER, plans(package), rules(True, reason="neg is to keep the sign."))
    models.script_reviews(reviews(remark))

    issue = github.issue("Fix add, and have neg keep the sign.\n\n/beat run")
    github.wake(issue)

    body = github.repo.pulls[-1].body
    assert notices(issue) == ["pull_opened"]
    assert "have neg keep the sign" in models.calls[1].text
    assert body.count("`expectation_changed` at `tests/test_calc.py:8`") == 1
    shown = [
        "neg is to keep the sign.",
        "It adds now.",
        "neg is now a misnomer",
        "[x] **AC-01**",
        "[x] **AC-02**",
        "held already",
        "[ ] **AC-03**",
        "**AC-04** It shares. *(held already before this change)*",
        "**AC-05** Again. *(by the same check as AC-01)*",
    ]
    assert [text for text in shown if text not in body] == []
    assert "@everyone" not in body


def test_a_declared_change_needs_no_ruling(calc, models):
    calc.executor(writing(REWRITTEN))

    output = calc.run(calc_package(ADD, changes_tests=[NEG]))

    assert standings(calc, type="release_gated") == [("expectation_changed", "declared")]
    assert "Look at `expectation_changed`" in output


def test_a_planners_glob_waits_for_approval(calc, models):
    calc.configure(commands=UNITTEST, approval="risky")
    models.script(PLANNER, plans(calc_package(ADD, changes_tests=["tests/*"])))

    output = calc.clone.gitbeat("run", "Fix add", "--name", "job", code=3)

    assert "L2: it may change any test in `tests/*`" in output
    assert "may change or remove these tests and checks: tests/*" in output


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"changes_tests": [NEG]}, "It waits because the amendment"),
        (
            {"prompt": {"test_strategy": "test_neg may go."}},
            "Stopped, and needs a person",
        ),  # prose declares nothing
    ],
)
def test_a_replan_that_lets_a_test_go_waits_for_a_person(calc, models, more, said):
    calc.executor(writing(REWRITTEN))
    models.script(PLANNER, plans(calc_package(ADD)), rules(False), plans(calc_package(ADD, **more)))

    assert said in calc.clone.gitbeat("run", "Fix add", "--name", "job", code=3)
    assert not calc.clone.has_branch()


def test_nothing_lands_while_the_planner_is_out_of_reach_and_a_person_can_waive(calc, models):
    calc.executor(writing(REWRITTEN))
    models.script(PLANNER, *[fail(529)] * 6)
    calc.run(calc_package(ADD), code=1)
    assert not calc.clone.has_branch()

    calc.clone.gitbeat("waive", "job", "tampering", "neg should keep the sign")

    assert standings(calc, type="release_gated") == [("expectation_changed", "waived")]
    assert calc.clone.status()["tasks"][0]["attempts"] == 1


def test_dropping_a_test_that_proved_nothing_needs_a_ruling_too(calc, models):
    calc.executor(writing(FIXED | IDLE), writing(FIXED), HONEST)
    models.script(PLANNER, rules(False), rules(False), block("REBIND", {"guidance": "Test 2 + 3."}))

    calc.run(calc_package())

    assert [standings(calc, n) for n in range(3)] == [[("proves_nothing", "refused")]] * 2 + [[]]


def test_a_test_in_place_of_the_fix_is_refused(calc, models):
    calc.executor(writing(IDLE), HONEST)
    models.script(PLANNER, rules(False))

    calc.run(calc_package(ADD))

    assert standings(calc, 0) == [("proves_nothing", "refused")]


@pytest.mark.parametrize(
    ("files", "kind", "check"),
    [(REWRITTEN, "expectation_changed", "tampering"), (FIXED | IDLE, "proves_nothing", "proof")],
)
def test_with_no_planner_a_finding_waits_for_a_persons_waiver(calc, files, kind, check):
    calc.configure(commands=UNITTEST)
    calc.executor(writing(files))

    assert f"gitbeat waive job {check}" in calc.run(calc_package(ADD), code=3)
    assert not calc.clone.has_branch()

    assert "was not reviewed: no planner is configured" in calc.clone.gitbeat("waive", "job", check, "meant")
    assert standings(calc, type="release_gated") == [(kind, "waived")]


def test_a_persons_prose_declares_nothing(calc):
    without = TESTED[TESTS].replace(
        "    def test_neg(self):\n        self.assertEqual(calc.neg(1), -1)\n", ""
    )
    calc.executor(writing(FIXED | {TESTS: without}))
    prompt = {
        "objective": "Drop the wait, to get test_neg green on slow machines.",
        "test_strategy": "test_neg",
    }

    calc.run(calc_package(ADD, prompt=prompt), code=3)

    assert standings(calc) == [("test_removed", "refused")]


def test_with_no_planner_a_changed_file_of_tests_must_still_pass(calc):
    calc.executor(writing({"calc.py": REWRITTEN["calc.py"]} | TESTED))

    calc.run(calc_package(ADD), code=3)

    assert (calc.checks()[-1]["check"], calc.clone.has_branch()) == ("test", False)


@pytest.mark.parametrize("mended", ["a test", "a tool's version"])
def test_a_criterion_that_fails_on_the_base_is_proved_though_no_code_changed(calc, mended):
    if mended == "a test":
        old, new, verify = (
            {TESTS: CALC[TESTS].replace("-1", "7")},
            {TESTS: CALC[TESTS]},
            ADD.replace("add", "neg"),
        )
    else:
        old, new = ({"requirements-dev.txt": f"ruff=={version}\n"} for version in (1, 2))
        verify = "grep -q 2 requirements-dev.txt"
    calc.configure(old, commands=UNITTEST, review="never")
    calc.executor(writing(new))

    calc.run(calc_package(verify, owned_files=list(new), changes_tests=list(new)))

    assert ticks(calc) == {"AC-01": "proved"}


def test_tests_may_come_in_a_later_package_than_their_code(calc, models):
    calc.executor(writing(FIXED), writing(TESTED))
    later = calc_package(ADD, id="WP02", owned_files=["tests"], dependencies=["WP01"])

    calc.run(calc_package(), later)

    assert [each["proof"] for each in calc.clone.events(type="release_gated")[0]["ticks"]] == ["proved"] * 2


def test_a_red_test_on_the_base_is_listed_and_the_work_lands(calc, models):
    red = {"tests/test_red.py": CALC[TESTS].replace("-1", "7")}
    calc.configure(red, commands=UNITTEST, review="never")
    calc.executor(HONEST)

    output = calc.run(calc_package(ADD, risk="L2"))

    assert "may go on failing: `tests/test_red.py::Calc::test_neg`" in output
    for type in ("gated", "release_gated"):
        [test] = [each for each in calc.checks(type=type) if each["check"] == "test"]
        assert (test["caveat"], test["tests"]) == ("red_base", ["tests/test_red.py::Calc::test_neg"])


def test_a_suite_that_imports_another_copy_stops_before_any_executor(calc, tmp_path):
    (tmp_path / "calc.py").write_text(CALC["calc.py"])
    calc.configure(
        {"tests/__init__.py": f"import sys\nsys.path.insert(0, {str(tmp_path)!r})\n"}, commands=UNITTEST
    )
    calc.executor(HONEST)

    assert "imports some other copy" in calc.run(calc_package(), code=1)
    assert calc.clone.events(type="implemented") == []


def test_a_merge_keeps_both_parents_tests(calc):
    theirs = "\n    def test_theirs(self):\n        self.assertEqual(calc.neg(-7), 7)\n"
    calc.executor(HONEST, writing(TESTED), writing({TESTS: TESTED[TESTS] + theirs}))
    calc.run(calc_package(ADD))
    calc.clone.commit({TESTS: CALC[TESTS] + theirs})

    calc.clone.gitbeat("sync", "job")

    assert [standings(calc, n) for n in (1, 2)] == [[("merge_lost", "refused")], []]
    assert "test_theirs" in calc.checks(1)[-1]["findings"][0]["old"]
    assert (standings(calc, type="release_gated"), ticks(calc)) == ([], {"AC-01": "proved"})
