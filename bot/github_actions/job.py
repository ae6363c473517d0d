"""Carries out an event's wake, and every wake that it leads to."""

import math
import threading
import time
import traceback
from dataclasses import replace
from functools import cached_property

from gitbeat.bot.dispatch import dispatch
from gitbeat.bot.github.router import Wake
from gitbeat.bot.github_actions import console
from gitbeat.bot.github_actions.trigger import Trigger, in_run
from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import github_runner, github_token
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.claim import TERM
from gitbeat.core.heartbeat.wakes.sweep import Sweeper
from gitbeat.core.log.state import State

POLL_SECONDS = 30.0
RERUN_SECONDS = 3600  # By then a sweep has come.
# A claim that outlasts its term was renewed: its holder lives, and sees what this job recorded.
WAIT_SECONDS = TERM.total_seconds() + 60


class Job:
    def __init__(self, settings: Settings, trigger: Trigger) -> None:
        self.states: dict[str, State] = {}  # by item
        self.failures: list[str] = []
        self.busy: list[Wake] = []
        self._settings = settings
        self._trigger = trigger
        github_token(settings)  # says so if there is no way in
        self._sweeper = Sweeper(roll_call=math.inf)  # or every job would read every thread
        self._shutdown = threading.Event()
        self._nudge = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._shutdown.is_set()

    def cancel(self) -> None:
        """End the running action. Its wake then pushes what it has and releases its claim."""
        self._shutdown.set()
        self._nudge.set()

    def run(self) -> None:
        self._drain([self._trigger.wake] if self._trigger.wake else [])
        self._wait_for_claims()
        self._wait_for_reruns()

    def _wait_for_reruns(self) -> None:
        """No event tells of a rerun that the job's own token asked for, so the job stays to see it end."""
        deadline = time.monotonic() + RERUN_SECONDS
        while time.monotonic() < deadline:
            rerun = [state.thread for state in self.states.values() if state.is_ci_being_rerun]
            if not (rerun and self._has_the_jobs_token) or self._shutdown.wait(POLL_SECONDS):
                return
            self._drain([Wake(self._trigger.repo, number) for number in rerun])

    @cached_property
    def _has_the_jobs_token(self) -> bool:
        forge = github_runner(self._settings, self._trigger.repo).forge
        account = forge.account() if forge else None
        return bool(account and account.name.startswith("github-actions"))

    def _wait_for_claims(self) -> None:
        # Runner minutes are paid for, and the next sweep comes anyway.
        if not self.busy or self._trigger.sweeps:
            return
        console.log(f"Another runner is working on {', '.join(map(_name, self.busy))}. Waiting for it.")
        deadline = time.monotonic() + WAIT_SECONDS
        while self.busy and time.monotonic() < deadline and not self._shutdown.wait(POLL_SECONDS):
            waiting, self.busy = self.busy, []
            self._drain(waiting)

    def _drain(self, waiting: list[Wake]) -> None:
        while waiting and not self.cancelled:
            following = self._carry_out(waiting.pop(0))
            waiting += [wake for wake in following if wake not in waiting]

    def _carry_out(self, wake: Wake) -> list[Wake]:
        runner = in_run(github_runner(self._settings, wake.repo), self._trigger)
        runner = replace(runner, progress=console.Facts(), nudge=self._nudge, shutdown=self._shutdown)
        try:
            done = dispatch(runner, wake, self._sweeper)
        except (GitbeatError, OSError) as error:
            self.failures.append(runner.redact(f"{_name(wake)}: {error}"))
            return []
        except Exception as error:
            console.log(runner.redact(traceback.format_exc()))
            self.failures.append(
                runner.redact(f"{_name(wake)}: gitbeat itself failed: {error!r}. Re-run the job to go on.")
            )
            return []
        if result := done.result:
            if result.state.item:
                self.states[result.state.item] = result.state
            self.failures += [runner.redact(f"{_name(wake)}: {reason}") for reason in result.tell_failures]
            if result.busy:
                self.busy.append(wake)
        return done.next


def _name(wake: Wake) -> str:
    return f"#{wake.number}" if wake.number else wake.branch or wake.commit or "The sweep"
