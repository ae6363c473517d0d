"""The judging of hosts, as pure functions. Nothing here is looked up or connected to."""

from ipaddress import ip_address

import pytest

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.addresses import NetworkPolicy, hosts_in, is_public, parse_hosts, upstream_proxy

PUBLIC = "93.184.215.14"
NOT_PUBLIC = """0.0.0.0 127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1
    169.254.169.254 169.254.170.2 100.100.100.200 168.63.129.16 192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1
    255.255.255.255 :: ::1 fe80::1 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1
    ::ffff:169.254.169.254 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::1 2001::1"""


def objection(host, *addresses, port=443, hosts=(), only_listed=False, own=()):
    policy = NetworkPolicy(parse_hosts(hosts), only_listed)
    found, own = list(map(ip_address, addresses)), list(map(ip_address, own))
    return policy.objection_to_name(host, port) or policy.objection_to_addresses(host, port, found, own)


def test_only_the_internet_is_public():
    assert [each for each in NOT_PUBLIC.split() if is_public(ip_address(each))] == []
    public = (PUBLIC, "172.32.0.1", "2606:4700::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}")
    assert all(is_public(ip_address(each)) for each in public)


def test_a_name_is_judged_by_all_of_its_addresses():
    assert objection("a.example", PUBLIC) is None
    assert objection("a.example", PUBLIC, "10.0.0.7") == "its address, 10.0.0.7, is not public"
    assert "this machine's own" in objection("a.example", PUBLIC, own=[PUBLIC])
    assert objection("metadata.google.internal") == objection("intranet") == "it is not a public name"
    assert objection("only-the-proxy-knows.example") is None


@pytest.mark.parametrize("entry", ["A.Corp.example.", "*.corp.example", "a.corp.example:443", "10.0.0.0/24"])
def test_a_listed_host_need_not_be_public(entry):
    assert objection("a.corp.example", "10.0.0.7", hosts=[entry]) is None
    assert objection("a.notcorp.example", "10.0.1.7", hosts=[entry])


def test_listed_means_only_those():
    listed = {"hosts": ["a.example:443", "[fd00::1]:80"], "only_listed": True}
    assert objection("a.example", PUBLIC, **listed) is None
    assert objection("fd00::1", "fd00::1", port=80, **listed) is None
    assert "not listed" in objection("a.example", PUBLIC, port=22, **listed)
    assert "not listed" in objection("b.example", PUBLIC, **listed)


@pytest.mark.parametrize(
    "entry",
    [
        "https://me:pw@a.example",
        "a.example/path",
        "*",
        "a.*.example",
        "a:0",
        "a:99999",
        "10.0.0.1/8",
        "1.2.3",
        "a;b",
    ],
)
def test_a_malformed_list_is_refused_and_not_quoted(entry):
    with pytest.raises(GitbeatError, match="Entry 2 of GITBEAT_SANDBOX_HOSTS") as refused:
        parse_hosts(["a.example", entry])
    assert "pw" not in str(refused.value)


def test_passed_variables_allow_their_hosts_on_their_ports_but_never_a_proxy():
    variables = {
        "PIP_EXTRA_INDEX_URL": "https://me:pw@a.corp/simple http://[fd00::1]:81/ http://[broken",
        "GOPROXY": "http://go.corp:3000,direct",
        "OLLAMA_HOST": "10.0.0.5:11434",
        "HTTPS_PROXY": "http://proxy.corp:3128",
        "TOKEN": "word",
    }
    policy = NetworkPolicy(hosts_in(variables), only_listed=True)
    allowed = [("a.corp", 443), ("fd00::1", 81), ("go.corp", 3000), ("10.0.0.5", 11434)]
    assert all(policy.lists(*each) for each in allowed)
    assert not any(policy.lists(*each) for each in [("a.corp", 22), ("proxy.corp", 3128), ("word", 443)])


def test_the_operators_proxy_is_chosen_as_programs_choose_it():
    variables = {
        "https_proxy": "secure.corp:1",
        "ALL_PROXY": "http://any.corp:2",
        "NO_PROXY": ".corp, 10.0.0.0/8",
    }
    assert upstream_proxy(variables, "https", "a.example", 443).hostname == "secure.corp"
    assert upstream_proxy(variables, "http", "a.example", 80).hostname == "any.corp"
    assert [upstream_proxy(variables, "https", host, 443) for host in ("a.corp", "10.1.1.1")] == [None, None]
    with pytest.raises(GitbeatError, match="ALL_PROXY is not the address of an HTTP proxy"):
        upstream_proxy({"ALL_PROXY": "socks5://any.corp:1080"}, "https", "a.example", 443)
