"""Actions runs. Each has a job of its own name, made anew for every attempt. A job is also a check run."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime

from gitbeat.bot.demo.github.state import now
from tests.standins.github import ci_payloads
from tests.standins.github.refusal import Refusal
from tests.standins.github.workflows import ACTIONS_BOT

PASSED = ("success", "neutral", "skipped")
CONCLUSIONS = (*PASSED, "failure", "cancelled", "timed_out", "action_required", "stale", "startup_failure")


def job_log(script, output):
    """A job's log as the runner writes it, where one step failed between two loud ones."""
    shown = "".join(f"\x1b[36;1m{line}\x1b[0m\n" for line in script.splitlines())
    checkout = (
        "##[group]Run actions/checkout@v6\nwith:\n  token: ***\n##[endgroup]\n"
        + "error: a warning of git\n" * 200
    )
    failed = f"##[group]Run {script.splitlines()[0]}\n{shown}shell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}\n"
    return f"{checkout}{failed}##[error]Process completed with exit code 1.\nPost job cleanup.\nfatal: no submodule\n"


@dataclass
class Job:
    run: "Run"
    name: str
    id: int
    attempt: int
    actor: str
    status: str
    conclusion: str | None = None
    started_at: datetime = field(default_factory=now)
    completed_at: datetime | None = None
    log: str = ""
    # Knowing a log's address is all the authority that reading it takes.
    log_key: str = field(default_factory=lambda: secrets.token_hex(16))


class Run:
    def __init__(self, repo, sha, name, held=None, path=None, event=None):
        """A run that is `held`, as "queued" or "action_required", has no job yet."""
        self.repo, self.sha, self.name, self.held = repo, sha, name, held
        self.path = path or f".github/workflows/{name}.yml"
        self.other_jobs = []
        self.continues_on_error = False
        self.id, self.suite_id = repo.hub.next_id(), repo.hub.next_id()
        namesakes = [run for run in repo.runs if run.name == name]
        self.workflow_id = namesakes[0].workflow_id if namesakes else repo.hub.next_id()
        self.number = len(namesakes) + 1
        self.url = f"{repo.url}/actions/runs/{self.id}"
        self.html_url = f"{repo.html_url}/actions/runs/{self.id}"
        self.head_repo, self.branch = self._origin()
        self.event = event or ("push" if self.head_repo is repo else "pull_request")
        self.jobs = [Job(self, name, repo.hub.next_id(), 1, repo.pushers.get(sha, repo.owner), "in_progress")]

    @property
    def job(self):
        return self.jobs[-1]

    @property
    def attempts(self):
        return len(self.jobs)

    @property
    def status(self):
        return {None: self.job.status, "action_required": "completed"}.get(self.held, self.held)

    @property
    def conclusion(self):
        if self.held:
            return self.held if self.held == "action_required" else None
        tolerated = self.continues_on_error and self.job.conclusion == "failure"
        return "success" if tolerated else self.job.conclusion

    def shown_jobs(self, every_attempt=False):
        if self.held or self.conclusion == "startup_failure":
            return []
        return [*self.other_jobs, *(self.jobs if every_attempt else [self.job])]

    def start(self):
        """A person approves it, or a runner takes it."""
        with self.repo.hub.lock:
            self.held = None
            self.announce("in_progress")

    def wait_for_reviewers(self):
        """Its job names an environment that has required reviewers."""
        self.job.status = "waiting"

    def other_job_ends(self, name, conclusion):
        """While the run goes on."""
        job = Job(self, name, self.repo.hub.next_id(), 1, self.job.actor, "completed", conclusion)
        job.completed_at = now()
        self.other_jobs.append(job)

    def announce(self, action):
        fields = {"workflow_run": ci_payloads.workflow_run(self), "workflow": ci_payloads.workflow(self)}
        self.repo.announce("workflow_run", self.job.actor, action=action, **fields)

    def finish(self, conclusion, log="", continue_on_error=False):
        if self.held == "action_required":
            raise ValueError("Nobody has approved this run.")
        self.held, self.continues_on_error = None, continue_on_error
        if conclusion not in CONCLUSIONS:
            raise ValueError(f"A run concludes with one of: {', '.join(CONCLUSIONS)}.")
        with self.repo.hub.lock:
            job = self.job
            if job.conclusion:
                raise ValueError(f"Attempt {job.attempt} has finished, and nobody has asked for another.")
            job.status, job.conclusion, job.completed_at = "completed", conclusion, now()
            job.log = "".join(
                f"{job.completed_at:%Y-%m-%dT%H:%M:%S}.{number:07}Z {line}\n"
                for number, line in enumerate(log.splitlines())
            )
            events = {
                "check_run": {"check_run": ci_payloads.check_run(job)},
                "check_suite": {"check_suite": ci_payloads.check_suite(self)},
            }
            for event, fields in events.items():
                self.repo.announce(event, job.actor, action="completed", **fields)
            # What a job's own token causes starts no workflow.
            if not (job.attempt > 1 and job.actor == ACTIONS_BOT):
                self.announce("completed")

    def rerun(self, actor):
        with self.repo.hub.lock:
            if not self.job.conclusion:
                raise Refusal(403, "This workflow is already running")
            if self.conclusion in PASSED:
                raise Refusal(403, "This workflow run cannot be retried")
            self.jobs.append(
                Job(self, self.name, self.repo.hub.next_id(), self.attempts + 1, actor, "queued")
            )

    def _origin(self):
        """The branch that the commit heads, else a fork's, else any that holds it."""
        holders = self.repo.branches(containing=self.sha)
        origins = [
            *((self.repo, name) for name, tip in holders.items() if tip == self.sha),
            *((pull.head_repo, pull.head) for pull in self.repo.pulls if pull.tips()[1] == self.sha),
            *((self.repo, name) for name in holders),
        ]
        return origins[0] if origins else (self.repo, None)


@dataclass
class AppCheck:
    """Another App's check run, which has no workflow behind it."""

    repo: object
    id: int
    sha: str
    name: str
    conclusion: str | None
    title: str | None
