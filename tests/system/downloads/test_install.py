"""gitbeat as a user gets it: built from the tracked files, in a fresh environment, away from the checkout."""

import os
import re
import shutil
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.clone import Clone
from tests.support.downloads import locked_wheels, pip, succeed

pytestmark = pytest.mark.downloads

ROOT = Path(__file__).parents[3]


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A repository whose one commit holds the tracked files as they are in the working tree."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    copy = Clone(tmp_path / "source", files=None)
    for name in succeed("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if name and os.path.lexists(ROOT / name):
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.path / name, follow_symlinks=False)
    copy.commit({}, "Copy the working tree")
    return copy


def test_the_wheel_holds_one_package_with_every_module_and_data_file(source, tmp_path):
    pip("wheel", "--no-deps", "--no-build-isolation", source.path, cwd=tmp_path)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        shipped = {name for name in wheel.namelist() if not name.partition("/")[0].endswith(".dist-info")}
    tracked = {f"gitbeat/{name}" for name in source.git("ls-files", "core", "bot", "hooks").splitlines()}

    assert {name.partition("/")[0] for name in shipped} == {"gitbeat"}
    assert "gitbeat/bot/demo/sample.yaml" in shipped
    assert shipped == tracked


def test_a_fresh_install_from_a_git_url_runs_the_demo(source, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    scripts = tmp_path / "venv" / "bin"
    install = ("--python", scripts / "python", "install", "--no-compile", f"git+{source.path.as_uri()}")
    pip(*install, cwd=tmp_path, **locked_wheels())
    shutil.rmtree(source.path)
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()

    def run(*command):
        env = {**os.environ, "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
        return " ".join(succeed(*command, cwd=elsewhere, env=env).split())

    imported = run(scripts / "python", "-c", "import gitbeat.core; print(gitbeat.core.__file__)")
    assert Path(imported).is_relative_to(tmp_path / "venv")

    demo = run(scripts / "gitbeat", "demo")
    assert "replies are scripted" in demo
    assert re.search(r"[Pp]ull request #\d+", demo)
    assert "Closes #1" in demo

    # git takes `git beat --help` for itself and looks for a manual page. These forms reach us.
    assert "demo" in run(scripts / "git-beat", "--help")
    assert "demo" in run("git", "beat", "-h")
    assert "Usage:" in run("git", "beat", "demo", "--help")
