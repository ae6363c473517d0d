"""The real mini-swe-agent as the executor, started by the lines in docs/models.md. Its model is scripted."""

import os

import pytest

from gitbeat.bot.demo.models.script import use
from tests.standins.models.faults import fail
from tests.support.documented import exported
from tests.support.downloads import cached, pip_environment
from tests.support.job import CALC, FIX, UNITTEST, calc_package

pytestmark = pytest.mark.live

PINNED = ("mini-swe-agent==2.4.6", "litellm==1.114.2")
MODEL = "scripted"
# Each of these keeps litellm from fetching a file of which it has a copy.
OFFLINE = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
SUBMIT = use("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")


def installed():
    """A folder that holds `mini` alone, so that the repository's commands do not get its Python."""

    def install(folder):
        pip_environment(folder / "venv", *PINNED)
        (folder / "mini").symlink_to("venv/bin/mini")

    return cached("mini-swe-agent/" + "-".join(pin.partition("==")[2] for pin in PINNED), install)


@pytest.fixture
def mini(job, models, monkeypatch):
    documented = exported("mini-swe-agent")
    ours = {
        "OPENAI_BASE_URL": models.local_url,
        "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "1",
        **{f"LITELLM_LOCAL_{name}": "True" for name in OFFLINE},
    }
    env = {
        **documented,
        **ours,
        "GITBEAT_AGENT_ENV": " ".join([documented["GITBEAT_AGENT_ENV"], *ours]),
        "MSWEA_MODEL_NAME": f"openai/{MODEL}",
        "OPENAI_API_KEY": models.key,
        "PATH": f"{installed()}{os.pathsep}{os.environ['PATH']}",
    }
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    job.configure(CALC, commands=UNITTEST)


@pytest.mark.usefixtures("mini")
def test_its_change_is_gated_and_committed(job, clone, models):
    objective = 'add adds, "$(exit 1)" and {{ braces }} included.'
    models.script(MODEL, use("bash", command="cat calc.py"), use("bash", command=FIX), SUBMIT)

    job.run(calc_package(prompt={"objective": objective}))

    first, second, _ = models.calls_to(MODEL)
    assert objective in first.text
    assert "return a - b" in second.turns[-1].results[0]
    assert job.landed() == ["calc.py"]
    assert "return a + b" in clone.git("show", "gitbeat/job:calc.py")
    [gated] = clone.events(type="gated")
    assert gated["verdict"]["tree"] == clone.git("rev-parse", "gitbeat/job^{tree}")


@pytest.mark.usefixtures("mini")
def test_a_rejected_key_stops_for_a_person_and_spends_no_attempt(job, clone, models):
    models.script(MODEL, fail(401, "Incorrect API key provided"))

    job.run(calc_package(), code=3)

    [stop] = clone.events(type="escalated")
    assert stop["cause"] == "agent"
    assert "Incorrect API key provided" in stop["detail"]
    assert not clone.events(type="implemented")
