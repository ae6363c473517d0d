"""Which config a change is gated with."""

import pytest

from gitbeat.core.config import CONFIG_PATH
from tests.support.job import CALC, FIXED, TESTED, UNITTEST
from tests.support.shop import gate

OTHER = "commands:\n  test: echo other\n"


def suite_line(report):
    return next(each["summary"] for each in report["checks"] if each["check"] == "test")


def test_a_branch_does_not_choose_its_own_checks(repo):
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({CONFIG_PATH: OTHER})

    report = gate(repo)
    assert "echo default" in suite_line(report)
    assert f"`--config {CONFIG_PATH}`" in report["notes"][1]
    assert "echo other" in suite_line(gate(repo, "--config", CONFIG_PATH))

    repo.commit({"README.md": "More"})
    assert "echo default" in suite_line(gate(repo, "--base", "HEAD~"))


def test_nor_does_work_on_the_default_branch(repo):
    repo.commit({CONFIG_PATH: OTHER})

    assert "echo default" in suite_line(gate(repo, "--base", "HEAD~"))


def test_an_old_commit_is_gated_with_todays_config(repo):
    repo.commit({"README.md": "Old"})
    repo.commit({CONFIG_PATH: OTHER})

    assert "echo other" in suite_line(gate(repo, "HEAD~2..HEAD~"))


@pytest.mark.parametrize("disguise", ["link", "linked folder", "line ends"])
def test_a_committed_config_does_not_pass_for_an_uncommitted_one(repo, disguise):
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write({"other/config.yaml": OTHER, CONFIG_PATH: None})
    if disguise == "link":
        (repo.path / CONFIG_PATH).symlink_to("../other/config.yaml")
    elif disguise == "linked folder":
        (repo.path / ".gitbeat").rmdir()
        (repo.path / ".gitbeat").symlink_to("other")
    else:
        repo.write({".gitattributes": "*.yaml eol=crlf\n", CONFIG_PATH: OTHER.replace("\n", "\r\n")})
    repo.commit({})

    assert "echo default" in suite_line(gate(repo))


def test_an_uncommitted_config_is_the_persons_own(repo):
    repo.write({CONFIG_PATH: OTHER})

    report = gate(repo)

    assert "echo other" in suite_line(report)
    assert "uncommitted" in report["notes"][0]


def test_flags_overrule_the_config_and_its_report(job):
    job.configure(CALC, commands={"test": "false", "setup": "false", "test_report": "report.xml"})
    job.clone.write(FIXED | TESTED)

    report = gate(job.clone, "--test", UNITTEST["test"], "--setup", "true", "--timeout", "60")

    assert report["proof"] == "proved"
    assert "`commands.test_report` was not used" in report["notes"][-1]


def test_a_broken_config_on_the_default_branch_is_located(repo):
    repo.commit({CONFIG_PATH: "comands: {}\n"})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({CONFIG_PATH: OTHER})

    error = gate(repo, code=1)["error"]

    assert "on main" in error
    assert f"{CONFIG_PATH}:1:" in error
    assert "--config FILE" in error
    assert gate(repo, "--config", CONFIG_PATH)["passed"]
