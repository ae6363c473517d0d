"""The sandbox as the server builds it. Every server here is one that the test starts on loopback."""

import contextlib
import io
import json
import os
import shlex
import socket
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gitbeat.bot import sandboxing, wiring
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.network_filter import NetworkFilter
from tests.support.programs import need

GET = """
import sys, urllib.request
for url in sys.argv[1:]:
    try: print(urllib.request.urlopen(url, timeout=20).read().decode())
    except OSError as error: print(error)
"""
TUNNEL = """
import http.client, os, sys
connection = http.client.HTTPConnection(os.environ["https_proxy"].removeprefix("http://"))
connection.set_tunnel(sys.argv[1])
connection.request("GET", "/hello")
print(connection.getresponse().read().decode())
"""


def python(script, *args):
    return shlex.join(["python3", "-S", "-c", script, *args])


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        page = self.server.pages.get(self.path)
        is_redirect = isinstance(page, str)
        self.send_response(302 if is_redirect else 200 if page else 404)
        self.send_header("Location" if is_redirect else "Content-Type", page if is_redirect else "text/html")
        body = b"" if is_redirect else page or b""
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        """Play a proxy whose tunnels all lead to itself."""
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:

        def start():
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.pages, server.asked = {"/hello": b"hello"}, []
            server.host = f"127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            servers.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def run(walled, hub, tmp_path, monkeypatch):
    """Run a line as the server runs setup, with these variables passed to it."""
    (tmp_path / "area/tree").mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def run_line(line, purpose="setup", **passed):
        with monkeypatch.context() as patch:
            for name, value in (passed | {f"GITBEAT_{purpose.upper()}_ENV": ",".join(passed)}).items():
                patch.setenv(name, value)
            sandbox = wiring.github_runner(Settings(), "acme/shop").sandbox()
        return sandbox.run(
            line, tmp_path / "area/tree", timeout=120, cancel=threading.Event(), purpose=purpose
        )

    return run_line


def registry(server):
    wheel, tarball = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    manifest = {"name": "tiny", "version": "1.0.0"}
    with tarfile.open(fileobj=tarball, mode="w:gz") as archive:
        entry = tarfile.TarInfo("package/package.json")
        entry.size = len(content := json.dumps(manifest).encode())
        archive.addfile(entry, io.BytesIO(content))
    versions = {"1.0.0": manifest | {"dist": {"tarball": f"http://{server.host}/tiny.tgz"}}}
    server.pages |= {
        "/simple/tiny/": b'<a href="/tiny-1-py3-none-any.whl">tiny</a>',
        "/tiny-1-py3-none-any.whl": wheel.getvalue(),
        "/tiny": json.dumps(
            {"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": versions}
        ).encode(),
        "/tiny.tgz": tarball.getvalue(),
    }
    return server


@pytest.mark.parametrize(
    ("install", "installed"),
    [
        (
            "PIP_CONFIG_FILE=/dev/null pip install --disable-pip-version-check -t lib tiny -i {}/simple",
            "lib/tiny.py",
        ),
        ("npm install --no-audit --no-update-notifier tiny --registry {}", "node_modules/tiny/package.json"),
    ],
)
def test_a_real_installer_reaches_only_the_allowed_registry(run, serve, tmp_path, install, installed):
    if install.startswith("npm"):
        need("npm")
    allowed, other = registry(serve()), registry(serve())

    refused = run(install.format(f"http://{other.host}"), REGISTRY=f"http://{allowed.host}")
    assert other.host in refused.ending and "GITBEAT_SANDBOX_HOSTS" in refused.ending
    assert "its address is not public" in refused.output and other.asked == []

    ran = run(install.format("$REGISTRY"), REGISTRY=f"http://{allowed.host}")
    assert ran.ok, ran.output
    assert (tmp_path / "area/tree" / installed).exists()


def test_names_redirects_tunnels_and_direct_connections(run, serve, monkeypatch):
    listed, other = serve(), serve()
    listed.pages["/away"] = f"http://{other.host}/hello"
    monkeypatch.setenv("GITBEAT_SANDBOX_HOSTS", listed.host)
    urls = [
        f"http://{listed.host}/hello",
        f"http://{listed.host}/away",
        f"http://localhost:{other.server_port}/",
    ]

    hello, redirect, by_name, tunnel, *_ = run(
        f"{python(GET, *urls)}; {python(TUNNEL, listed.host)}"
    ).output.split("\n")

    assert (hello, tunnel) == ("hello", "hello")
    assert (
        f"403: The sandbox refused a connection to {other.host}, since its address is not public" in redirect
    )
    assert "to localhost:" in by_name and "its address, " in by_name and "GITBEAT_SANDBOX_HOSTS" in by_name
    assert other.host in run(python(TUNNEL, other.host)).ending
    assert "Connection refused" in run(f"unset http_proxy HTTP_PROXY; {python(GET, urls[0])}").output
    assert "Connection refused" in run(python(GET, urls[0]), "command").output
    assert other.asked == []


def test_the_address_that_was_judged_is_the_one_connected_to(run, serve, monkeypatch):
    server, lookups, look_up = serve(), [], socket.getaddrinfo

    def look_up_once(host, *args, **options):
        if host == "changing.invalid":
            lookups.append(host)
            host = "127.0.0.1"
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_once)
    monkeypatch.setenv("GITBEAT_SANDBOX_HOSTS", server.host)
    line = python(GET, f"http://changing.invalid:{server.server_port}/hello")
    assert (run(line).output, len(lookups)) == ("hello\n", 1)

    monkeypatch.setenv("GITBEAT_SANDBOX_NETWORK", "listed")
    assert "it is not listed" in run(line).output and len(lookups) == 1


def test_the_operators_proxy_carries_only_what_is_allowed(run, serve, monkeypatch):
    proxy, allowed, other = serve(), serve(), serve()
    proxy.pages[f"http://{allowed.host}/hello"] = b"by proxy"
    monkeypatch.setenv("GITBEAT_SANDBOX_HOSTS", allowed.host)
    urls = [f"http://{each.host}/hello" for each in (allowed, other, proxy)]
    address = f"http://me:p%40ss@{proxy.host}"

    line = f"{python(GET, *urls)}; {python(TUNNEL, allowed.host)}; env"
    said = run(line, HTTP_PROXY=address, HTTPS_PROXY=address).output

    first, *refused, tunnel = said.split("\n")[:4]
    assert (first, tunnel) == ("by proxy", "hello") and all("403" in each for each in refused)
    login = "Basic bWU6cEBzcw=="
    assert proxy.asked == [(urls[0], login), (allowed.host, login), ("/hello", None)]
    assert "p%40ss" not in said and allowed.asked == other.asked == []


def test_an_agent_reaches_the_servers_that_it_starts(run):
    start = "python3 -S -m http.server -b 127.0.0.1 8123 2>/dev/null >&2 &"
    wait = "until bash -c ': </dev/tcp/127.0.0.1/8123' 2>/dev/null; do sleep 0.05; done"
    line = f"echo own > page; {start} {wait}; {python(GET, 'http://127.0.0.1:8123/page')}"
    assert run(line, "agent").output.strip() == "own"


def test_if_the_filter_dies_there_is_no_network(run, serve, monkeypatch):
    async def die(self, listening):
        return

    server = serve()
    monkeypatch.setattr(NetworkFilter, "_accept", die)
    ran = run(python(GET, f"http://{server.host}/hello"), REGISTRY=f"http://{server.host}")
    assert "Connection re" in ran.output and server.asked == []


def test_a_setting_that_cannot_be_kept_is_refused_at_the_start():
    with pytest.raises(GitbeatError, match="Entry 1 of GITBEAT_SANDBOX_HOSTS"):
        sandboxing.require_sandbox(Settings(gitbeat_sandbox_hosts="https://a.example/"))
    with pytest.raises(GitbeatError, match="listed needs the sandbox"):
        sandboxing.require_sandbox(Settings(gitbeat_sandbox_network="listed"))
