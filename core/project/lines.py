"""Joins steps into one shell line."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from gitbeat.core.languages.shell import within
from gitbeat.core.languages.steps.step import SECRET, UNKNOWN, ShellStep

# CI sets these for its own tools and logs, and not for the code under test.
_FOR_CI = re.compile(
    r"(?i)version|colou?r|cache|token|secret|coverage|^(?:CI|PATH|HOME|OS|PYTHON|NODE|TERM|RUSTFLAGS|PYTEST_ADDOPTS)$"
    r"|^GO(?:PATH|BIN|ROOT|PROXY)$"
    r"|^(?:PIP|UV|TOX|NOX|GITHUB|GH|NPM|YARN|POETRY|PDM|HATCH|TURBO|HUSKY|SETUPTOOLS|CARGO|DOTNET|RUFF|CMAKE|CIBW|GITBEAT)"
    r"|^PYTHON(?:_GIL|DONTWRITEBYTECODE|UNBUFFERED)"
)


def folded(steps: Sequence[ShellStep]) -> list[ShellStep]:
    """Put a script in the place of its steps where all of them are wanted as they are, so it can be edited later."""
    counts = Counter(caller for step in steps for caller in step.callers)
    found: list[ShellStep] = []
    seen = set()
    for step in steps:
        caller = next((each for each in step.callers if counts[each] == each.size), None)
        if caller and caller not in seen:
            seen.add(caller)
            found.append(replace(caller.step, env=step.env))
        elif not caller and not step.opaque:
            found.append(step)
    return found


def line(steps: Sequence[ShellStep], folder: str, path: Sequence[str]) -> str:
    """Return the line to run in `folder`, with the folders of `path` first on PATH."""
    parts = [part for part, _ in groupby(_part(step, folder) for step in steps)]
    if not path:
        return " && ".join(parts)
    setting = f'PATH="{":".join(path)}:$PATH"'
    is_simple = len(steps) == 1 and steps[0].folder == folder and not steps[0].feed
    is_simple = is_simple and "&&" not in parts[0]
    return f"{setting} {parts[0]}" if is_simple else " && ".join([f"export {setting}", *parts])


def is_writable(step: ShellStep) -> bool:
    """Return whether it fits on one line of the config, and can mean there only what it meant where it was found."""
    words = [*step.words, *step.assignments, step.folder]
    return all(word.isprintable() and word not in ("'", '"', "\\") for word in words)


def _part(step: ShellStep, folder: str) -> str:
    before = [*_variables(step), *step.assignments]
    if step.feed:
        before = [step.feed, "env", *before] if before else [step.feed]
    return within(posixpath.relpath(step.folder, folder), " ".join([*before, *step.words]))


def _variables(step: ShellStep) -> Iterator[str]:
    for name, value in dict(step.env).items():
        is_known = value.isprintable() and not re.search(f"[${UNKNOWN}{SECRET}]", value)
        if value and is_known and re.fullmatch(r"[A-Z_][A-Z\d_]*", name) and not _FOR_CI.search(name):
            yield f"{name}={shlex.quote(value)}"
