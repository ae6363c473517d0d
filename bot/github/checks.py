"""A commit's check runs and statuses, and Actions' reruns and logs."""

import logging
import re
from collections.abc import Callable
from functools import partial

import requests
from github.Repository import Repository

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.threads import listed
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import CiCheck, CiState, Refused
from gitbeat.core.text import one_line

OWN = "gitbeat"  # the name of our workflow's job, and the start of our statuses
MAX_LOG_BYTES = 2_000_000

_Source = tuple[str, Callable[[str], list[CiCheck]], str]  # its name, its reader and its permission

logger = logging.getLogger(__name__)


class Checks:
    def __init__(self, api: Api, repo: Repository) -> None:
        self._api = api
        self._repo = repo

    def checks(self, commit: str) -> list[CiCheck]:
        found = self._first_allowed(
            commit,
            ("check runs", self._runs, "Checks: read"),
            # A fine-grained token cannot be given Checks.
            ("Actions runs", self._jobs, "Actions: read"),
        )
        found += self._first_allowed(commit, ("commit statuses", self._statuses, "Commit statuses: read"))
        return [check for check in found if check.name.partition("/")[0] != OWN]

    def log_of(self, check: CiCheck) -> str:
        if not check.run:
            return check.summary
        try:
            return self._api.call("give a job's log", lambda: self._download(check), needs="Actions: read")
        except GitbeatError as error:
            return f"{check.summary}\n{error}"

    def rerun(self, run: int) -> None:
        url = f"{self._repo.url}/actions/runs/{run}/rerun-failed-jobs"
        post = self._api.github.requester.requestJsonAndCheck
        self._api.call("rerun CI", lambda: post("POST", url), needs="Actions: write", repeatable=False)

    def run_has_finished(self, run: int) -> bool:
        try:
            status = self._api.call(
                f"read the Actions run {run}",
                lambda: self._repo.get_workflow_run(run).status,
                needs="Actions: read",
            )
        except GitbeatError as error:
            logger.warning("%s Its claim stands until it expires.", error)
            return False
        return status == "completed"

    def has_status(self, commit: str, context: str) -> bool:
        statuses = self._api.call(
            "read commit statuses", lambda: self._statuses(commit), needs="Commit statuses: read"
        )
        return any(status.name == context for status in statuses)

    def set_status(self, commit: str, context: str, *, passed: bool, description: str) -> None:
        # GitHub refuses characters beyond the basic plane here.
        text = one_line(re.sub("[^\0-\uffff]", "?", description), 140)
        status = {"state": "success" if passed else "failure", "context": context, "description": text}
        post, url = self._api.github.requester.requestJsonAndCheck, f"{self._repo.url}/statuses/{commit}"
        self._api.call(
            "set a commit status",
            lambda: post("POST", url, input=status),
            needs="Commit statuses: write",
            repeatable=False,
        )

    def _runs(self, commit: str) -> list[CiCheck]:
        checks = []
        for run in self._repo.get_commit(commit).get_check_runs():
            data = listed(run)
            actions = re.search(r"/actions/runs/(\d+)", data.get("details_url") or "")
            is_job = actions and (data.get("app") or {}).get("slug") == "github-actions"
            summary = "\n".join(
                filter(None, ((data.get("output") or {}).get(part) for part in ("title", "summary", "text")))
            )
            checks.append(
                CiCheck(
                    str(run.id),
                    run.name,
                    _state(data["conclusion"]),
                    summary,
                    int(actions[1]) if actions and is_job else None,
                )
            )
        return checks

    def _jobs(self, commit: str) -> list[CiCheck]:
        checks = []
        for run in self._repo.get_workflow_runs(head_sha=commit):
            data = listed(run)
            jobs = [CiCheck(str(job.id), job.name, _state(job.conclusion), run=run.id) for job in run.jobs()]
            checks += jobs
            # A run can have jobs still to come, or end before it has any.
            if not (jobs and data["conclusion"]):
                checks.append(CiCheck(f"run-{run.id}", data.get("name") or "CI", _state(data["conclusion"])))
        return checks

    def _statuses(self, commit: str) -> list[CiCheck]:
        latest: dict[str, CiCheck] = {}
        for status in self._repo.get_commit(commit).get_statuses():  # newest first
            latest.setdefault(
                status.context,
                CiCheck(
                    f"status-{status.id}", status.context, _state(status.state), status.description or ""
                ),
            )
        return list(latest.values())

    def _download(self, check: CiCheck) -> str:
        url = self._repo.get_workflow_job(int(check.id)).logs_url()
        # The address is signed, and is on another host that must not get our token.
        with requests.get(url, stream=True, timeout=30) as response:
            response.raise_for_status()
            tail = b""
            for chunk in response.iter_content(MAX_LOG_BYTES):
                tail = (tail + chunk)[-MAX_LOG_BYTES:]
        return re.sub(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?", "", tail.decode(errors="replace"))

    def _first_allowed(self, commit: str, *sources: _Source) -> list[CiCheck]:
        """With every source refused, a void check, since what cannot be read may be red."""
        for name, read, needs in sources:
            try:
                return self._api.call(f"read {name}", partial(read, commit), needs=needs)
            except Refused as refusal:
                reason = str(refusal)
        logger.warning("%s Until then, CI never counts as passed.", reason)
        return [CiCheck("unread", name, "void", reason)]


def _state(conclusion: str | None) -> CiState:
    if conclusion in (None, "pending"):
        return "pending"
    if conclusion in ("failure", "error", "timed_out"):
        return "failed"
    return "passed" if conclusion in ("success", "neutral", "skipped") else "void"
