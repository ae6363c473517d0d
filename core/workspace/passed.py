"""Keeps the values that the operator passes to setup or to an agent out of comments, logs and prompts."""

import os
import re
from collections.abc import Mapping
from urllib.parse import unquote

from gitbeat.core.secrets import Redactor

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH")
# Short words in one case, and small numbers, such as `production`, `us-east-1` or `--no-audit`.
_PLAIN_WORDS = re.compile(r"[-_. ]*(?:(?:[A-Z]?[a-z]{1,11}\d?|\d{1,5})(?:[-_. ]+|$))*")
_URL = re.compile(r"\w+://(?:(?P<login>[^/\s]*)@)?(?P<host>[^/?#\s]*)(?P<rest>\S*)")
_SEPARATORS = re.compile(r"""[\s/:@?&=#;,"']+""")


def hide_variables(redact: Redactor, variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        if _SECRET_NAME.search(name.upper()):
            redact.learn(value)
        elif _is_plainly_no_secret(value):
            continue
        redact.mask(value)
        # A program prints a URL in pieces, with more appended, or with its escapes undone.
        for spelling in (value, unquote(value)):
            _hide_parts(redact, spelling)


def _hide_parts(redact: Redactor, value: str) -> None:
    labels = [label for url in _URL.finditer(value) for label in url["host"].split(".")]
    for part in [*_SEPARATORS.split(value), *labels]:
        if not _PLAIN_WORDS.fullmatch(part):
            redact.mask(part)
    for url in _URL.finditer(value):
        user, _, password = (url["login"] or "").partition(":")
        redact.learn(password or user)
        redact.mask(url["rest"].rstrip("/"))


def _is_plainly_no_secret(value: str) -> bool:
    if value.startswith("/") and all(map(os.path.lexists, value.split(os.pathsep))):
        return True
    if url := _URL.fullmatch(value):
        is_bare = not url["login"] and url["rest"] in ("", "/")
        return is_bare and all(map(_PLAIN_WORDS.fullmatch, url["host"].split(":")))
    is_option = value.startswith("--")
    parts = _SEPARATORS.split(value) if is_option else [value]
    return all(map(_PLAIN_WORDS.fullmatch, parts)) and (is_option or len(value) < 16)
