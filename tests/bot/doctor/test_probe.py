"""`gitbeat probe` on the GitHub stand-in, with each assumption broken in turn."""

import re

import pytest
import yaml
from click.testing import CliRunner

from gitbeat.bot.cli.main import main
from gitbeat.bot.doctor import probe as probing
from tests.standins.github.ci import Run, job_log

ASSUMPTIONS = (
    "custom refs",
    "atomic push",
    "draft",
    "pull",
    "comments",
    "reviews",
    "statuses",
    "workflows",
    "rerun",
)
LATER = dict.fromkeys(ASSUMPTIONS[2:], "skipped")


@pytest.fixture(autouse=True)
def as_a_person(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", github.hub.token_for("maintainer"))
    monkeypatch.setattr(probing, "POLL_SECONDS", 0)
    monkeypatch.setattr(probing, "SETTLE_SECONDS", 0)
    github.meddle = lambda method, path: None

    def on_request(method, path, when):
        if when == "after":
            github.meddle(method, path)
        for run in github.repo.runs:
            if run.status == "queued":
                play(run)

    github.hub.on_request = on_request


def play(run):
    [job] = yaml.safe_load(run.repo.read(run.sha, run.path))["jobs"].values()
    line = job["steps"][0]["run"]
    run.finish(
        "skipped" if "if" in job else "failure" if line.endswith("1") else "success", log=job_log(line, line)
    )


def probe(*words, code, typed=None):
    result = CliRunner().invoke(main, ["probe", *words], input=typed, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def outcomes(output):
    rows = re.findall(r"(?m)^(ok     |FAILED |skipped) (.{12})", output)
    return {name.strip(): outcome.strip() for outcome, name in rows}


def refs(github):
    return github.repo.git("for-each-ref", "refs/heads", "refs/gitbeat")


def lose_custom_refs(github, _):
    github.repo.git("config", "uploadpack.hideRefs", "refs/gitbeat")
    github.repo.git("config", "receive.hideRefs", "refs/gitbeat")


def keep_half_a_push(github, _):
    def meddle(method, path):
        for branch in re.findall(r"refs/heads/gitbeat-probe-\w+", repr(github.hub.pushes))[:1]:
            github.repo.git("update-ref", branch, github.repo.head("refs/gitbeat/probe/" + branch[-8:]))
            github.meddle = lambda method, path: None

    github.meddle = meddle


def strip_markers(github, _):
    def meddle(method, path):
        for comment in github.repo.comments:
            comment.body = re.sub("<!--.*-->", "", comment.body)

    github.meddle = meddle


def keep_the_first_status(github, _):
    def meddle(method, path):
        for statuses in github.repo.commit_statuses.values():
            del statuses[1:]

    github.meddle = meddle


def pass_every_run(_, monkeypatch):
    finish = Run.finish
    monkeypatch.setattr(Run, "finish", lambda run, conclusion, log: finish(run, "success", log))


def fail_queries_once_commented(github, _):
    def meddle(method, path):
        if path.endswith("/graphql"):
            github.hub.fail("POST", "/graphql", 403)
            github.meddle = lambda method, path: None

    github.meddle = meddle


BROKEN = {
    "a ruleset forbids custom refs": (
        lambda github, _: github.repo.forbid_pushes("refs/gitbeat/"),
        {"custom refs": "FAILED"},
    ),
    "custom refs are hidden": (lose_custom_refs, {"custom refs": "FAILED"}),
    "no atomic pushes": (
        lambda github, _: github.repo.git("config", "receive.advertiseAtomic", "false"),
        {"custom refs": "FAILED", "atomic push": "FAILED"} | LATER,
    ),
    "half a push is kept": (keep_half_a_push, {"atomic push": "FAILED"}),
    "no drafts": (lambda github, _: github.hub.fail("POST", "/pulls$", 422), {"draft": "FAILED"}),
    "no pull requests": (
        lambda github, _: github.hub.fail("POST", "/pulls$", 403, times=2),
        LATER | {"draft": "FAILED", "pull": "FAILED", "statuses": "ok"},
    ),
    "no refs/pull": (
        lambda github, _: github.repo.git("config", "uploadpack.hideRefs", "refs/pull"),
        {"pull": "FAILED"},
    ),
    "markers are stripped": (strip_markers, {"comments": "FAILED"}),
    "the query is refused": (fail_queries_once_commented, {"reviews": "FAILED"}),
    "a status never changes": (keep_the_first_status, {"statuses": "FAILED"}),
    "a failed run reads as passed": (pass_every_run, {"workflows": "FAILED"}),
    "no logs": (lambda github, _: github.hub.fail("GET", "/logs$", 403), {"workflows": "FAILED"}),
    "Actions is off": (
        lambda github, _: github.repo.disabled_workflows.update(
            f".github/workflows/probe-{ending}.yml" for ending in probing.ENDINGS
        ),
        {"workflows": "FAILED"},
    ),
    "the token may not push workflows": (
        lambda github, patch: patch.setenv("GITHUB_TOKEN", github.hub.token_for("gitbeat[bot]", bot=True)),
        {"workflows": "skipped"},
    ),
}


@pytest.mark.parametrize("case", ["nothing", *BROKEN])
def test_it_names_the_assumption_that_is_broken_and_cleans_up(github, monkeypatch, case):
    arrange, expected = BROKEN.get(case, (lambda *_: None, {}))
    arrange(github, monkeypatch)
    before = refs(github)

    output = probe("acme/shop", "--wait", "0", typed="y\n", code=int("FAILED" in expected.values()))

    if case in ("a failed run reads as passed", "Actions is off", "the token may not push workflows"):
        expected = expected | {"rerun": "skipped"}  # No run has failed.
    assert outcomes(output) == dict.fromkeys((*ASSUMPTIONS, "clean-up"), "ok") | expected, output
    assert refs(github) == before
    assert all(pull.state == "closed" for pull in github.repo.pulls)


@pytest.mark.parametrize("typed", ["n\n", ""])
def test_it_writes_nothing_until_it_is_told_to(github, typed):
    assert "Go ahead?" in probe("acme/shop", typed=typed, code=1)
    assert (github.writes(), github.hub.pushes) == ([], [])


def test_it_cleans_up_when_interrupted_and_says_what_it_could_not(github, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = refs(github)
    monkeypatch.setattr(probing.Probe, "_comments", interrupt)
    github.hub.fail("PATCH", "/pulls/1$", 403)

    output = probe("acme/shop", "--yes", code=1)

    assert "Fix: Close any pull request from gitbeat-probe-" in output
    assert refs(github) == before


def test_a_wrong_name_is_said_before_anything_is_asked(github):
    assert "owner/name" in probe("shop", code=2)
    assert "Go ahead?" not in probe("acme/shpo", code=1)
