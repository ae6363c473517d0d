"""`make image` runs this by name. It needs root and minutes, so no other target collects it."""

import base64
import json
import os
import shutil
import signal
import ssl
import subprocess
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests.support.github import until

ROOT = Path(__file__).parents[3]
IMAGE, STAND_IN = "localhost/gitbeat", "localhost/gitbeat-stand-in-base"
# Needs no container runtime. It shares the machine's network, so the server is kept to loopback.
CHROOT = ("--isolation", "chroot")


def buildah(*arguments):
    return subprocess.run(
        ["buildah", *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout.strip()


@pytest.fixture(scope="module")
def config():
    """Builds the image, and gives its configuration."""
    if not shutil.which("buildah"):
        pytest.fail("`make image` needs buildah, and debootstrap unless BASE names an image", pytrace=False)
    base = os.environ.get("BASE") or STAND_IN
    if base == STAND_IN and STAND_IN not in buildah("images", "--format", "{{.Name}}").split():
        subprocess.run([ROOT / "docker/stand-in-base.sh", STAND_IN], check=True)
    options = ["--pull-never"] if base == STAND_IN else []
    if bundle := ssl.get_default_verify_paths().cafile:
        # pip trusts what this machine trusts, for the build alone.
        options += [
            "--volume",
            f"{Path(bundle).resolve()}:/etc/pip-ca.crt:ro",
            "--build-arg",
            "PIP_CERT=/etc/pip-ca.crt",
        ]
    # The OCI format has no health check.
    options += ["--format", "docker", "--build-arg", f"BASE={base}", "--tag", IMAGE]
    subprocess.run(["buildah", "build", *CHROOT, *options, ROOT], check=True)
    return json.loads(buildah("inspect", "--type", "image", IMAGE))["Docker"]["config"]


@pytest.fixture
def container(config):
    name = buildah("from", "--pull-never", IMAGE)
    yield name
    buildah("rm", name)


def test_it_has_the_programs_and_is_not_root(config, container):
    def inside(script):
        return buildah("run", *CHROOT, container, "--", "sh", "-ec", script)

    assert inside("id -u") == "10001"
    assert inside("git --version; bwrap --version; make --version; command -v ssh-keygen").endswith(
        "ssh-keygen"
    )
    assert [inside('touch "$GITBEAT_HOME/file"; echo "$GITBEAT_HOME"')] == list(config["Volumes"])
    assert inside("test -w /opt/gitbeat/bin/gitbeat || echo read-only") == "read-only"


def test_it_serves_until_told_to_stop(config, container, github, tmp_path):
    names = (
        "GITHUB_API_URL",
        "GITHUB_SERVER_URL",
        "GITHUB_TOKEN",
        "GITBEAT_WEBHOOK_SECRET",
        "GITBEAT_SANDBOX",
    )
    env = {name: os.environ[name] for name in names} | {"GITBEAT_DASHBOARD_TOKEN": "a dashboard token"}
    command = [{"0.0.0.0": "127.0.0.1", "8000": "0"}.get(word, word) for word in config["Cmd"]]
    assert command == ["serve", "--host", "127.0.0.1", "--port", "0"]
    # With no process namespace, the shell's id is the init's once it has run `exec`.
    command = ["sh", "-c", 'echo $$; exec "$@"', "sh", *config["Entrypoint"], *command]
    options = [f"--env={name}={value}" for name, value in {**env, "TINI_SUBREAPER": "1"}.items()]
    output = tmp_path / "output"
    with output.open("w") as file:
        run = subprocess.Popen(
            ["buildah", "run", *CHROOT, *options, container, "--", *command],
            stdin=subprocess.DEVNULL,
            stdout=file,
        )
    try:
        until(lambda: "Listening on" in output.read_text() or run.poll() is not None)
        assert run.poll() is None, "the server did not start"
        url = output.read_text().split()[-1]
        with urlopen(f"{url}/healthz") as answer:
            assert json.load(answer) == {"status": "ok"}
        login = base64.b64encode(b":a dashboard token").decode()
        with urlopen(Request(url, headers={"Authorization": f"Basic {login}"})) as answer:
            assert b"No repository is known yet" in answer.read()
        health = [
            "run",
            *CHROOT,
            container,
            "--",
            *config["Healthcheck"]["Test"][1:-1],
            url.rpartition(":")[2],
        ]
        buildah(*health)
    finally:
        if run.poll() is None:
            os.kill(int(output.read_text().split()[0]), signal.SIGTERM)
        code = run.wait(60)
    assert code == 0
    with pytest.raises(subprocess.CalledProcessError):
        buildah(*health)
