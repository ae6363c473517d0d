"""What a long action costs while it runs. The models are scripted."""

from tests.support.github import until
from tests.support.project import PLANNER, plans


def test_looks_count_nothing_against_the_rate_limit_while_nothing_changes(github, models, monkeypatch):
    monkeypatch.setattr("gitbeat.core.heartbeat.beat.LOOK_SECONDS", 0.01)
    monkeypatch.setattr("gitbeat.core.heartbeat.beat.STATUS_SECONDS", 0)
    traffic, watched = github.hub.traffic, []

    def after_some_looks():
        start = len(traffic)
        until(lambda: len(traffic) >= start + 12)
        return traffic[start:]

    def think(call):
        after_some_looks()  # The first of them read the bot's own status comment.
        watched.extend(after_some_looks())
        return plans()

    models.script(PLANNER, think)
    assert github.wake(github.issue("/beat plan")).phase == "awaiting_approval"
    assert [each for each in watched if each.counted] == [] != watched
