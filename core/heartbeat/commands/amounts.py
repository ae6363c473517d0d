"""Amounts as people type them."""

import re

from gitbeat.core.errors import UsageError
from gitbeat.core.markdown import code


def dollars_in(text: str) -> float:
    if not re.fullmatch(r"\$?(\d{1,6}(\.\d*)?|\.\d+)", text):
        raise UsageError(f"{code(text[:40])} is not an amount in dollars. Type, for example: `--budget 7.50`")
    return float(text.removeprefix("$"))
