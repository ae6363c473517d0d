"""What the operator passes to setup or to an agent stays out of what gitbeat says and stores."""

import itertools
import threading
from urllib.parse import quote

import pytest

from gitbeat.bot.demo.models.script import use
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.passed_variables import hide_variables
from gitbeat.core.workspace.sandbox import Sandbox
from tests.support.github import from_bot
from tests.support.project import PLANNER, plans

CANARY = "c4nary7Qx2Lm9"


def redactor(**variables):
    redact = Redactor()
    hide_variables(redact, variables)
    return redact


PLACES = [
    "https://index.example.invalid/{}/simple/",
    "https://{}@index.example.invalid",
    "https://{}:pw@index.example.invalid",
    "https://me:{}@index.example.invalid",
    "https://index.example.invalid/simple?sig={}&a=1",
    "https://index.example.invalid/simple?{}",
    "https://index.example.invalid/#{}",
    "https://{}.example.invalid",
    "https://a.invalid/simple https://b.invalid/{}",
]


def escaped(text):
    return "".join(f"%{ord(each):02X}" for each in text)


@pytest.mark.parametrize("canary", [CANARY, "canary-token-4711", "xkqzjvwptgh"])
def test_any_part_of_a_url_is_masked_however_it_is_spelled(canary):
    spellings = [canary, canary.lower(), escaped(canary), escaped(canary).lower(), quote(escaped(canary))]
    for place, passed in itertools.product(PLACES, [canary, escaped(canary)]):
        redact = redactor(INDEX=place.format(passed))
        for printed in spellings:
            assert printed not in redact(f"{place.format(printed)}pkg/ answered 403 for {printed}"), place


@pytest.mark.parametrize("value", [f"--header=Bearer:{CANARY}", f"/{CANARY}", CANARY])
def test_any_other_value_is_masked_in_its_parts(value):
    assert CANARY not in redactor(OPTION=value)(f"403 for {CANARY}")


def test_a_login_is_masked_as_a_header_sends_it():
    redact = redactor(INDEX="https://deploy:pw@index.example.invalid")

    assert redact("Basic ZGVwbG95OnB3 for //deploy:pw@index") == "Basic [redacted] for //[redacted]index"


def test_what_a_passed_file_holds_is_masked(tmp_path):
    file = tmp_path / "npmrc"
    file.write_text(f"registry=https://a.invalid/{CANARY}/\n//a.invalid/:_authToken=0ther{CANARY[::-1]}\n")

    said = redactor(NPM_CONFIG_USERCONFIG=str(file))(f"{CANARY} 0ther{CANARY[::-1]} in {file}")

    assert said == f"[redacted] [redacted] in {file}"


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


def test_a_failure_is_masked_before_anyone_can_cut_it(tmp_path):
    sandbox = Sandbox({}, setup_env={"INDEX": f"https://index.example.invalid/{CANARY}"})
    (tmp_path / "repo").mkdir()

    ran = sandbox.run(
        "echo $INDEX; false", tmp_path / "repo", timeout=60, cancel=threading.Event(), purpose="setup"
    )

    assert ran.output == "[redacted]\n"


def test_a_value_that_setup_wrote_down_reaches_no_prompt(github, models, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"https://{CANARY}.example.invalid/simple")
    monkeypatch.setenv("GITBEAT_SETUP_ENV", "PIP_INDEX_URL")
    github.configure("commands: {setup: 'echo $PIP_INDEX_URL | tr A-Z a-z > index.log'}\napproval: always\n")
    seen = []
    models.script(
        PLANNER, use("run", command="cat index.log"), lambda call: seen.append(str(vars(call))) or plans()
    )

    github.wake(github.issue("/beat run"))

    assert "[redacted]" in seen[0] and CANARY.lower() not in seen[0].lower()
