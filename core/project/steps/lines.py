"""Joins steps into one shell line."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from gitbeat.core.project.steps.step import SECRET, UNKNOWN, Step

# What CI sets for its own tools and logs, and not for the code under test.
_FOR_CI = re.compile(
    r"(?i)version|colou?r|cache|token|secret|coverage|^(?:CI|PATH|HOME|OS|PYTHON|NODE|TERM|RUSTFLAGS|PYTEST_ADDOPTS)$"
    r"|^GO(?:PATH|BIN|ROOT|PROXY)$"
    r"|^(?:PIP|UV|TOX|NOX|GITHUB|GH|NPM|YARN|POETRY|PDM|HATCH|TURBO|HUSKY|SETUPTOOLS|CARGO|DOTNET|RUFF|CMAKE|CIBW|GITBEAT)"
    r"|^PYTHON(?:_GIL|DONTWRITEBYTECODE|UNBUFFERED)"
)


def folded(steps: Sequence[Step]) -> list[Step]:
    """A script takes the place of its steps where all of them are wanted as they are, so it can be edited later."""
    counts = Counter(call for step in steps for call in step.calls)
    found: list[Step] = []
    seen = set()
    for step in steps:
        call = next((call for call in step.calls if counts[call] == call.size), None)
        if call and call not in seen:
            seen.add(call)
            found.append(replace(call.step, env=step.env))
        elif not call and not step.opaque:
            found.append(step)
    return found


def line(steps: Sequence[Step], folder: str, path: Sequence[str]) -> str:
    """To be run in `folder`, with the folders of `path` first on PATH."""
    parts = [part for part, _ in groupby(_part(step, folder) for step in steps)]
    if not path:
        return " && ".join(parts)
    setting = f'PATH="{":".join(path)}:$PATH"'
    is_simple = len(steps) == 1 and steps[0].folder == folder and not steps[0].feed
    is_simple = is_simple and "&&" not in parts[0]
    return f"{setting} {parts[0]}" if is_simple else " && ".join([f"export {setting}", *parts])


def within(folder: str, text: str) -> str:
    return text if folder == "." else f"(cd {shlex.quote('./' * folder.startswith('-') + folder)} && {text})"


def is_writable(step: Step) -> bool:
    """Whether it fits on one line of the config, and can mean there only what it meant where it was found."""
    words = [*step.words, *step.assignments, step.folder]
    return all(word.isprintable() and word not in ("'", '"', "\\") for word in words)


def _part(step: Step, folder: str) -> str:
    words = [*_variables(step), *step.assignments, *step.words]
    if step.feed:
        words = [step.feed, *["env"] * (len(words) > len(step.words)), *words]
    return within(posixpath.relpath(step.folder, folder), " ".join(words))


def _variables(step: Step) -> Iterator[str]:
    for name, value in dict(step.env).items():
        is_known = value.isprintable() and not re.search(f"[${UNKNOWN}{SECRET}]", value)
        if value and is_known and re.fullmatch(r"[A-Z_][A-Z\d_]*", name) and not _FOR_CI.search(name):
            yield f"{name}={shlex.quote(value)}"
