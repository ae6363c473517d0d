"""What the gate writes, remembers, reruns and reports. The judge's replies are scripted."""

import pytest

from gitbeat.bot.demo.models.script import block, say
from tests.standins.models.faults import fail
from tests.support.job import CALC, FIX, UNITTEST, calc_package
from tests.support.project import PLANNER, package, second

HELLO = "echo hello > greeting.txt"
LOUD = {
    "sources": ["greeting.txt"],
    "outputs": ["out/*.txt"],
    "run": "tr a-z A-Z < greeting.txt > out/loud.txt",
}


def verdict(met):
    return block("VERDICT", {"criteria": [{"id": "objective", "met": met, "reason": "I looked."}]})


def judged_package():
    return package(prompt={"acceptance": []})


def test_what_the_formatter_writes_is_committed_only_in_the_files_that_changed(job):
    job.configure(
        commands={"format": "for f in *.txt README.md .gitbeat/config.yaml; do echo '# tidy' >> $f; done"}
    )
    job.executor(HELLO)
    job.run(package())
    assert job.landed() == ["greeting.txt"]
    assert job.clone.git("show", "gitbeat/job:greeting.txt") == "hello\n# tidy"
    assert (
        job.clone.git("rev-parse", "gitbeat/job^{tree}")
        == job.clone.events(type="gated")[0]["verdict"]["tree"]
    )


def test_derived_files_are_what_their_rule_writes(job):
    job.configure({"out/loud.txt": "HELO\n"}, derived=[LOUD])
    job.executor(f"{HELLO}; echo forged > out/loud.txt; echo stray > out/stray.txt")
    job.run(package())
    assert job.landed() == ["greeting.txt", "out/loud.txt"]
    assert job.clone.git("show", "gitbeat/job:out/loud.txt") == "HELLO"


def test_setup_reruns_only_when_a_manifest_changes_and_its_products_stay_out(job, tmp_path):
    runs = tmp_path / "runs"
    setup = f"cat requirements.txt >> {runs}; mkdir -p deps; cp requirements.txt deps/list"
    job.configure(
        {"requirements.txt": "one\n"}, commands={"setup": setup, "lint": "cmp requirements.txt deps/list"}
    )
    job.executor(HELLO, "echo two > requirements.txt")
    needs_two = package("WP02", "requirements.txt", "two", dependencies=["WP01"])
    job.run(package(), needs_two)
    assert job.landed() == ["greeting.txt", "requirements.txt"]
    # With no sandbox, each of the two worktrees needs its own for the old manifest. One has the new.
    assert sorted(runs.read_text().split()) == ["one", "one", "two"]


def test_no_check_leans_on_what_an_earlier_one_wrote(job):
    job.configure(commands={"lint": f"{HELLO}; mkdir ignored; touch ignored/x"})
    job.executor("echo hullo > greeting.txt")
    check = [{"id": "A", "statement": "x", "verify": "grep -x hello greeting.txt || test -e ignored/x"}]
    job.run(package(prompt={"acceptance": check}), code=3)
    assert job.checks()[-1]["criterion"] == "A"


def test_a_pass_is_remembered_by_tree(job, tmp_path):
    job.configure(commands={"test": f"echo >> {tmp_path}/runs"})
    job.executor(HELLO)
    job.run(package(risk="L2"))
    assert "test" in [result["check"] for result in job.checks()]
    assert (tmp_path / "runs").read_text() == "\n\n"  # the base, and the package; not the release gate


@pytest.mark.parametrize(
    ("risk", "config", "suite_runs"), [("L1", {}, False), ("L0", {"high_risk": ["greet*"]}, True)]
)
def test_the_suite_runs_in_proportion_to_risk(job, risk, config, suite_runs):
    job.configure(commands={"test": "true"}, **config)
    job.executor(HELLO)
    job.run(package(risk=risk))
    assert ("test" in [result["check"] for result in job.checks()]) == suite_runs


def test_a_flaky_suite_passes_and_is_reported(job, tmp_path):
    job.configure(
        commands={"test": f"grep helo greeting.txt || test -e {tmp_path}/once || ! touch {tmp_path}/once"}
    )
    job.executor(HELLO)
    assert "the suite is flaky" in job.run(package())


def test_a_criterion_that_already_passed_proves_nothing_new(job):
    job.executor(HELLO)
    assert "WP01 A is unproved" in job.run(
        package(prompt={"acceptance": [{"id": "A", "statement": "x", "verify": "true"}]})
    )


def test_a_test_id_that_runs_no_test_fails(job):
    job.configure(CALC, commands={"test_one": UNITTEST["test"] + " -k {id} || test $? = 5"})
    job.executor(FIX)
    assert "ran no test" in job.run(calc_package("test_add"), code=3)


def test_a_test_id_stays_text(job, tmp_path):
    job.configure(commands={"test_one": 'grep -qx hello greeting.txt && echo "{id}"'})
    job.executor(HELLO)
    job.run(
        package(
            prompt={
                "acceptance": [{"id": "A", "statement": "x", "verify": f"t::a[$(touch {tmp_path}/ran) ']"}]
            }
        )
    )
    assert not (tmp_path / "ran").exists()


def test_a_missing_tool_is_a_failed_check_that_says_so(job):
    job.configure(commands={"lint": "no-such-linter ."})
    job.executor(HELLO)
    assert "`no-such-linter .` could not run: a program that it needs is not installed" in job.run(
        package(), code=3
    )


def test_the_judge_sees_the_diff_and_only_a_clear_yes_passes(job, models):
    job.executor("echo hullo > greeting.txt", HELLO)
    models.script(PLANNER, verdict(False), verdict("probably"), verdict(True))
    job.run(judged_package())
    assert "  | +hullo" in models.calls[0].text
    assert job.checks(0)[-1]["summary"] == f"the judge ({PLANNER}) said no"
    assert "I looked." in job.packet(2)


def test_an_unreadable_verdict_fails_and_an_outage_spends_no_attempt(job, models):
    job.executor(HELLO)
    models.script(PLANNER, *[say("Looks good to me!")] * 3, *[fail(529)] * 6)
    job.run(judged_package(), code=1)
    assert job.checks()[-1]["summary"].startswith("no readable verdict")
    models.script(PLANNER, verdict(True))
    job.clone.gitbeat("retry", "job")
    assert job.clone.status()["tasks"][0]["attempts"] == 2


def test_a_deterministic_failure_costs_no_judge(job, models):
    job.executor("echo BROKEN > greeting.txt", HELLO)
    models.script(PLANNER, verdict(True))
    job.run(judged_package())
    assert job.checks(0)[-1]["check"] == "test"


def test_a_waiver_is_for_one_package_and_pays_no_executor_again(job):
    job.executor(
        f"{HELLO}; echo x > README.md",
        f"{HELLO}; echo x > README.md",
        "echo bye > farewell.txt; echo y > README.md",
    )
    assert 'gitbeat waive job scope "REASON"' in job.run(package(), second(), code=3)
    assert "Give the reason" in job.clone.gitbeat("waive", "job", "scope", code=2)
    assert "such as `scope`" in job.clone.gitbeat("waive", "job", "scop", "x", code=2)
    assert "`scope` waived" in job.clone.gitbeat("waive", "job", "scope", "the README needed it", code=3)
    assert [(task["status"], task["attempts"]) for task in job.clone.status()["tasks"]] == [
        ("done", 2),
        ("stuck", 2),
    ]
