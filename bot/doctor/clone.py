"""This clone: its config, the sandbox, its hooks, and ops that nothing will ever finish."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from gitbeat.bot import sandboxing
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.loop import wake
from gitbeat.core.log.events import Opened
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ops import orphans
from gitbeat.core.log.ref import read_events
from gitbeat.core.text import count
from gitbeat.hooks.layout import MARKER, NAMES
from gitbeat.hooks.managers import hooks_folder, lines_to_add

INSTALL = "gitbeat hooks install"
_MANAGERS_FILES = (".pre-commit-config.yaml", "*lefthook*.y*ml", ".overcommit.yml", ".husky/*")


def check_config(locator: ItemLocator) -> Iterator[Diagnosis]:
    locator.checkout.config()
    if (locator.checkout.root / CONFIG_PATH).exists():
        yield Diagnosis("ok", "config", f"{CONFIG_PATH} is valid.")
    else:
        yield Diagnosis("note", "config", f"There is no {CONFIG_PATH}, so the defaults hold.", "gitbeat init")


def check_sandbox(locator: ItemLocator) -> Iterator[Diagnosis]:
    sandboxing.require_sandbox(locator.settings, unattended=False)
    if locator.settings.gitbeat_sandbox == "none":
        text = "It is off: the repository's code can reach your files and the network."
        yield Diagnosis("note", "sandbox", text, "Install bubblewrap, and unset GITBEAT_SANDBOX.")
    else:
        yield Diagnosis("ok", "sandbox", "bubblewrap works.")


def check_hooks(locator: ItemLocator) -> Iterator[Diagnosis]:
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


def close_orphans(locator: ItemLocator) -> Iterator[Diagnosis]:
    clean = True
    for item, (source, head) in locator.logs().items():
        try:
            if not (found := orphans(fold(read_events(source, head)))):
                continue
            runner = locator.runner(on_github=source is not locator.checkout)
            left = orphans(wake(runner, Opened(item=item, title=""), beats=0).state)
        except GitbeatError as error:
            yield Diagnosis("FAILED", "ops", f"{item}: {error}")
        else:
            if left:
                yield Diagnosis(
                    "note", "ops", f"{item} has a command waiting, and keeps its orphaned ops for now."
                )
            else:
                yield Diagnosis("ok", "ops", f"Closed {count(len(found), 'orphaned op')} of {item}.")
        clean = False
    if clean:
        yield Diagnosis("ok", "ops", "No work was left half recorded.")
