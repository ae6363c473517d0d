"""A commit's check runs, statuses and workflow runs, and Actions' reruns and logs."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, TypeVar
from urllib.parse import quote

from github.Repository import Repository
from github.WorkflowRun import WorkflowRun

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.threads import listed
from gitbeat.bot.github.transport import download_tail
from gitbeat.bot.github.workflows import Workflow, started_by_a_pull
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import CheckState, CiCheck, Refused, StatusState
from gitbeat.core.text import one_line

OWN = "gitbeat"  # the name of our workflow and its job, and the start of our statuses
MAX_LOG_BYTES = 2_000_000

# By a check's conclusion or, until it has one, its status.
_STATES: dict[str, tuple[CheckState, str]] = {
    "success": ("passed", ""),
    **dict.fromkeys(("skipped", "neutral"), ("skipped", "")),
    **dict.fromkeys(("failure", "error", "timed_out"), ("failed", "")),
    **dict.fromkeys(("in_progress", "pending", "queued", "requested"), ("running", "")),
    "waiting": ("waiting", "A required reviewer of its environment can release it."),
    "action_required": ("failed", "It asks a person to act."),
    "startup_failure": ("failed", "GitHub could not start the workflow."),
    "cancelled": ("unknown", "It was cancelled."),
}
_UNAPPROVED = "Anyone with write access can release it, in the pull request's merge box."

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Checks:
    def __init__(self, api: Api, repo: Repository) -> None:
        self._api = api
        self._repo = repo

    def checks(
        self, commit: str, workflows: Mapping[str, bytes] = {}, base: str = "", branch: str = ""
    ) -> list[CiCheck]:
        expected = [
            each for each in started_by_a_pull(workflows, base, branch) if not _is_own(each.name, each.path)
        ]
        # Check runs do not show a workflow run that is queued or waits for approval.
        runs = self._read(
            "Actions runs", "Actions", lambda: list(self._repo.get_workflow_runs(head_sha=commit))
        )
        found = self._read("check runs", "Checks", lambda: self._check_runs(commit))
        if found is None and runs is not None:
            # A fine-grained token cannot be given Checks.
            found = self._read("Actions jobs", "Actions", lambda: _jobs(runs))
        statuses = self._read("commit statuses", "Commit statuses", lambda: self._statuses(commit))
        found = _unread("check runs", "Checks") if found is None else _with_their_runs(found, runs or [])
        found += _unread("commit statuses", "Commit statuses") if statuses is None else statuses
        if runs is None and expected:
            found += _unread("workflow runs", "Actions")
        found = [check for check in found if not _is_own(check.name)]
        started = {_path(listed(run)) for run in runs or []}
        missing = [each for each in expected if each.path not in started and (each.certain or not found)]
        return found + (self._not_started(missing) if missing and runs is not None else [])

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

    def status(self, commit: str, context: str) -> CiCheck | None:
        statuses = self._api.call(
            "read commit statuses", lambda: self._statuses(commit), needs="Commit statuses: read"
        )
        return next((status for status in statuses if status.name == context), None)

    def set_status(self, commit: str, context: str, *, state: StatusState, description: str) -> None:
        # GitHub refuses characters beyond the basic plane here.
        text = one_line(re.sub("[^\0-\uffff]", "?", description), 140)
        status = {"state": state, "context": context, "description": text}
        post, url = self._api.github.requester.requestJsonAndCheck, f"{self._repo.url}/statuses/{commit}"
        self._api.call(
            "set a commit status",
            lambda: post("POST", url, input=status),
            needs="Commit statuses: write",
            repeatable=False,
        )

    def _check_runs(self, commit: str) -> list[CiCheck]:
        checks = []
        for data in map(listed, self._repo.get_commit(commit).get_check_runs()):
            actions = re.search(r"/actions/runs/(\d+)", data.get("details_url") or "")
            is_job = (data.get("app") or {}).get("slug") == "github-actions"
            summary = "\n".join(
                filter(None, ((data.get("output") or {}).get(part) for part in ("title", "summary", "text")))
            )
            checks.append(_check(data, summary=summary, run=int(actions[1]) if actions and is_job else None))
        return checks

    def _statuses(self, commit: str) -> list[CiCheck]:
        latest: dict[str, CiCheck] = {}
        for status in self._repo.get_commit(commit).get_statuses():  # newest first
            data = {"id": f"status-{status.id}", "name": status.context, "status": status.state}
            data["html_url"] = listed(status).get("target_url") or ""
            latest.setdefault(status.context, _check(data, summary=status.description or ""))
        return list(latest.values())

    def _not_started(self, missing: list[Workflow]) -> list[CiCheck]:
        """Return a check for each workflow that has yet to start, unless it is switched off."""
        known = self._read("workflows", "Actions", lambda: list(map(listed, self._repo.get_workflows())))
        off = {each["path"] for each in known or [] if each["state"] != "active"}
        return [
            CiCheck(each.path, each.name, "not_started", note=_why_not_started(each))
            for each in missing
            if each.path not in off
        ]

    def _download(self, check: CiCheck) -> str:
        url = self._repo.get_workflow_job(int(check.id)).logs_url()
        tail = download_tail(url, MAX_LOG_BYTES)
        return re.sub(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?", "", tail.decode(errors="replace"))

    def _read(self, what: str, permission: str, read: Callable[[], T]) -> T | None:
        try:
            return self._api.call(f"read {what}", read, needs=f"{permission}: read")
        except Refused as refusal:
            logger.info("%s", refusal)
            return None


def _why_not_started(workflow: Workflow) -> str:
    if workflow.only_on_push:
        return "Only a push starts it, which one with a job's own token does not. The secret GITBEAT_TOKEN mends that."
    return "" if workflow.certain else "Its filters may leave this change out."


def _unread(what: str, permission: str) -> list[CiCheck]:
    """Return a check that stands for those which cannot be read, since they may be red."""
    return [CiCheck(what, what, "unknown", note=f"The bot needs the permission {permission}: read.")]


def _check(data: Mapping[str, Any], summary: str = "", run: int | None = None) -> CiCheck:
    state, note = _STATES.get(data.get("conclusion") or data["status"], ("unknown", ""))
    # Whoever sets a status chooses its address.
    url = quote(data.get("html_url") or "", safe=":/?#&=%+,;")
    linked = re.match(r"https?://.", url) and len(url) <= 500
    return CiCheck(str(data["id"]), data["name"], state, summary, run, note=note, url=url if linked else "")


def _jobs(runs: list[WorkflowRun]) -> list[CiCheck]:
    theirs = (run for run in runs if not _is_own(listed(run).get("name") or "", _path(listed(run))))
    return [_check(listed(job), run=run.id) for run in theirs for job in run.jobs()]


def _with_their_runs(checks: list[CiCheck], runs: list[WorkflowRun]) -> list[CiCheck]:
    """Join the checks to their workflows' runs. Of one workflow's runs for one event, the latest counts."""
    every = sorted(map(listed, runs), key=lambda run: run["id"])
    latest = {(run["workflow_id"], run["event"]): run for run in every}
    ids = {run["id"] for run in every}
    found = [check for check in checks if check.run not in ids]
    for run in latest.values():
        if not _is_own(run.get("name") or "", _path(run)):
            found += _of_a_run(run, [check for check in checks if check.run == run["id"]])
    return found


def _of_a_run(run: Mapping[str, Any], jobs: list[CiCheck]) -> Iterator[CiCheck]:
    whole = _check({**run, "id": f"run-{run['id']}", "name": run.get("name") or _path(run)}, run=run["id"])
    if "action_required" in (run["status"], run["conclusion"]):
        whole = replace(whole, state="waiting", note=_UNAPPROVED)
    elif whole.state == "failed" and not whole.note:
        whole = replace(whole, note="None of its jobs failed, so there is no log to go by.")
    # A run can have jobs still to come, or end before it has any.
    shown = whole.state in {job.state for job in jobs} or (jobs and whole.state in ("passed", "skipped"))
    for job in jobs if shown else [*jobs, whole]:
        tolerated = job.state == "failed" and whole.state == "passed"
        note = "Its workflow lets it fail, with `continue-on-error`." if tolerated else job.note
        yield replace(job, workflow=whole.name, run_goes_on=whole.state == "running", note=note)


def _path(run: Mapping[str, Any]) -> str:
    return str(run.get("path") or "").partition("@")[0]


def _is_own(name: str, path: str = "") -> bool:
    return name.partition("/")[0].strip() == OWN or PurePosixPath(path).stem in (OWN, f"{OWN}-sweep")
