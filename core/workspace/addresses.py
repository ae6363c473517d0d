"""Decides which hosts a filtered command may reach, and through which of the operator's proxies. It does no I/O."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from gitbeat.core.errors import GitbeatError

Address = IPv4Address | IPv6Address

HOST_NAME = re.compile(r"(?:[a-z0-9_][a-z0-9_-]{0,62}\.){0,20}[a-z0-9_][a-z0-9_-]{0,62}")
_ENTRY = re.compile(r"(?:\[(?P<bracketed>.+)\]|(?P<plain>[^:]+))(?::(?P<port>[0-9]{1,5}))?")
_URL = re.compile(r"""\w+://[^\s,;|"']+""")
# Two clouds serve metadata here, at addresses that Python takes for global ones in some or all versions.
_METADATA = (IPv4Network("168.63.129.16"), IPv4Network("192.0.0.0/24"))
_IPV6_INTERNET, _NAT64 = IPv6Network("2000::/3"), IPv6Network("64:ff9b::/96")
_LOCAL_NAME = re.compile(r"[^.]*|.*\.(?:internal|local|localhost|localdomain|lan|arpa)")


@dataclass(frozen=True)
class HostRule:
    """A name, the names under a domain (`*.example.com`) or a network, on one port or on all."""

    hosts: str | IPv4Network | IPv6Network
    port: int | None = None

    def covers(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.hosts, str):
            return host.endswith(self.hosts[1:]) if self.hosts.startswith("*") else host == self.hosts
        address = as_address(host)
        return address is not None and address in self.hosts


@dataclass(frozen=True)
class NetworkPolicy:
    allowed: Sequence[HostRule]
    only_listed: bool  # If not, any public address is allowed too.

    def lists(self, host: str, port: int) -> bool:
        return any(rule.covers(host, port) for rule in self.allowed)

    def names(self, host: str) -> bool:
        """Return whether the host is listed on any port."""
        return any(rule.covers(host, rule.port or 0) for rule in self.allowed)

    def objection_to_name(self, host: str, port: int) -> str | None:
        """Return why the host is refused before it is looked up, since even a lookup can carry data out."""
        if self.only_listed and not self.lists(host, port):
            return "it is not listed, and GITBEAT_SANDBOX_NETWORK is `listed`"
        return None

    def objection_to_addresses(
        self, host: str, port: int, addresses: Sequence[Address], own: Sequence[Address] = ()
    ) -> str | None:
        """Return why the host is refused, given what it resolves to and which of those are this machine's."""
        if self.lists(host, port):
            return None
        if not addresses and _LOCAL_NAME.fullmatch(host):
            return "it is not a public name"
        for address in addresses:
            if (address in own or not is_public(address)) and not self.lists(str(address), port):
                kind = "this machine's own" if address in own else "not public"
                return (
                    f"its address is {kind}" if str(address) == host else f"its address, {address}, is {kind}"
                )
        return None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        is_metadata = any(address in network for network in _METADATA)
        return address.is_global and not (address.is_multicast or is_metadata)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return is_public(carried)
    return address in _IPV6_INTERNET and address.is_global


def as_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def parse_hosts(entries: Iterable[str]) -> list[HostRule]:
    """Return the rules of GITBEAT_SANDBOX_HOSTS, or raise if an entry is malformed."""
    rules = []
    for number, entry in enumerate(entries, 1):
        if not (rule := _rule(entry)):
            # The entry is not quoted, since a URL can hold a token.
            raise GitbeatError(
                f"Entry {number} of GITBEAT_SANDBOX_HOSTS is no host. Write each with no scheme or path, as in "
                "`registry.example.com`, `*.example.com`, `10.0.0.7:8080` or `10.1.0.0/16`, with commas between."
            )
        rules.append(rule)
    return rules


def hosts_in(variables: Mapping[str, str]) -> list[HostRule]:
    """Return the hosts that the variables name. A proxy is left out, since it would lead past the filter."""
    entries = []
    for name, value in variables.items():
        if is_proxy_variable(name):
            continue
        urls = _URL.findall(value)
        if not urls and name.upper().endswith("HOST"):
            entries += value.split()
        for url in urls:
            with contextlib.suppress(ValueError):
                parts = urlsplit(url)
                ports = [parts.port] if parts.port else [80, 443]
                entries += [f"[{parts.hostname}]:{port}" for port in ports if parts.hostname]
    return list(filter(None, map(_rule, entries)))


def is_proxy_variable(name: str) -> bool:
    return name.lower().endswith(("_proxy", "_noproxy"))


def is_bypass_variable(name: str) -> bool:
    return name.lower().endswith(("no_proxy", "_noproxy"))


def upstream_proxy(variables: Mapping[str, str], scheme: str, host: str, port: int) -> SplitResult | None:
    """Return the proxy through which the variables would have sent this request."""
    bypassed = " ".join(value for name, value in variables.items() if is_bypass_variable(name))
    for entry in bypassed.replace(",", " ").split():
        domain = entry.lstrip("*.")
        rules = filter(None, [_rule(domain), _rule(f"*.{domain}")])
        if entry == "*" or any(rule.covers(host, port) for rule in rules):
            return None
    proxies = proxies_in(variables)
    for_scheme = [name for name in proxies if name.endswith(f"{scheme}_proxy")]
    for_any = [name for name in proxies if not name.endswith(("http_proxy", "https_proxy", "ftp_proxy"))]
    return next((proxies[name] for name in [*for_scheme, *for_any]), None)


def proxies_in(variables: Mapping[str, str]) -> dict[str, SplitResult]:
    """Return the proxies by their variables' names in lower case, or raise if the filter cannot use one."""
    proxies = {}
    for name, value in variables.items():
        if not value or not is_proxy_variable(name) or is_bypass_variable(name):
            continue
        with contextlib.suppress(ValueError):
            proxy = urlsplit(value if "://" in value else f"http://{value}")
            if proxy.scheme in ("http", "https") and proxy.hostname and proxy.port != 0:
                proxies[name.lower()] = proxy
                continue
        raise GitbeatError(
            f"{name} is not the address of an HTTP proxy, so the sandbox's filter cannot use it. "
            "Give one like http://proxy.example.com:3128, or set GITBEAT_SANDBOX_NETWORK=on to filter nothing."
        )
    return proxies


def _rule(entry: str) -> HostRule | None:
    with contextlib.suppress(ValueError):
        return HostRule(ip_network(entry))
    if not (found := _ENTRY.fullmatch(entry.lower())):
        return None
    host = (found["bracketed"] or found["plain"]).removesuffix(".")
    port = int(found["port"]) if found["port"] else None
    if port is not None and not 0 < port < 65536:
        return None
    with contextlib.suppress(ValueError):
        return HostRule(ip_network(host), port)
    is_name = HOST_NAME.fullmatch(host.removeprefix("*.")) and not host.rpartition(".")[2].isdigit()
    return HostRule(host, port) if is_name else None
