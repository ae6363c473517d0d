"""Tells whether two runs failed in the same way."""

import hashlib
import re

from gitbeat.core.languages.failures.blocks import alarms, failures
from gitbeat.core.languages.output import plain_lines

# Bare numbers stay: they may be the asserted values.
_CHANCE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (
            r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?|\b\d\d:\d\d:\d\d[.,]\d+|^\[?\d\d:\d\d:\d\d",
            "TIME",
        ),
        (r"\b1\d{9}(?:\d{3}|\.\d+)?\b", "TIME"),
        (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "UUID"),
        (r"\b0x[0-9a-f]{7,}\b|\+0x[0-9a-f]+", "ADDRESS"),
        (r"(?<![\w.])(?:file://)?/[\w.@+/…-]*/([\w.@+-]+\.[A-Za-z]\w{0,4})(?=:\d|\", line|\(\d)", r"\1"),
        (r"(?<![\w.])(?:/private|/var)?/(?:tmp|folders|dev/shm)/[^\s'\":,)]*", "TEMPORARY"),
        (r"(?<![\w.])/[\w.@+/-]*/(?:worktrees?|gitbeat[\w.-]*)/[\w.@+/-]*", "TEMPORARY"),
        (r"(\.[A-Za-z]\w{0,4})(?:(?::\d+){1,2}|\(\d+,\d+\))", r"\1"),
        (r"\bline \d+|^\s*>? *\d+ ?\||^\s*not ok \d+", ""),
        (
            r"\((?:\d+m)?[\d.]+ ?m?s\)$|\t[\d.]+s$|\b(?:in|after|took|Time:|Duration) +[\d.]+ ?(?:[mµn]?s|sec\w*)\b",
            "",
        ),
        (r"(?i)\b(pid|process|seed|goroutine|thread|port|worker)\b[ =:#-]{1,3}\d+", r"\1"),
        (r"\b(localhost|127\.0\.0\.1):\d+", r"\1"),
        (r"\(\d+\) (?=panicked)|\[gw\d+\]|\[ *\d+%\]|\(node:\d+\)", ""),
        (r"(?i)\b\d+ (?:passed|passing|skipped|total|tests?|examples?|warnings?|files?)\b,?", ""),
    ]
]


def signature(output: str) -> str:
    lines = plain_lines(output)
    blocks = failures(lines)
    if not blocks:
        blocks = [[line] for block in alarms(lines, before=1, after=3) or [lines] for line in block]
    steady = {"\n".join(map(_steady, block)) for block in blocks} - {""}
    return hashlib.sha256("\0".join(sorted(steady)).encode(errors="replace")).hexdigest()[:12]


def _steady(line: str) -> str:
    for pattern, replacement in _CHANCE:
        line = pattern.sub(replacement, line)
    return " ".join(line.split())
