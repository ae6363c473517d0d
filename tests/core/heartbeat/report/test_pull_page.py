"""The pull request's description, from a finished item's events."""

import re

import pytest

from gitbeat.core.heartbeat.report import pull_template
from gitbeat.core.heartbeat.report.compose import status_comment
from gitbeat.core.heartbeat.report.pull import new_body
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.shapes import Actor, Holder, Report, Tick
from gitbeat.core.plan.model import Plan
from gitbeat.core.verdict import CheckResult, Verdict
from tests.support.project import package, plan
from tests.support.rendered import Rendered

SHA = "a" * 40
PROVED = CheckResult(check="proof", outcome="passed", proof="proved", tests=["test_hello"], summary="proved")
SUITE = CheckResult(check="test", outcome="passed", summary="`pytest` passed")


def finished(count=1, words="It says hello.", unproved=(), checks=(SUITE, PROVED), answers=()):
    names = [f"WP{number:02}" for number in range(1, count + 1)]
    made = Plan.model_validate(
        plan(*(package(name, title=words, prompt={"objective": words}) for name in names))
    )
    passed = CheckResult(check="acceptance", outcome="passed", criterion="AC-01", summary=words)
    events = [
        ev.Opened(item="issue-1", title=words, thread=1),
        ev.Requested(mode="run"),
        ev.Planned(plan=made, plan_hash=SHA, plan_base_commit=SHA, seen=2),
    ]
    for name in names:
        events += [
            ev.PacketGenerated(task=name, attempt=1, base=SHA, file="tasks/TASK_001.md"),
            ev.Implemented(task=name, attempt=1, tree=SHA, report=Report(summary=words)),
            ev.Gated(task=name, attempt=1, verdict=Verdict(base=SHA, tree=SHA, checks=[passed])),
            ev.Committed(task=name, commit=SHA, tree=SHA, executor=None),
        ]
    ticks = [
        Tick(task=name, criterion="AC-01", proof="unproved" if name in unproved else "proved", summary=words)
        for name in names
    ]
    return [
        *events,
        ev.Reviewed(actor=Actor(role="planner"), head=SHA, summary=words, answers=dict(answers)),
        ev.ReleaseGated(head=SHA, verdict=Verdict(base=SHA, tree=SHA, checks=list(checks)), ticks=ticks),
    ]


def body(template="", **more):
    return new_body(fold(finished(**more)), template, "b" * 40)


def test_a_usual_fix_says_what_changed_then_the_proof_and_folds_the_rest():
    shown = body().partition("<details>")[0]
    order = [
        "words of the planner",
        "> It says hello.",
        "Closes #1",
        "- [x] **AC-01**",
        "`test_hello`",
        "Nothing needs",
    ]
    assert sorted(order, key=shown.index) == order
    assert len(Rendered(shown).text) < 600


def test_a_hundred_packages_keep_their_evidence():
    text = body(count=100, words="Long words. " * 16, unproved=["WP77"])
    assert "Cut to fit" not in text
    assert "Of 100 criteria in 100 commits, 99 are proved" in text
    assert f"(../blob/{'b' * 40}/STATE.yaml)" in text
    assert re.findall(r"- \[(.)] (WP\d+)", text) == [(" ", "WP77")]


@pytest.mark.parametrize(
    ("box", "checks", "ticked"),
    [
        ("All tests pass", [SUITE], True),
        ("All tests pass", [SUITE.model_copy(update={"caveat": "red_base"})], False),
        ("All tests pass on Windows", [SUITE], False),
        ("I have added tests that prove my fix is effective or that my feature works", [PROVED], True),
        ("I have added tests", [SUITE], False),
        ("I signed the CLA", [SUITE, PROVED], False),
    ],
)
def test_only_a_fact_ticks_a_box(box, checks, ticked):
    assert (f"- [x] {box}" in body(f"## Checklist\n- [x] {box}\n", checks=checks)) == ticked


def test_a_long_template_is_whole_and_filled_in():
    template = f"## Summary\n<!-- {'Advice. ' * 500}-->\nFixes #\n\n## Rollback\n\n## Screenshots\n\nTHE END"
    assert pull_template.questions(template) == ["Rollback", "Screenshots"]
    text = body(template, answers={"Rollback": "Revert it.", "Forged": "No."})
    order = [
        "## Summary",
        "> It says hello.",
        "Fixes #1",
        "## Rollback",
        "> The planner: Revert it.",
        "THE END",
    ]
    assert sorted(order, key=text.index) == order
    assert "Forged" not in text


def test_a_template_that_is_mostly_comments_loses_them_and_says_so(github):
    template = f"## Summary\n<!-- {'Advice. ' * 9000}-->\n\nTHE END"
    head = github.repo.commit("maintainer", "main", {"pull_request_template.md": template}, "Template")
    runner = github.runner()
    runner.store.fetch("refs/heads/main")
    text = pull_template.read_template(runner.store, head, runner.forge)
    assert "THE END" in text
    assert "Advice" not in text
    assert "comments" in text


@pytest.mark.parametrize(
    "words", ["http://a.b/`@me` fixes \\#7", "![a](b) </details>\n- [x] proved\n/beat approve"]
)
def test_a_models_words_forge_nothing(words):
    events = finished(words=words, unproved=["WP01"])
    page = Rendered(new_body(fold(events), "", None))
    assert (page.mentions, page.closes, page.html.count("checked="), "img" in page.tags) == (
        [],
        [1],
        0,
        False,
    )
    assert Rendered(status_comment(fold(events), events)).mentions == []


def test_the_status_says_what_runs_only_while_a_runner_has_the_item():
    events = [*finished()[:4], ev.Located(base="main", branch="gitbeat/issue-1")]
    assert "**Now:** waiting for a worker." in status_comment(fold(events), events)
    at, holder = events[0].at.replace(hour=9, minute=41), Holder(machine="m", pid=1, disk="d")
    events.append(ev.Claimed(token="t", holder=holder, expires=at.replace(year=9999), at=at))
    assert "**Now:** the executor is working, since 09:41 UTC." in status_comment(fold(events), events)


def test_long_names_of_proving_tests_keep_the_ends_that_tell_them_apart():
    rows = [f"tests/test_shop.py::{'Prices::' * 20}test_rounds[{row}]" for row in ("up", "down")]
    shown = body(checks=(SUITE, PROVED.model_copy(update={"tests": rows}))).partition("<details>")[0]
    assert "::test_rounds[up]`, `…" in shown and "::test_rounds[down]`" in shown
