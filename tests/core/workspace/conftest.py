import os
import socket
import threading
from dataclasses import replace

import pytest

from gitbeat.bot import sandboxing
from gitbeat.bot.settings import Settings


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A person's home folder, with only the system's programs on PATH."""
    folder = tmp_path / "person"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", os.pathsep.join(["/usr/local/bin", "/usr/bin", "/bin"]))
    for name in ("RUSTUP_HOME", "PYENV_ROOT", "XDG_DATA_HOME", "UV_PYTHON_INSTALL_DIR"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def inside(walled, tmp_path):
    """Runs a line in the sandbox that the environment now describes."""
    (tmp_path / "area/tree").mkdir(parents=True)

    def run(line, purpose="command", timeout=120, **limits):
        sandbox = sandboxing.sandbox(Settings())
        sandbox = replace(sandbox, bubblewrap=replace(sandbox.bubblewrap, **limits))
        folder = tmp_path / "area/tree"
        return sandbox.run(line, folder, timeout=timeout, cancel=threading.Event(), purpose=purpose)

    return run


@pytest.fixture
def connect():
    """A line that succeeds only if it reaches a listener of the test's."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"bash -c ': </dev/tcp/127.0.0.1/{listener.getsockname()[1]}'"
