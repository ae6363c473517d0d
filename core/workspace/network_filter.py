"""An HTTP proxy that is a command's only way out of a sandbox that has no network.

It listens on the sandbox's loopback, and connects from the machine's network. It reads no TLS.
"""

import asyncio
import base64
import contextlib
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace import addresses
from gitbeat.core.workspace.addresses import Address, NetworkPolicy

PORT = 18118  # Each command has a loopback of its own, so this is always free.
MAX_CONNECTIONS = 256  # More wait their turn, so that a command cannot use up gitbeat's open files.
_CONNECT_SECONDS = 30
_END_OF_HEAD = b"\r\n\r\n"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROXY_VARIABLES = (
    "http_proxy",
    "https_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "YARN_HTTP_PROXY",
    "YARN_HTTPS_PROXY",
)
_JAVA_OPTIONS = (
    f"-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={PORT} -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={PORT} "
    "-Daether.connector.http.useSystemProperties=true"
)

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class _Declined(Exception):
    """The message is the status and the reason that the command gets."""


@dataclass(frozen=True)
class _Request:
    method: str
    url: SplitResult  # A tunnel's has the scheme https.
    host: str
    port: int
    headers: list[tuple[str, str]]  # The names are in lower case.

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def head(self, proxy: SplitResult | None) -> bytes:
        """Return the head to send on, which names only the host that was judged."""
        path = (self.url.path or "/") + (f"?{self.url.query}" if self.url.query else "")
        host = self.authority.removesuffix(":80")
        if self.method == "CONNECT":
            lines = [f"CONNECT {self.authority} HTTP/1.1", f"Host: {self.authority}"]
        else:
            target = f"http://{host}{path}" if proxy else path
            lines = [f"{self.method} {target} HTTP/1.1", f"Host: {host}", "Connection: close"]
            replaced = ("host", "connection", "proxy-connection", "proxy-authorization")
            lines += [f"{name}:{value}" for name, value in self.headers if name not in replaced]
        if proxy and proxy.username:
            login = unquote(f"{proxy.username}:{proxy.password or ''}")
            lines.append(f"Proxy-Authorization: Basic {base64.b64encode(login.encode()).decode()}")
        return "\r\n".join(lines).encode("latin-1") + _END_OF_HEAD

    def body_length(self) -> int:
        lengths = [value for name, value in self.headers if name == "content-length"]
        if len(lengths) > 1 or any(name == "transfer-encoding" for name, _ in self.headers):
            raise _Declined("411 Length Required")
        return max(int(lengths[0]), 0) if lengths else 0


class NetworkFilter:
    """It serves one command. `passed` holds the variables that the operator passes to that command."""

    def __init__(self, policy: NetworkPolicy, passed: Mapping[str, str]) -> None:
        self._policy = replace(policy, allowed=[*policy.allowed, *addresses.hosts_in(passed)])
        self._passed = passed
        self.refusals: dict[str, str] = {}  # Each host and port has a sentence with the cause and the fix.

    def variables(self, *, runs_tests: bool) -> dict[str, str]:
        """Return the variables that send programs here. Tests must still reach the servers that they start."""
        named = [name for name in self._passed if addresses.is_proxy_variable(name)]
        own = [host for host in _LOOPBACK if runs_tests and not self._policy.names(host)]
        variables = dict.fromkeys([*_PROXY_VARIABLES, *named], f"http://127.0.0.1:{PORT}")
        bypassing = ["no_proxy", "NO_PROXY", *filter(addresses.is_bypass_variable, named)]
        variables |= dict.fromkeys(bypassing, ",".join(own))
        java = [
            self._passed.get("JAVA_TOOL_OPTIONS", ""),
            _JAVA_OPTIONS,
            f"-Dhttp.nonProxyHosts={'|'.join(own)}",
        ]
        return variables | {"NODE_USE_ENV_PROXY": "1", "JAVA_TOOL_OPTIONS": " ".join(java).strip()}

    @contextlib.contextmanager
    def serving(self, pid: int) -> Iterator[None]:
        """Serve the network namespace of that process."""
        listening = _listen_beside(pid)
        loop = asyncio.new_event_loop()
        accepting = loop.create_task(self._accept(listening))

        def run() -> None:
            with listening, contextlib.closing(loop), contextlib.suppress(asyncio.CancelledError):
                loop.run_until_complete(accepting)

        (thread := threading.Thread(target=run, daemon=True)).start()
        try:
            yield
        finally:
            with contextlib.suppress(RuntimeError):  # The loop has died already.
                loop.call_soon_threadsafe(accepting.cancel)
            thread.join(_CONNECT_SECONDS)

    async def _accept(self, listening: socket.socket) -> None:
        listening.setblocking(False)
        turns = asyncio.Semaphore(MAX_CONNECTIONS)
        async with asyncio.TaskGroup() as connections:
            while await turns.acquire():
                client, _ = await asyncio.get_running_loop().sock_accept(listening)
                connections.create_task(self._serve(client)).add_done_callback(lambda _: turns.release())

    async def _serve(self, client: socket.socket) -> None:
        reader, writer = await asyncio.open_connection(sock=client)
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.LimitOverrunError):
            try:
                await self._forward(_parse(await reader.readuntil(_END_OF_HEAD)), reader, writer)
            except (_Declined, ValueError) as error:
                status = str(error) if isinstance(error, _Declined) else "400 Bad Request"
                head = f"HTTP/1.1 {status}\r\nContent-Length: {len(status)}\r\nConnection: close"
                writer.write(head.encode() + _END_OF_HEAD + status.encode())

    async def _forward(
        self, request: _Request, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        is_tunnel = request.method == "CONNECT"
        judged = await self._judge(request)
        proxy = addresses.upstream_proxy(self._passed, request.url.scheme, request.host, request.port)
        # The operator's proxy would take whatever follows a body for another request, which nobody has judged.
        limit = request.body_length() if proxy and not is_tunnel else sys.maxsize
        far_reader, far_writer = await _connect(request, judged, proxy)
        with contextlib.closing(far_writer):
            if is_tunnel and not proxy:
                writer.write(b"HTTP/1.1 200 Connection established" + _END_OF_HEAD)
            else:
                far_writer.write(request.head(proxy))
            if is_tunnel and proxy:
                writer.write(answer := await far_reader.readuntil(_END_OF_HEAD))
                if answer.split()[1:2] != [b"200"]:
                    return
            sending = asyncio.create_task(_send(reader, far_writer, limit))
            try:
                if not is_tunnel:
                    writer.write(_closing(await far_reader.readuntil(_END_OF_HEAD)))
                await _copy(far_reader, writer)
            finally:
                sending.cancel()

    async def _judge(self, request: _Request) -> list[Address]:
        """Return the addresses of the request's host, or raise if it is refused."""
        host, port, found = request.host, request.port, list[Address]()
        if not (objection := self._policy.objection_to_name(host, port)):
            found = await _resolve(host)
            own = [address for address in found if addresses.is_public(address) and _is_own(address)]
            objection = self._policy.objection_to_addresses(host, port, found, own)
        if not objection:
            return found
        refusal = (
            f"The sandbox refused a connection to {request.authority}, since {objection}. "
            "To allow it, add it to GITBEAT_SANDBOX_HOSTS."
        )
        if len(self.refusals) < 10:
            self.refusals[request.authority] = refusal
        raise _Declined(f"403 {refusal}")


def _listen_beside(pid: int) -> socket.socket:
    """Return a socket that listens on PORT in that process's network namespace."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        script = [
            sys.executable,
            "-I",
            "-S",
            str(Path(__file__).with_name("listener.py")),
            str(pid),
            str(PORT),
        ]
        ended = subprocess.run(script, stdin=theirs.fileno(), capture_output=True, text=True, check=False)
        if ended.returncode:
            cause = ended.stderr.strip().rpartition("\n")[2]
            raise GitbeatError(
                f"The sandbox's network filter cannot start ({cause}). Allow gitbeat to call setns, "
                "or set GITBEAT_SANDBOX_NETWORK=on to give every command the machine's network."
            )
        return socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])


def _parse(head: bytes) -> _Request:
    first, *lines = head.removesuffix(_END_OF_HEAD).decode("latin-1").split("\r\n")
    method, target, _ = first.split(" ")
    url = urlsplit(f"https://{target}" if method == "CONNECT" else target)
    host = (url.hostname or "").removesuffix(".")
    is_host = addresses.HOST_NAME.fullmatch(host) or (addresses.as_address(host) and "%" not in host)
    has_stray_break = any("\r" in line or "\n" in line for line in (first, *lines))
    if not is_host or has_stray_break or not (method == "CONNECT" or url.scheme == "http"):
        raise ValueError(first)
    fields = [line.partition(":") for line in lines]
    headers = [(name.strip().lower(), value) for name, _, value in fields]
    return _Request(method, url, host, url.port or (443 if method == "CONNECT" else 80), headers)


async def _resolve(host: str) -> list[Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError:  # The operator's proxy may still know the name.
        return []
    return [ip_address(each[4][0]) for each in found]


def _is_own(address: Address) -> bool:
    """Return whether the machine routes the address to itself. Connecting a datagram socket sends nothing."""
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect((str(address), 9))
        return ip_address(probe.getsockname()[0]) == address
    return False


async def _connect(request: _Request, judged: Sequence[Address], proxy: SplitResult | None) -> _Streams:
    """Connect to an address that was judged, and not to the name, which could resolve to another by now."""
    places = [(str(address), request.port) for address in judged]
    uses_tls = bool(proxy and proxy.scheme == "https")
    if proxy:
        places = [(proxy.hostname or "", proxy.port or (443 if uses_tls else 80))]
    for host, port in places:
        with contextlib.suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(host, port, ssl=uses_tls), _CONNECT_SECONDS)
    raise _Declined(f"502 {'The proxy that was passed' if proxy else request.authority} cannot be reached")


def _closing(head: bytes) -> bytes:
    """Return a response's head, changed to tell the client that its next request needs a new connection."""
    lines = head.removesuffix(_END_OF_HEAD).split(b"\r\n")
    kept = [line for line in lines if not line.lower().startswith((b"connection:", b"proxy-connection:"))]
    return b"\r\n".join([*kept, b"Connection: close"]) + _END_OF_HEAD


async def _send(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: int) -> None:
    """Copy what the client sends, up to the limit, and pass on its end."""
    with contextlib.suppress(OSError):
        await _copy(reader, writer, limit)
        if not await reader.read(1) and writer.can_write_eof():
            writer.write_eof()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: int = sys.maxsize) -> None:
    while chunk := await reader.read(min(limit, 1 << 16)):
        limit -= len(chunk)
        writer.write(chunk)
        await writer.drain()
