"""Real servers, started beside the suite."""

import socket
from pathlib import Path

import pytest

from tests.support.programs import free_port, need
from tests.support.project import package
from tests.support.shop import gate

GREET = "echo hello > greeting.txt"


def redis(port):
    need("redis-server")
    client = f"redis-cli -p {port}"
    start = f"redis-server --port {port} --bind 127.0.0.1 --daemonize yes --save ''"
    return {
        "services": f"{start}; until {client} ping; do sleep 0.1; done",
        "test": f"{client} set a b | grep OK",
    }


def postgres(port):
    folder = Path(need(str(max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default="initdb")))).parent
    start = f"initdb -N /tmp/db && pg_ctl start -w -D /tmp/db -l /tmp/log -o '-k /tmp -p {port}'"
    return {
        "services": f"export PATH={folder}:$PATH PGHOST=127.0.0.1 PGPORT={port}; {start}",
        "test": "psql postgres -c 'select 6 * 7' | grep 42",
    }


@pytest.mark.parametrize("service", [redis, postgres])
def test_a_suite_reaches_its_service_in_the_sandbox(walled, job, service):
    job.configure(commands=service(free_port()))
    job.clone.write({"greeting.txt": "hello\n"})
    assert {each["check"]: each["outcome"] for each in gate(job.clone)["checks"]}["test"] == "passed"


def test_with_no_sandbox_a_daemon_ends_with_its_command(job):
    job.configure(commands=redis(port := free_port()))
    job.executor(GREET)
    job.run(package())
    assert job.landed() == ["greeting.txt"]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("echo waiting; sleep 1000", "not ready after 1 sec"), ("echo waiting; false", "exited with 1")],
)
def test_a_service_that_never_gets_ready_stops_before_the_executor(job, monkeypatch, tmp_path, line, cause):
    monkeypatch.setattr("gitbeat.core.workspace.limits.READY_SECONDS", 1)
    job.configure(commands={"services": line, "test": "true"})
    job.executor(GREET)
    said = job.run(package(), code=1)
    assert "commands.services" in said and cause in said and "waiting" in said
    assert (tmp_path / "attempts").read_text() == ""
