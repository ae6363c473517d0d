"""Which passwords and private keys count as secrets, and how much of the text each takes with it."""

import base64
import json
import random
import string
import textwrap
from urllib.parse import quote

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from gitbeat.core.secrets import MASK, Redactor, find_secrets
from tests.support.project import package

PLACES = ('password = "{}"', "postgres://app:{}@db.example.invalid/app")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "value",
    [
        "MgzDiOp8EGpgORnjU1Mb",
        "KW1bhbbribDIPE3Jkesp",
        "qTzRwkLPxVbnHyeJcAfG",
        "k3x9vq7mw2zr8tb5nc4d",
        "wqzhtnvkrlpdxmbeoyjs",
        "HFKwbzmdlqeoxtnVRJsa",
    ],
)
def test_a_random_value_is_found_however_few_its_digits(place, value):
    text = place.format(value)
    assert [text[start:end] for _, start, end in find_secrets(text)] == [value]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "value",
    [
        "my_test_password_2024",
        "thisIsNotARealPassword",
        "XMLHttpRequestTokenName",
        "OAuth2PasswordBearerToken",
        "ACCESS_TOKEN_ENV_VAR_NAME",
        "correcthorsebatterystaple",
        "abcdefghijklmnopqrstuvwxyz",
        "xxxxxxxxxxxxxxxxxxxxxxxx",
    ],
)
def test_words_are_not(place, value):
    assert list(find_secrets(place.format(value))) == []


def url_with(password):
    return f"https://{quote('me@example.com')}:{password}@example.invalid/a%20b"


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize(
    "words",
    [
        "p@ssw0rd!",
        "P@ssw0rd!123",
        "p@ss:w/rd#123",
        "pass pass#pass",
        "my secret password",
        "My Test Pass Word",
        "Not/A/Real/Password",
        "%!*'();:@&=+$,/?#[] ",
        "pässwörter geheim",
        "пароль для теста",
        "<your password here>",
        "${DATABASE_PASSWORD}",
    ],
)
def test_escapes_do_not_make_words_random(words, times):
    for _ in range(times):
        words = quote(words, safe="")
    assert list(find_secrets(url_with(words))) == []


@pytest.mark.parametrize(
    "value",
    [
        quote("x#K9$m!Q2&vL@7pZ", safe=""),
        quote("a#K$m!Q&vL@p%Z^9", safe=""),
        quote("Zk3/9vQ+7mW2zR8t/b5Nc4d=", safe=""),
        "".join(f"%{byte:02X}" for byte in b"MgzDiOp8EGpgORnjU1Mb"),
        quote(random.Random(0).randbytes(16), safe=""),
    ],
)
def test_escapes_do_not_hide_a_random_password(value):
    assert Redactor()(url_with(value)) == url_with(MASK)


def test_few_generated_passwords_with_punctuation_are_missed():
    chance, alphabet = random.Random(0), string.ascii_letters + string.digits + string.punctuation
    urls = [url_with(quote("".join(chance.choices(alphabet, k=20)), safe="")) for _ in range(1000)]
    assert sum(not list(find_secrets(url)) for url in urls) <= 40


def edge(word, kind="RSA PRIVATE KEY"):
    return f"-----{word} {kind}-----"


@pytest.fixture(scope="module")
def keys():
    def written(key, form, password=None):
        lock = forms.BestAvailableEncryption(password) if password else forms.NoEncryption()
        return key.private_bytes(forms.Encoding.PEM, form, lock).decode().strip()

    big, small = rsa.generate_private_key(65537, 2048), ed25519.Ed25519PrivateKey.generate()
    packets = textwrap.wrap(base64.b64encode(random.Random(0).randbytes(500)).decode(), 64)
    pgp = "PGP PRIVATE KEY BLOCK"
    headers = ["Version: GnuPG v2", "Comment: made for a test", ""]
    return {
        "rsa": written(big, forms.PrivateFormat.TraditionalOpenSSL),
        "encrypted": written(big, forms.PrivateFormat.TraditionalOpenSSL, b"words"),
        "pkcs8": written(big, forms.PrivateFormat.PKCS8, b"words"),
        "curve": written(ec.generate_private_key(ec.SECP256R1()), forms.PrivateFormat.TraditionalOpenSSL),
        "one line": written(small, forms.PrivateFormat.PKCS8),
        "openssh": written(small, forms.PrivateFormat.OpenSSH),
        "pgp": "\n".join([edge("BEGIN", pgp), *headers, *packets, "=Xk3q", edge("END", pgp)]),
    }


def each_line(shape):
    return lambda key: "\n".join(shape.format(line, n) for n, line in enumerate(key.split("\n")))


LAYOUTS = {
    "plain": str,
    "crlf": lambda key: key.replace("\n", "\r\n"),
    "json": json.dumps,
    "json with crlf": lambda key: json.dumps(key.replace("\n", "\r\n")),
    "json in json": lambda key: json.dumps(json.dumps(key)),
    "json with escaped slashes": lambda key: json.dumps(key).replace("/", "\\/"),
    "indented": each_line("      {}"),
    "added": each_line("+{}"),
    "removed": each_line("-{}"),
    "comment": each_line("// {}"),
    "concatenated": each_line('    "{}\\n" +'),
    "appended": each_line('pem.append("{}\\n");'),
    "numbered": each_line("{1:6}\t{0}"),
    "logged": each_line("2026-01-01T10:00:{1:02}Z INFO deploy: {0}"),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut off"])
def test_a_key_is_masked_whole_and_the_text_around_it_is_not(keys, layout, cut):
    for name, key in keys.items():
        key = key[: key.index("\n-----END") - 22] if cut else key
        masked = Redactor()(f"Before it.\n{layout(key)}\nAfter it, more words.\n")
        assert masked.startswith("Before it.\n") and masked.endswith("\nAfter it, more words.\n"), name
        assert masked.count(MASK) == 1, name
        assert [line for line in key.split("\n") if len(line) > 4 and line[-8:] in masked] == [], name


def test_a_key_on_one_line_or_in_named_parts_is_masked(keys):
    first, *body, last = keys["rsa"].split("\n")
    for text in (
        " ".join([first, *body, last]),
        "".join([first, *body, last]),
        f'HEAD = "{first}"\nFOOT = "{last}"\nBODY = "{"".join(body)}"',
    ):
        masked = Redactor()(text)
        assert [line for line in body if line in masked] == []


QUOTES = [
    f'HEADER = "{edge("BEGIN")}"\n\n\ndef is_key(text):\n    return text.startswith(HEADER)\n',
    f'HEADER = "{edge("BEGIN")}"\nFOOTER = "{edge("END")}"\n',
    f'pem.replace("{edge("BEGIN")}", "")\nnew PKCS8EncodedKeySpec(bytes);\npem.replace("{edge("END")}", "")',
    f'"{edge("BEGIN")}": X509Certificate2CollectionWithPrivateKeyReader,\n',
    f'"{edge("BEGIN")}",\n"{"0123456789abcdef" * 4}",\n',
    f'HEADER = "{edge("BEGIN")}"\nSHA256 = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="\n',
    f'key = "{edge("BEGIN")}\\n" + body + "\\n{edge("END")}"\n',
    f"{edge('BEGIN')}\n...\n{edge('END')}\n",
    f"{edge('BEGIN')}\n{'X' * 64}\n{edge('END')}\n",
    f"{edge('BEGIN')}\nProc-Type: 4,ENCRYPTED\n<your key here>\n{edge('END')}\n",
    f"The file starts with `{edge('BEGIN', 'OPENSSH PRIVATE KEY')}`. Keep it safe.\n",
    edge("BEGIN", "PGP PRIVATE KEY BLOCK"),
]


@pytest.mark.parametrize("text", QUOTES, ids=range(len(QUOTES)))
def test_a_first_line_with_no_key_is_no_secret(text, keys):
    assert Redactor()(text) == text
    assert Redactor()(f"{text}\n{keys['rsa']}\n{text}") == f"{text}\n{MASK}\n{text}"


def test_the_gate_lands_a_quoted_first_line_and_a_made_up_password_but_no_key(job, keys, tmp_path):
    (tmp_path / "real").write_text(json.dumps({"key": keys["rsa"]}))
    (tmp_path / "made-up").write_text(QUOTES[0] + url_with(quote("my secret password")))
    copies = (f"echo hello > greeting.txt; cp {tmp_path / name} farewell.txt" for name in ("real", "made-up"))
    job.executor(*copies)
    job.run(package(owned_files=["greeting.txt", "farewell.txt"]))
    assert "Private Key at `farewell.txt:1`" in str(job.checks(0))
    assert job.clone.git("show", "gitbeat/job:farewell.txt") == (tmp_path / "made-up").read_text()
