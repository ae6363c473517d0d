import fcntl
import os
import subprocess
import sys
import time

import pytest

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace import host
from gitbeat.core.workspace.scratch import remove_abandoned_scratch, scratch_folder


def plant(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)


def test_commands_have_no_privilege_and_no_private_system_file(inside):
    ran = inside(
        "grep CapEff /proc/self/status; grep ' /proc ' /proc/mounts; ls /etc/shadow /etc/ssh /var/lib"
    )
    assert "CapEff:\t0000000000000000" in ran.output
    assert "/proc proc ro," in ran.output
    assert ran.output.count("No such file") == 3


def test_the_operator_can_open_the_network(inside, connect, monkeypatch):
    assert not inside(connect).ok
    monkeypatch.setenv("GITBEAT_SANDBOX_NETWORK", "on")
    assert inside(connect).ok


def test_toolchains_under_home_work_and_show_nothing_else(inside, home, monkeypatch):
    tool, nvm, pipx = "#!/bin/sh\ncat {}\n", home / ".nvm/versions/node/v1", home / ".local/pipx/tool"
    private = ("notes/key", "lib/key", ".local/share/key", ".cargo/credentials.toml", "project/lib/key")
    plant(home, dict.fromkeys((*private, "pyvenv.cfg", ".local/pipx/tool/.env"), "planted"))
    plant(home, {"bin/mine": "#!/bin/sh\necho mine\n", "project/bin/other": ""})
    plant(
        home, {".cargo/bin/cargo": tool.format("$RUSTUP_HOME/toolchains/x"), ".rustup/toolchains/x": "rust\n"}
    )
    plant(nvm, {"bin/npm": tool.format(nvm / "lib/node_modules/x"), "lib/node_modules/x": "node\n"})
    plant(
        pipx,
        {
            "bin/linked": tool.format(home / "base/lib/python3.99/os.py"),
            "pyvenv.cfg": f"home = {home}/base/bin",
        },
    )
    plant(home, {"base/lib/python3.99/os.py": "base\n", ".local/bin/own": ""})
    plant(home, {".local/share/uv/python/cpython/bin/python3.99": "#!/bin/sh\necho uv\n"})
    (home / ".local/bin/linked").symlink_to(pipx / "bin/linked")
    (home / "bin/notes").symlink_to(home / "notes")
    entries = [home / name for name in ("", "bin", ".local/bin", ".cargo/bin", "project/bin", nvm / "bin")]
    monkeypatch.setenv("PATH", ":".join([*map(str, entries), os.environ["PATH"], "/", "."]))
    ran = inside(f"mine; cargo; npm; linked; python3.99; grep -Rs planted {home}")
    assert ran.output.split() == ["mine", "rust", "node", "base", "uv"]


def test_a_program_in_node_modules_finds_its_package(inside, home, monkeypatch):
    """This is how pnpm/action-setup leaves pnpm."""
    shim = '#!/bin/sh\ncat "$(dirname "$0")/../.pnpm/pnpm@10/node_modules/pnpm/bin/pnpm.cjs"\n'
    folder = home / "setup-pnpm/node_modules"
    plant(
        folder,
        {".bin/pnpm": shim, ".pnpm/pnpm@10/node_modules/pnpm/bin/pnpm.cjs": "pnpm", "../.npmrc": "planted"},
    )
    monkeypatch.setenv("PATH", f"{folder}/.bin:{os.environ['PATH']}")
    assert inside(f"pnpm; grep -Rs planted {home}").output == "pnpm"


def test_what_the_temporary_folder_holds_does_not_sway_the_probe(walled, tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    host._problem_of.cache_clear()
    assert host.bubblewrap_problem() is None
    assert [each.name for each in tmp_path.iterdir()] == ["home"]


def test_named_folders_are_read_only_and_keys_in_them_stay_hidden(inside, home, monkeypatch):
    plant(home, {"data/file": "shown", "data/app.pem": "planted", "data/state/log": "planted"})
    monkeypatch.setenv("GITBEAT_SANDBOX_PATHS", "~/data")
    monkeypatch.setenv("GITBEAT_APP_KEY", "~/data/app.pem")
    monkeypatch.setenv("GITBEAT_SIGNING_KEY", "a key's own text " * 400)
    monkeypatch.setenv("GITBEAT_HOME", str(home / "data/state"))
    ran = inside(f"cd {home}/data; cat file app.pem state/log; touch file")
    assert "shown" in ran.output and "Read-only" in ran.output and "planted" not in ran.output


@pytest.mark.parametrize("path", ["~", "/", "relative", "~/absent"])
def test_a_bad_named_folder_is_refused(inside, home, monkeypatch, path):
    monkeypatch.setenv("GITBEAT_SANDBOX_PATHS", path)
    with pytest.raises(GitbeatError, match="GITBEAT_SANDBOX_PATHS names"):
        inside("true")


def test_naming_home_lends_an_agent_only_its_own_login(inside, home, monkeypatch):
    plant(home, {".codex/auth.json": "login\n", ".claude/.credentials.json": "other", ".ssh/id": "key"})
    monkeypatch.setenv("GITBEAT_AGENT_ENV", "HOME")
    line = ": codex; cd; find . -type f -exec cat {} +; echo renewed > .codex/auth.json; touch .codex/config.toml"
    assert inside(line, "agent").output == "login\n"
    assert (home / ".codex/auth.json").read_text() == "renewed\n"
    assert not (home / ".codex/config.toml").exists()
    assert not inside(f": codex; cat {home}/.codex/auth.json").ok


def test_a_named_variable_brings_its_file_for_its_purpose_alone(inside, home, monkeypatch):
    plant(home, {"pip.conf": "mirror"})
    monkeypatch.setenv("PIP_CONFIG_FILE", str(home / "pip.conf"))
    monkeypatch.setenv("GITBEAT_SETUP_ENV", "PIP_CONFIG_FILE")
    assert inside("cat $PIP_CONFIG_FILE", "setup").output == "mirror"
    assert not inside(f"cat {home}/pip.conf").ok


def test_memory_is_bounded(inside):
    ran = inside("python3 -c 'import time; held = b\"x\" * 10**8; time.sleep(100)'", memory=5 * 10**7)
    assert "over 50 MB of memory" in ran.ending


# The lock is held for as long as the detached child lives.
DETACH = "setsid flock lock sh -c 'touch held; sleep 1000' & until test -e held; do sleep 0.01; done"


@pytest.mark.parametrize("then", ["true", "sleep 1000"])
def test_no_process_outlives_the_end_or_the_timeout(inside, tmp_path, then):
    ran = inside(f"{DETACH}; {then}", timeout=120 if then == "true" else 3)
    assert ran.ok if then == "true" else "timed out" in ran.ending
    assert (tmp_path / "area/tree/held").exists()
    with (tmp_path / "area/tree/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
def test_no_process_outlives_gitbeat(walled, tmp_path, monkeypatch, sandbox):
    monkeypatch.setenv("GITBEAT_SANDBOX", sandbox)
    script = (
        "import pathlib, sys, threading; here = pathlib.Path.cwd();"
        "from gitbeat.bot import settings; from gitbeat.bot import sandboxing;"
        "sandboxing.sandbox(settings.Settings()).run(sys.argv[1], here, timeout=99, cancel=threading.Event())"
    )
    env, here = {**os.environ, "TMPDIR": str(tmp_path)}, tmp_path / "area/tree"
    here.mkdir(parents=True)
    with subprocess.Popen([sys.executable, "-c", script, f"{DETACH}; wait"], cwd=here, env=env) as gitbeat:
        while not (here / "held").exists():
            assert gitbeat.poll() is None
            time.sleep(0.02)
        gitbeat.kill()
    assert subprocess.run(["flock", "--wait", "100", here / "lock", "true"]).returncode == 0

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("gitbeat.core.workspace.scratch._UNLOCKED_SECONDS", 0)
    with scratch_folder() as in_use:
        assert len(list(tmp_path.glob("gitbeat-*"))) == 2
        remove_abandoned_scratch()
        assert list(tmp_path.glob("gitbeat-*")) == [in_use.parent]
