"""Large requests, and packages side by side. The models' replies are scripted."""

import re
import shutil
import threading
from collections import Counter

from gitbeat.bot.demo.models.script import block, say, use
from gitbeat.bot.settings import load_settings
from gitbeat.core.agents.view import planner_entries
from gitbeat.core.heartbeat.loop import wake
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Actor, Quote, Report
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.outline import Elaboration, Outline, merge
from gitbeat.core.text import tokens
from tests.standins.models.faults import fail
from tests.support.github import from_bot, status
from tests.support.project import EXECUTOR, PLANNER, package, plan, plans, report, second, writes


def outline(phases, each):
    def phase(p):
        assignments = [
            {"id": f"P{p}-A{a}", "name": f"Part {a}", "goal": f"Write p{p}a{a}."} for a in range(1, each + 1)
        ]
        return {
            "id": f"P{p}",
            "goal": "A goal.",
            "scope": "Text files.",
            "approach": "Plainly.",
            "assignments": assignments,
        }

    return block("OUTLINE", {"title": "A large job", "phases": [phase(p) for p in range(1, phases + 1)]})


def assigned(call):
    return re.search(r"Your assignment is (\S+),", call.turns[0].text)[1]


def elaboration(name, *needs):
    made = package(file=f"{name}.txt", create_intent=[f"{name}.txt"], dependencies=list(needs))
    return block("ASSIGNMENT", {"approach": f"The approach of {name}.", "work_packages": [made]})


def test_three_phases_of_four_with_a_failure_and_nonsense(github, models):
    together, runs = {phase: threading.Barrier(4, timeout=60) for phase in ("P1", "P2", "P3")}, Counter()

    def leaf(call):
        name = assigned(call)
        if len(call.turns) == 1:
            runs[name] += 1
            if runs[name] == 1:
                together[name[:2]].wait()  # only passes if all four are running at once
        if runs[name] == 1 and name in ("P1-A2", "P2-A3"):
            return fail(400, "no") if name == "P1-A2" else say("Lovely weather.")
        if name == "P3-A1" and len(call.turns) < 5:
            return use(
                "read", path=".gitbeat/references/" + ("request.md" if len(call.turns) == 1 else "P1-A1.json")
            )
        return elaboration(
            name, *(["P1-A2", "P3-A2"] if name == "P3-A1" else ["P3-A1"] if name == "P3-A2" else [])
        )

    models.script(PLANNER, outline(3, 4))
    models.always(PLANNER, leaf)
    issue = github.issue("THE WHOLE REQUEST\n/beat plan")
    opening = ev.Opened(item="issue-1", title="", thread=issue.number)
    wake(github.runner(), opening, beats=3)
    shutil.rmtree(load_settings().home)
    state = github.wake(issue)

    counts = [
        (e.phase, e.assignments, e.failures) for e in github.events() if isinstance(e, ev.PhaseCompleted)
    ]
    assert counts == [("P1", 4, 1), ("P2", 4, 1), ("P3", 4, 0)]
    assert {name for name, times in runs.items() if times > 1} == {"P1-A2", "P2-A3"}
    assert (state.phase, list(state.tasks)[:2], len(state.tasks)) == (
        "awaiting_approval",
        ["WP01", "WP02"],
        12,
    )
    assert state.tasks["WP09"].package.dependencies == ["WP02"]
    assert state.tasks["WP10"].package.dependencies == ["WP09"]
    assert "the dependency of P3-A1 on P3-A2 was dropped" in status(issue)
    assert not any("THE WHOLE REQUEST" in call.system + call.turns[0].text for call in models.calls[1:])
    reader = [call for call in models.calls[1:] if assigned(call) == "P3-A1"][-1]
    assert "THE WHOLE REQUEST" in reader.text
    assert "The approach of P1-A1." in reader.text
    assert reader.tools == ["read", "search"]
    assert "references" not in github.repo.git("ls-tree", "-r", "--name-only", state.branch.head)


def test_a_stub_that_fails_its_retry_blocks_approval_until_it_is_resolved(github, models):
    models.script(PLANNER, outline(1, 2))
    models.always(
        PLANNER,
        lambda call: elaboration(assigned(call)) if "A1," in call.text or "HINT" in call.text else fail(400),
    )
    issue = github.issue("/beat plan")
    assert github.wake(issue).phase == "escalated"
    assert "P1-A2 could not be planned" in from_bot(issue, "escalated")[0]
    assert github.say(issue, "/beat approve").phase == "escalated"
    assert github.say(issue, "/beat retry a HINT").phase == "awaiting_approval"
    assert [assigned(call) for call in models.calls[1:]].count("P1-A1") == 1


def test_independent_packages_run_side_by_side_and_are_gated_on_the_head_as_it_stands(github, models):
    together = threading.Barrier(2, timeout=60)

    def executor(call):
        name = re.search(r"# (WP\d+):", call.text)[1]
        if len(call.turns) > 1:
            return report()
        if name != "WP03":
            together.wait()
        return {"WP01": writes()[0], "WP02": writes("farewell.txt", "bye")[0], "WP03": writes(word="hi")[0]}[
            name
        ]

    both = second(dependencies=[])
    both["prompt"]["acceptance"][0]["verify"] = "grep -x hello greeting.txt && grep -x bye farewell.txt"
    models.script(PLANNER, plans(package(), both, package("WP03", word="hi")))
    models.always(EXECUTOR, executor)
    issue = github.issue("/beat run")
    state = github.wake(issue)
    beats = [event.action for event in github.events() if isinstance(event, ev.Beat)]
    assert beats[1:7] == ["generate_task", "implement_task", "verify", "commit", "verify", "commit"]
    assert [task.attempts for task in state.tasks.values()] == [1, 1, 1]
    for text in (status(issue), github.repo.pulls[0].body):
        assert re.search(r"\(planner \$0\.\d+, executor \$0\.\d+\)", text)
        assert re.search(rf"{state.branch.head[:7]} · .*\$0\.\d+", text)


def test_one_executors_failure_keeps_the_others_work(clone, models):
    def executor(call):
        return fail(401) if "# WP01:" in call.text else writes("farewell.txt", "bye")[len(call.turns) > 1]

    models.always(EXECUTOR, executor)
    clone.gitbeat("run", "--plan", clone.write_plan(plan(package(), second(dependencies=[]))), code=1)
    models.script(EXECUTOR, *writes())
    clone.gitbeat("retry", "job")
    assert len(models.calls) == 5
    assert set(clone.status()["spent"]["by_task"]) == {"WP01", "WP02"}


def test_a_long_history_sheds_old_entries_and_keeps_what_matters():
    operator, made = Actor(role="operator", name="maintainer"), Plan.model_validate(plan(title="THE PLAN"))
    quotes = [Quote(author="reporter", text=text, trusted=False) for text in ("THE ISSUE", "CHATTER " * 500)]
    events = [
        ev.Requested(actor=operator, mode="run", text="THE REQUEST", quotes=quotes),
        ev.Planned(
            actor=Actor(role="planner"), plan=made, plan_hash="a" * 64, plan_base_commit="b" * 40, seen=1
        ),
        ev.Replied(actor=operator, text="AN OLD WISH"),
        *(
            ev.Implemented(
                actor=Actor(role="executor"),
                task="WP01",
                attempt=n,
                tree="c" * 40,
                report=Report(summary=f"report {n}. " * 20),
            )
            for n in range(200)
        ),
        ev.PullOpened(number=7, url=""),
    ]
    text = "\n".join(map(str, planner_entries(events, budget=2000)))
    assert tokens(text) < 2100
    assert all(
        kept in text
        for kept in ("THE ISSUE", "THE REQUEST", "THE PLAN", "AN OLD WISH", "report 199.", "#7 opened")
    )
    assert not any(shed in text for shed in ("CHATTER", "report 0."))


def test_a_leafs_notes_reach_its_packages():
    phase = {"id": "P1", "goal": "g", "scope": "s", "approach": "a"}
    outline = Outline(title="T", phases=[phase | {"assignments": [{"id": "A", "name": "n", "goal": "g"}]}])
    result = Elaboration(
        approach="a", notes="B owns the list.", work_packages=[package(prompt={"context": "Old."})]
    )
    assert merge(outline, {"A": result}, ())[0].work_packages[0].prompt.context == "Old.\n\nB owns the list."
