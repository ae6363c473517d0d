"""A verdict as GitLab's code quality report."""

import hashlib
from collections.abc import Iterator

from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.gate.report import not_checked
from gitbeat.core.verdict import Verdict


def code_quality(verdict: Verdict) -> list[dict[str, object]]:
    """Return the entries. No entry reads as all clear, so failed checks and what was not checked get one."""
    return [
        {
            "description": description,
            "check_name": f"gitbeat/{name}",
            # GitLab compares reports by this, so it leaves out the line, which moves.
            "fingerprint": hashlib.sha256(f"{name} {path} {description} {more}".encode()).hexdigest(),
            "severity": severity,
            "location": {"path": path, "lines": {"begin": line or 1}},
        }
        for name, severity, path, line, description, more in _entries(verdict)
    ]


def _entries(verdict: Verdict) -> Iterator[tuple[str, str, str, int | None, str, str]]:
    for result in (each for each in verdict.checks if each.outcome == "failed"):
        yield result.check, "blocker", CONFIG_PATH, None, result.summary, ""
    for each in verdict.findings:
        severity = "major" if each.refuses else "minor"
        yield each.kind, severity, each.path, each.line, f"{each.title}: {each.summary}", each.old + each.new
    if verdict.proof and verdict.proof.proof == "unknown":
        yield "proof", "info", CONFIG_PATH, None, f"The proof is unknown: {verdict.proof.summary}", ""
    for line in not_checked(verdict):
        yield "not_checked", "info", CONFIG_PATH, None, f"Not checked: {line}", ""
