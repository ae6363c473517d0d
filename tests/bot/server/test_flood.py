"""Many deliveries cost few wakes, and none is lost on its way to the queue."""

import re
import time

import requests

from gitbeat.bot.server.pace import FLOOD_DELIVERIES, MIN_DELAY, Pace
from tests.support.github import from_bot, until


def test_only_a_flooded_thread_waits_and_only_while_it_is_flooded():
    pace = Pace()
    assert [pace.delay("slow", now) for now in range(0, 40, 2)] == [None] * 20
    assert [pace.delay("busy", 50) for _ in range(6)] == [None] * 5 + [3]
    assert (pace.delay("busy", 52), pace.delay("other", 52), pace.delay("busy", 60)) == (1, None, None)


def test_flooded_threads_take_turns_and_none_waits_over_half_a_minute():
    pace = Pace()
    delays = [[pace.delay(str(thread), 0) for _ in range(6)][-1] for thread in range(100)]
    assert (delays[:3], max(delays)) == ([3, 3.5, 4], 30)


def test_a_flood_costs_few_wakes_and_a_command_in_it_is_answered(github):
    def wakes():
        text = requests.get(f"{server.url}/metrics").text
        return sum(map(float, re.findall(r"(?m)^gitbeat_wakes_total\S* (.*)", text)))

    with github.serve() as server:
        (issue := github.issue()).comment("outsider", "Me too.")
        until(wakes)
        delivery, began = github.hub.deliveries[-1], time.monotonic()
        for _ in range(60):
            assert github.hub.deliver(delivery) == 202
            time.sleep(0.05)
        assert wakes() <= 2 + FLOOD_DELIVERIES + (time.monotonic() - began) / MIN_DELAY
        issue.comment("maintainer", "/beat help")
        until(lambda: from_bot(issue))
