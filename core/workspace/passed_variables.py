"""Keeps the values that the operator passes to setup or to an agent out of comments, logs and prompts."""

import base64
import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from gitbeat.core.secrets import Redactor, looks_random

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH", re.IGNORECASE)
# These are short words in one case, and small numbers, such as `production`, `us-east-1` or `--no-audit`.
_PLAIN_WORDS = re.compile(r"[-_. ]*(?:(?:[A-Z]?[a-z]{1,11}\d?|\d{1,5})(?:[-_. ]+|$))*")
_URL = re.compile(r"\w+://(?:(?P<login>[^/\s]*)@)?(?P<host>[^/?#\s]*)(?P<path>[^?#\s]*)(?P<query>\S*)")
_SEPARATORS = re.compile(r"""[\s/:@?&=#;,"']+""")
_ASSIGNMENT = re.compile(r"""(?m)^[^#;\n=]*?([\w-]+)["']?[ \t]*=[ \t]*["']?([^\s"']+)""")
_MAX_SETTINGS_BYTES = 20_000


def hide_variables(redact: Redactor, variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        _hide(redact, name, value)
        if value.startswith("/"):
            hide_settings_file(redact, Path(value))


def hide_settings_file(redact: Redactor, file: Path) -> None:
    """Hide the addresses and credentials in a file such as pip.conf or .npmrc, since installers print them."""
    with contextlib.suppress(OSError):
        if file.is_file() and file.stat().st_size <= _MAX_SETTINGS_BYTES:
            text = file.read_text(errors="replace")
            for name, value in _ASSIGNMENT.findall(text):
                if _SECRET_NAME.search(name) and not _is_plainly_no_secret(value):
                    _hide(redact, name, value)
            for url in _URL.finditer(re.sub(r"""(?m)^\s*[#;].*|["']""", " ", text)):
                _hide(redact, "", url[0])


def _hide(redact: Redactor, name: str, value: str) -> None:
    if _SECRET_NAME.search(name):
        redact.learn(value)
    elif _is_plainly_no_secret(value):
        return
    redact.mask(value)
    # A program prints a value in pieces, with more appended, or with its escapes undone.
    for spelling in (value, unquote(value)):
        for part in _SEPARATORS.split(_URL.sub(" ", spelling)):
            if not _are_plain_words(part):
                redact.mask(part)
        for url in _URL.finditer(spelling):
            _hide_url(redact, url)


def _hide_url(redact: Redactor, url: re.Match[str]) -> None:
    """Hide each part. Plain words of the host or path are hidden only in their place, since code has them too."""
    labels = url["host"].partition(":")[0].split(".")
    for part in [*labels, *_SEPARATORS.split(url["path"])]:
        if not _are_plain_words(part) or re.search(r"\D\d{3}", part):
            redact.mask(part)
    if not all(map(_is_one_word, labels)):
        redact.mask(".".join(labels))
    for part in (url["path"].rstrip("/"), *re.split("[?&#]", url["query"])):
        redact.mask(part)
    for value in re.findall("[=#]([^&#]+)", url["query"]):
        redact.mask(value)
    if login := url["login"]:
        user, _, password = login.partition(":")
        redact.learn(password or user)
        encoded = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
        for part in (user, unquote(password), f"{login}@", encoded):
            redact.mask(part)


def _is_plainly_no_secret(value: str) -> bool:
    if value.startswith("/") and all(map(os.path.lexists, value.split(os.pathsep))):
        return True
    if url := _URL.fullmatch(value):
        is_bare = not (url["login"] or url["query"]) and url["path"] in ("", "/")
        return is_bare and all(map(_is_one_word, re.split("[.:]", url["host"])))
    if value.startswith("--"):
        return all(map(_are_plain_words, _SEPARATORS.split(value)))
    return len(value) < 16 and _are_plain_words(value)


def _are_plain_words(text: str) -> bool:
    return bool(_PLAIN_WORDS.fullmatch(text)) and not any(map(looks_random, re.findall("[A-Za-z]+", text)))


def _is_one_word(text: str) -> bool:
    return text.isalnum() and _are_plain_words(text)
