"""What the operator passes to setup or to an agent stays out of what gitbeat says and stores."""

import pytest

from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.passed import hide_variables
from tests.support.github import from_bot
from tests.support.project import PLANNER, plans

CANARY = "c4nary7Qx2Lm9"


def redactor(**variables):
    redact = Redactor()
    hide_variables(redact, variables)
    return redact


@pytest.mark.parametrize(
    "value",
    [
        f"https://index.example.invalid/{CANARY}/simple/",
        f"https://{CANARY}@index.example.invalid",
        f"https://me:{CANARY}@index.example.invalid",
        f"https://index.example.invalid/simple?sig={CANARY}&a=1",
        f"https://index.example.invalid/#{CANARY}",
        f"https://index.example.invalid/%63{CANARY[1:]}/simple",
        f"https://{CANARY}.example.invalid",
        f"--header=Bearer:{CANARY}",
        f"/{CANARY}",
        CANARY,
    ],
)
def test_any_part_of_a_value_is_masked_wherever_it_is_printed(value):
    redact = redactor(INDEX=value)

    assert CANARY not in redact(f"{value}pkg/ answered 403 for {CANARY}")


def test_a_token_that_looks_like_a_word_is_masked_with_its_path():
    redact = redactor(INDEX="https://index.example.invalid/opensesame/simple/")

    assert "opensesame" not in redact("Max retries exceeded with url: /opensesame/simple/pkg/")


@pytest.mark.parametrize(
    "value",
    ["production", "us-east-1", "--max-old-space-size=4096", "/usr/bin:/usr", "http://proxy.invalid:3128"],
)
def test_what_is_plainly_no_secret_is_left(value):
    assert redactor(SETTING=value)(f"It is {value}.") == f"It is {value}."


def test_a_lock_file_may_name_the_index_but_not_its_password():
    assert redactor(INDEX=f"https://me:{CANARY}@index.example.invalid/simple").known == [CANARY]


def test_a_failed_setup_leaks_no_token_to_the_thread_or_the_log(github, models, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"https://index.example.invalid/{CANARY}/simple")
    monkeypatch.setenv("GITBEAT_SETUP_ENV", "PIP_INDEX_URL")
    config = "commands:\n  setup: echo \"ERROR in /${PIP_INDEX_URL#*//*/}/pkg/\"; false\n  test: 'true'\n"
    github.repo.commit("maintainer", "main", {".gitbeat/config.yaml": config}, "Set up")
    models.script(PLANNER, plans())
    issue = github.issue("/beat run")

    github.wake(issue)

    said = "\n".join([*from_bot(issue), *map(str, github.events(f"issue-{issue.number}"))])
    assert "ERROR in [redacted]/pkg/" in said
    assert CANARY not in said
