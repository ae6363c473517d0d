"""`secrets` reads every commit of a change, and names what it cannot read."""

import pytest

from tests.support.shop import gate

TOKEN = "AKIA" + "Q7XN4R2MZ9LW5TB3"


def test_a_token_that_a_later_commit_removes_fails_until_it_is_accepted(clone):
    clone.git("switch", "--quiet", "--create", "topic")
    first = clone.commit({"deploy.txt": f"key = {TOKEN}\n"})
    clone.commit({"deploy.txt": "key = $KEY\n"})

    report = gate(clone, code=1)

    assert report["checks"][0]["summary"].startswith(f"commit {first[:7]} adds what looks like a secret")
    assert TOKEN not in str(report)
    assert any("earlier commits" in line for line in gate(clone, "--accept", "secrets")["not_checked"])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_token_is_found_in_a_wide_encoding_and_cannot_be_accepted(clone, encoding):
    clone.write({"deploy.ps1": f"# Deploy\r\n$key = '{TOKEN}'\r\n".encode(encoding)})

    assert "`deploy.ps1:2`" in gate(clone, "--accept", "secrets", code=1)["checks"][0]["summary"]


def test_a_file_that_is_not_text_is_named_and_gets_no_tick(clone):
    clone.write({"keys.zip": b"PK\3\4\0\0\x8b\x01"})

    output = clone.gitbeat("gate")

    assert "✓ secrets" not in output
    assert "`keys.zip` cannot be read as text" in output.partition("Not checked:")[2]
