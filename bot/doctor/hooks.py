"""The git hooks of this clone."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.hooks.layout import MARKER, NAMES
from gitbeat.hooks.managers import hooks_folder, lines_to_add

INSTALL = "gitbeat hooks install"
_MANAGERS_FILES = (".pre-commit-config.yaml", "*lefthook*.y*ml", ".overcommit.yml", ".husky/*")


def check(locator: ItemLocator) -> Iterator[Diagnosis]:
    checkout = locator.checkout
    folder = hooks_folder(checkout)
    hooks = [folder / name for name in NAMES]
    if lines_to_add(checkout):
        files = [*hooks, *(file for pattern in _MANAGERS_FILES for file in checkout.root.glob(pattern))]
        if any(re.search(r"gitbeat hooks run|id: gitbeat", _text(file)) for file in files):
            yield Diagnosis("ok", "hooks", "Another tool owns the hooks, and is set to run gitbeat's.")
        else:
            yield Diagnosis(
                "note", "hooks", "Another tool owns the hooks, and does not run gitbeat's.", INSTALL
            )
    elif not any(MARKER in _text(hook) for hook in hooks):
        yield Diagnosis(
            "note", "hooks", "They are not installed, so your own commits are not checked.", INSTALL
        )
    elif broken := [hook.name for hook in hooks if not _works(hook)]:
        text = f"Replaced, not executable, or left by a gitbeat that is gone: {', '.join(broken)}."
        yield Diagnosis("FAILED", "hooks", text, INSTALL)
    else:
        yield Diagnosis("ok", "hooks", f"{', '.join(NAMES)} are installed.")


def _works(hook: Path) -> bool:
    text = _text(hook)
    programs = (shlex.split(value)[0] for value in re.findall(r"(?m)^(?:python|launcher)=(.+)$", text))
    return MARKER in text and os.access(hook, os.X_OK) and all(Path(each).exists() for each in programs)


def _text(file: Path) -> str:
    return file.read_text(errors="replace") if file.is_file() else ""
