"""Retries, the one replan, rescue and repair packages. The planner's replies are scripted."""

from gitbeat.bot.demo.models.script import block
from tests.support.job import CALC, FIX, UNITTEST, calc_package
from tests.support.project import PLANNER, package, plans, second, writes

HELLO, HULLO = "echo hello > greeting.txt", "echo hullo > greeting.txt"


def guidance(text, **more):
    return block("REBIND", {"guidance": text, **more})


def test_a_retry_carries_the_assertion_and_the_last_change_and_then_advice(job, models):
    test = "\n    def test_add(self):\n        print('noise\\n' * 300)\n        self.assertEqual(calc.add(2, 3), 5)\n"
    job.configure(CALC | {"tests/test_calc.py": CALC["tests/test_calc.py"] + test}, commands=UNITTEST)
    job.executor(FIX.replace("+", "*"), "sed -i 's/a \\* b/a \\& b/' calc.py", "sed -i 's/&/+/' calc.py")
    models.script(PLANNER, guidance("Use the plus sign."))
    job.run(calc_package("tests.test_calc.Calc.test_add"))
    retry = job.packet(2).partition("# The gate refused")[2]
    assert all(
        text in retry
        for text in ("AssertionError: 6 != 5", 'test_calc.py", line 15', "still holds its changes to calc.py")
    )
    assert "return a * b" in job.packet(2)
    assert "Use the plus sign." not in job.packet(2)
    assert "Use the plus sign." in job.packet(3)


def test_the_same_failure_is_stuck_whatever_its_timings_and_paths(job):
    noisy = 'echo "failed in 0.$$s at $(mktemp)"; false'
    job.executor("echo one > greeting.txt", "echo two > greeting.txt")
    output = job.run(package(prompt={"acceptance": [{"id": "A", "statement": "x", "verify": noisy}]}), code=3)
    assert "stuck after 2 attempts: the same failure came twice" in output


def test_stuck_replans_once_then_rescues_and_a_hint_goes_on(job, models):
    job.executor(HULLO)
    models.script(PLANNER, guidance("Mind the vowel."))
    output = job.run(package(), code=3)
    [ref] = job.clone.git("for-each-ref", "--format=%(refname)", "refs/gitbeat/rescue/job").split()
    assert "stuck after 4 attempts: the diff did not change" in output
    assert f"git show {ref}" in output
    assert job.clone.git("show", f"{ref}:greeting.txt") == "hullo"
    assert "Mind the vowel." in job.packet(3)
    assert "+hullo" in models.calls[0].text

    job.executor(HELLO)
    job.clone.gitbeat("retry", "job", "It is an e.")
    assert "It is an e." in job.packet(5)
    assert [event["outcome"] for event in job.clone.events(type="op_finished")] == ["failed", "done"]


def test_the_planners_model_takes_over(job, models):
    job.executor(HULLO)
    models.script(PLANNER, guidance("I will do it.", take_over=True), *writes())
    assert f"by the executor ({PLANNER})" in job.run(package())


def test_a_replan_within_the_approved_terms_goes_on(job, models):
    job.executor(HULLO, HULLO, HELLO)
    models.script(PLANNER, plans(), plans(package(prompt={"context": "With an e."})))
    job.run(package())
    assert "WP01 is as it was" in models.calls[1].turns[-1].text


def test_a_replan_that_moves_the_gate_waits_whatever_the_policy(job, models):
    job.configure()
    job.executor(HULLO)
    models.script(PLANNER, plans(package(word="hullo")))
    output = job.run(package(), code=3)
    assert "It waits because the amendment drops or changes a criterion" in output
    assert "WP01 loses AC-01, “It says hello.” (`grep -qx hello greeting.txt`)" in output


def test_a_failed_release_gate_becomes_a_repair_package(job):
    job.executor(f"{HELLO}; echo BROKEN >> greeting.txt", HELLO)
    job.run(package())
    state = job.clone.status()
    assert [task["id"] for task in state["tasks"]] == ["WP01", "FIX01"]
    assert state["plan_hash"] == job.clone.gitbeat("hash", ".gitbeat/plans/job").strip()
    assert "Change only: greeting.txt\n" in job.packet(2)
    assert "The release gate failed at `test`" in job.packet(2)


def test_a_release_gate_that_fails_as_the_base_did_pays_for_no_repair(job):
    job.configure(commands={"test": "echo an old failure; false"})
    job.executor(HELLO, "echo bye > farewell.txt")
    output = job.run(package(), second(), code=3)
    assert "in the same way before any change" in output
    assert "gitbeat sync job" in output
    job.clone.gitbeat("waive", "job", "test", "red", "for", "months")
    assert len(job.clone.status()["tasks"]) == 2


def test_a_setup_that_fails_on_the_base_stops_before_the_executor_is_paid(job, models):
    models.script(PLANNER, plans())
    job.configure(commands={"setup": "echo no such package; false", "test": "true"})
    assert "no such package" in job.clone.gitbeat("run", "Fix it", code=1)
