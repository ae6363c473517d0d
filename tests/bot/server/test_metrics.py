import logging
from dataclasses import replace

import pytest
from prometheus_client import REGISTRY, generate_latest

from gitbeat.bot.server.metrics import Measured, waking
from gitbeat.core.errors import Unreachable
from gitbeat.core.heartbeat.wakes.items import wake_thread
from gitbeat.core.log import events as ev
from gitbeat.core.verdict import CheckResult, Verdict
from tests.support.project import EXECUTOR, PLANNER, plans, writes


@pytest.fixture
def added():
    """How much a series has grown during the test."""
    before = {(s.name, *s.labels.values()): s.value for family in REGISTRY.collect() for s in family.samples}

    def growth(name, **labels):
        name = f"gitbeat_{name}"
        return (REGISTRY.get_sample_value(name, labels) or 0) - before.get((name, *labels.values()), 0)

    return growth


def test_a_job_is_counted_as_its_log_has_it(github, models, added, caplog):
    caplog.set_level(logging.INFO, "gitbeat")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue("/beat run")
    state = wake_thread(replace(github.runner(), progress=Measured("acme/shop#1")), issue.number).state

    [plan] = [event for event in github.events() if event.type == "beat" and event.action == "plan"]
    assert added("beats_total", action="plan") == added("beats_total", action="open_pr") == 1
    assert added("beat_seconds_sum", action="plan") == pytest.approx(plan.seconds)
    assert [added("gates_total", gate=gate, outcome="passed") for gate in ("package", "release")] == [1, 1]
    for role in ("planner", "executor"):
        assert (
            0 < added("spent_dollars_total", role=role) == pytest.approx(state.accounting.spent.by_role[role])
        )
    assert not [word for word in (b"acme", b"issue-1", b"WP01", b"maintainer") if word in generate_latest()]

    [record] = [record for record in caplog.records if "WP01 committed" in record.getMessage()]
    expected = {"wake": "acme/shop#1", "item": "issue-1", "event": "committed", "task": "WP01"}
    assert expected.items() <= record.fields.items()


def test_failures_and_unknown_costs(added, caplog):
    verdict = Verdict(base="a" * 40, tree="b" * 40, checks=[CheckResult(check="scope", outcome="failed")])
    measured = Measured("acme/shop#1")
    measured.recorded(ev.Gated(task="WP01", attempt=1, verdict=verdict))
    measured.recorded(ev.Spent(role="executor", model="command:agent"))
    measured.recorded(ev.Escalated(cause="budget", reason="the budget is spent"))
    assert added("gates_total", gate="package", outcome="failed") == 1
    assert added("spent_dollars_total", role="executor") == 0
    assert added("escalations_total", cause="budget") == 1
    assert (caplog.records[-1].levelname, caplog.records[-1].fields["cause"]) == ("WARNING", "budget")


def test_wakes_are_tracked_and_their_errors_pass_through(added):
    with waking():
        assert added("wakes_running") == 1
    for error in (Unreachable, KeyError):
        with pytest.raises(error), waking():
            raise error
    assert added("wakes_running") == 0
    assert [added("wakes_total", outcome=each) for each in ("done", "unreachable", "failed")] == [1, 1, 1]
