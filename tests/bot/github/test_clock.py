"""This machine's clock is wrong, or another runner's was."""

import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from gitbeat.core import clock
from gitbeat.core.heartbeat.claim import ItemClaim
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.shapes import Holder
from tests.support.github import notices


@pytest.mark.parametrize("days", [-400, 400])
def test_a_wrong_clock_misses_no_command_even_as_an_app(github, app, monkeypatch, days):
    wrong = SimpleNamespace(time=lambda: time.time() + days * 86400, monotonic=time.monotonic)
    monkeypatch.setattr(clock, "time", wrong)
    monkeypatch.setattr(clock, "_origin", None)
    issue = github.issue()
    for _ in range(2):
        issue.comment("maintainer", "/beat help")
        github.sweep()
    assert notices(issue) == ["acknowledged"] * 2
    assert abs(github.state().at - datetime.now(UTC)) < timedelta(hours=1)


@pytest.mark.parametrize(
    ("minutes", "stands"), [(-1, False), (9, True), (12, True), (25, False), (10**9, False)]
)
def test_a_claim_stands_only_if_a_right_clock_could_have_written_it(minutes, stands):
    here, there = (Holder(disk=name, machine=name, pid=1) for name in ("here", "there"))
    claimed = ev.Claimed(
        seq=2, token="theirs", holder=there, expires=clock.now() + timedelta(minutes=minutes)
    )
    journal = SimpleNamespace(state=fold([ev.Opened(seq=1, item="job", title="Job"), claimed]))
    runner = SimpleNamespace(holder=here, is_dead=lambda holder: False)
    assert ItemClaim(runner, journal, alone=True).held_by_another == stands
