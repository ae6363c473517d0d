"""action.yml, and its sandbox script among mock programs. Nothing here touches the machine's settings."""

import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.programs import need

ROOT = Path(__file__).parents[3]
STEPS = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
BWRAP = '[ -e "$PATH/allowed" ]'


def set_up(folder, **mocks):
    """PATH holds the mocks alone. Returns the result, and what was run as root."""
    mocks = {
        "id": "echo 1001",
        "sudo": 'shift; echo "$*" >>"$PATH/as-root"; "$@"',
        "sysctl": ': >"$PATH/allowed"',
        "apt-get": f'[ "$1" = update ] || {need("cp")} "$PATH/packaged" "$PATH/bwrap"',
        "packaged": BWRAP,
        **mocks,
    }
    for name, script in mocks.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (folder / "as-root").touch()
    command = [need("bash"), ROOT / "bot/github_actions/sandbox.sh"]
    done = subprocess.run(command, env={"PATH": str(folder)}, capture_output=True, text=True)
    return done, (folder / "as-root").read_text().splitlines()


def test_a_bare_runner_gets_bubblewrap_and_the_sysctl(tmp_path):
    done, as_root = set_up(tmp_path)

    assert done.returncode == 0
    assert as_root[1:] == [
        "apt-get install -qq -y --no-install-recommends bubblewrap",
        "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
    ]


def test_a_runner_where_it_works_is_left_alone(tmp_path):
    done, as_root = set_up(tmp_path, bwrap="true")

    assert (done.returncode, as_root) == (0, [])


@pytest.mark.parametrize("broken", ["apt-get", "sysctl"])
def test_a_runner_where_it_cannot_work_fails_with_the_fix(tmp_path, broken):
    done, _ = set_up(tmp_path, **{broken: "false"})

    assert done.returncode == 1
    assert "set the input sandbox to none" in done.stdout


def test_no_expression_is_pasted_into_a_script():
    assert [step["name"] for step in STEPS if "${{" in step["run"]] == []


@pytest.mark.parametrize("name", ["SANDBOX", "COMMAND"])
def test_a_misspelt_input_names_its_values(name):
    env = {"SANDBOX": "none", "COMMAND": "check", name: "off"}

    done = subprocess.run([need("bash"), "-c", STEPS[0]["run"]], env=env, capture_output=True, text=True)

    assert done.returncode == 2
    assert f"Set the input {name.lower()} to" in done.stdout
