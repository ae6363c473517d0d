"""Check runs, and the Actions runs and jobs behind them."""

from flask import Blueprint, Response, g, request

from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github import ci_payloads, workflows
from tests.standins.github.refusal import not_found
from tests.standins.github.routes import api

routes = Blueprint("ci", __name__)
# Outside the API, as the storage that GitHub redirects to is.
downloads = Blueprint("downloads", __name__)


@repo_route(routes, "GET", "/commits/<path:ref>/check-runs")
def list_check_runs(repo, ref):
    sha, wanted = repo.resolve(ref), request.args.get
    jobs = [
        job
        for run in repo.runs
        if run.sha == sha and wanted("check_name") in (None, run.name)
        for job in _attempts(run)
        if wanted("status") in (None, job.status)
    ]
    every = [*map(ci_payloads.check_run, jobs)]
    every += [ci_payloads.app_check(check) for check in repo.app_checks if check.sha == sha]
    return api.page(sorted(every, key=lambda check: -check["id"]), dict, under="check_runs")


@repo_route(routes, "GET", "/actions/workflows")
def list_workflows(repo):
    every = [
        ci_payloads.definition(repo, number, definition.get("name", path), path)
        for number, (path, definition) in enumerate(
            workflows.definitions(repo, repo.default_branch).items(), 1
        )
    ]
    return api.page(every, dict, under="workflows")


@repo_route(routes, "GET", "/actions/runs")
def list_runs(repo):
    runs = [run for run in reversed(repo.runs) if request.args.get("head_sha") in (None, run.sha)]
    return api.page(runs, ci_payloads.workflow_run, under="workflow_runs")


@repo_route(routes, "GET", "/actions/runs/<int:run_id>")
def get_run(repo, run_id):
    return ci_payloads.workflow_run(_find_run(repo, run_id))


@repo_route(routes, "GET", "/actions/runs/<int:run_id>/jobs")
def list_jobs(repo, run_id):
    return api.page(_attempts(_find_run(repo, run_id)), ci_payloads.job, under="jobs")


@repo_route(routes, "POST", "/actions/runs/<int:run_id>/rerun-failed-jobs")
def rerun_failed_jobs(repo, run_id):
    _find_run(repo, run_id).rerun(api.require_writer(repo))
    return {}, 201


@repo_route(routes, "GET", "/actions/jobs/<int:job_id>")
def get_job(repo, job_id):
    return ci_payloads.job(_find_job(repo, job_id))


@repo_route(routes, "GET", "/actions/jobs/<int:job_id>/logs")
def locate_log(repo, job_id):
    # Even a public repository shows its logs only to those who have signed in.
    g.hub.caller()
    job = _find_job(repo, job_id)
    if not job.conclusion:
        raise not_found()
    return Response(status=302, headers={"Location": f"{repo.html_url}/job-logs/{job.log_key}"})


@downloads.get("/<owner>/<name>/job-logs/<key>")
def download_log(owner, name, key):
    job = api.found(
        job for run in g.hub.repo(owner, name).runs for job in run.shown_jobs(True) if job.log_key == key
    )
    return Response(job.log, mimetype="text/plain")


def _attempts(run):
    return run.shown_jobs(every_attempt=request.args.get("filter") == "all")


def _find_run(repo, run_id):
    return api.found(run for run in repo.runs if run.id == run_id)


def _find_job(repo, job_id):
    return api.found(job for run in repo.runs for job in run.shown_jobs(True) if job.id == job_id)
