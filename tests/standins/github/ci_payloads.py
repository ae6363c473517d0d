"""One Actions run's JSON, as the Checks API and the Actions API each show it."""

from gitbeat.bot.demo.github.state import stamp
from tests.standins.github import payloads
from tests.standins.github.commit_payloads import simple_commit

ACTIONS_APP_ID = 15368


def check_run(subject):
    run, shared = subject.run, _job_fields(subject)
    url = f"{run.repo.url}/check-runs/{subject.id}"
    suite = _suite_fields(run)
    output = {"annotations_count": 0, "annotations_url": f"{url}/annotations"}
    return {
        **shared,
        "url": url,
        "details_url": shared["html_url"],
        "external_id": str(subject.id),
        "output": dict.fromkeys(("title", "summary", "text")) | output,
        "check_suite": suite,
        "app": suite["app"],
        "pull_requests": suite["pull_requests"],
    }


def check_suite(run):
    suite = _suite_fields(run)
    return {
        **suite,
        "latest_check_runs_count": 1,
        "check_runs_url": f"{suite['url']}/check-runs",
        "head_commit": simple_commit(run.repo, run.sha),
    }


def job(subject):
    run = subject.run
    return {
        **_job_fields(subject),
        **dict.fromkeys(("runner_id", "runner_name", "runner_group_id", "runner_group_name")),
        "url": f"{run.repo.url}/actions/jobs/{subject.id}",
        "check_run_url": f"{run.repo.url}/check-runs/{subject.id}",
        "run_id": run.id,
        "run_url": run.url,
        "run_attempt": subject.attempt,
        "workflow_name": run.name,
        "head_branch": run.branch,
        "created_at": stamp(subject.started_at),
        "labels": ["ubuntu-latest"],
        "steps": [],
    }


def workflow_run(run):
    repo, commit, defined = run.repo, simple_commit(run.repo, run.sha), workflow(run)
    return {
        **payloads.ids("WFR", run.id),
        **payloads.links(run.url, "artifacts cancel jobs logs rerun"),
        **_run_fields(run),
        "name": run.name,
        "path": defined["path"],
        "workflow_id": run.workflow_id,
        "workflow_url": defined["url"],
        "html_url": run.html_url,
        "event": run.event,
        "display_title": commit["message"].partition("\n")[0],
        "head_commit": commit,
        "run_number": run.number,
        "run_attempt": run.attempts,
        "run_started_at": stamp(run.job.started_at),
        "previous_attempt_url": f"{run.url}/attempts/{run.attempts - 1}" if run.attempts > 1 else None,
        "actor": repo.hub.user(run.jobs[0].actor),
        "triggering_actor": repo.hub.user(run.job.actor),
        "check_suite_id": run.suite_id,
        "check_suite_node_id": f"CS_{run.suite_id}",
        "check_suite_url": f"{repo.url}/check-suites/{run.suite_id}",
        "repository": _minimal(repo),
        "head_repository": _minimal(run.head_repo),
    }


def workflow(run):
    return definition(run.repo, run.workflow_id, run.name, run.path)


def definition(repo, number, name, path):
    return {
        **payloads.ids("W", number),
        **dict.fromkeys(("created_at", "updated_at"), stamp(repo.created_at)),
        "name": name,
        "path": path,
        "state": "disabled_manually" if path in repo.disabled_workflows else "active",
        "url": f"{repo.url}/actions/workflows/{number}",
        "html_url": f"{repo.html_url}/actions/workflows/{number}",
        "badge_url": f"{repo.html_url}/actions/workflows/{number}/badge.svg",
    }


def app_check(check):
    repo, url = check.repo, f"{check.repo.url}/check-runs/{check.id}"
    output = {"annotations_count": 0, "annotations_url": f"{url}/annotations"}
    return {
        **payloads.ids("CR", check.id),
        **dict.fromkeys(("external_id", "details_url", "started_at", "completed_at")),
        "check_suite": {"id": check.id},
        "name": check.name,
        "head_sha": check.sha,
        "url": url,
        "html_url": f"{repo.html_url}/runs/{check.id}",
        "status": "completed" if check.conclusion else "in_progress",
        "conclusion": check.conclusion,
        "output": {"title": check.title, "summary": None, "text": None} | output,
        "app": _app(repo) | payloads.ids("A", 1) | {"slug": "another-app", "name": "Another App"},
        "pull_requests": [],
    }


def _job_fields(subject):
    return {
        **payloads.ids("CR", subject.id),
        "name": subject.name,
        "head_sha": subject.run.sha,
        "html_url": f"{subject.run.html_url}/job/{subject.id}",
        "status": subject.status,
        "conclusion": subject.conclusion,
        "started_at": stamp(subject.started_at),
        "completed_at": stamp(subject.completed_at),
    }


def _run_fields(run):
    return {
        "head_branch": run.branch,
        "head_sha": run.sha,
        "status": run.status,
        "conclusion": run.conclusion,
        "created_at": stamp(run.jobs[0].started_at),
        "updated_at": stamp(run.job.completed_at or run.job.started_at),
        "pull_requests": _pulls(run),
    }


def _suite_fields(run):
    return {
        **payloads.ids("CS", run.suite_id),
        **_run_fields(run),
        # The Checks API does not look into forks.
        "head_branch": run.branch if run.head_repo is run.repo else None,
        "url": f"{run.repo.url}/check-suites/{run.suite_id}",
        "before": None,
        "after": run.sha,
        "app": _app(run.repo),
    }


def _pulls(run):
    """The open pull requests from the run's branch, with their heads as they are now. A fork's has none."""
    repo = run.repo
    home = {"id": repo.id, "url": repo.url, "name": repo.name}
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "url": pull.pull_url,
            **{
                side: {"ref": ref, "sha": sha, "repo": home}
                for side, ref, sha in zip(("base", "head"), (pull.base, pull.head), pull.tips(), strict=True)
            },
        }
        for pull in repo.pulls
        if pull.state == "open" and pull.head == run.branch and pull.head_repo is run.head_repo is repo
    ]


def _app(repo):
    return {
        **payloads.ids("A", ACTIONS_APP_ID),
        **dict.fromkeys(("external_url", "html_url"), f"{repo.hub.url}/apps/github-actions"),
        **dict.fromkeys(("created_at", "updated_at"), stamp(repo.created_at)),
        "slug": "github-actions",
        "name": "GitHub Actions",
        "description": "",
        "owner": repo.hub.user("github"),
        "permissions": {},
        "events": [],
    }


def _minimal(repo):
    return {key: value for key, value in repo.payload().items() if key != "license"}
