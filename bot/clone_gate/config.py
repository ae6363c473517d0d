"""Chooses the config that a change is gated with, so that the change cannot choose its own checks."""

import os
from dataclasses import dataclass
from pathlib import Path

from gitbeat.bot.clone_gate.base import Base
from gitbeat.bot.clone_gate.branches import short_name
from gitbeat.bot.clone_gate.request import Request
from gitbeat.core import yamlfile
from gitbeat.core.authored import parse
from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.problems import Invalid
from gitbeat.core.workspace.checkout import Checkout


@dataclass(frozen=True)
class ChosenConfig:
    config: Config | None  # with none, the commands are to be inferred
    notes: list[str]


@dataclass(frozen=True)
class _Source:
    content: bytes | None
    place: str  # it follows "the config"
    file: str = CONFIG_PATH


def choose_config(checkout: Checkout, request: Request, base: Base, head: str) -> ChosenConfig:
    if request.config_file:
        source = _named(request.config_file)
    elif request.trusts_checkout and _is_uncommitted(checkout):
        source = _Source((checkout.root / CONFIG_PATH).read_bytes(), "that is uncommitted in your checkout")
    else:
        source = _committed(checkout, base, head)
    if source.content is None:
        config = None
        note = (
            f"There is no config {source.place}, so the commands are those that `gitbeat init` would write."
        )
    else:
        config = _parsed(source)
        note = f"The config {source.place} was used."
    return ChosenConfig(config, [note, *_change_notes(checkout, base, head, source)])


def _named(file: Path) -> _Source:
    try:
        return _Source(file.read_bytes(), f"in {file}", str(file))
    except OSError as error:
        raise UsageError(f"--config cannot read {file}: {error.strerror}. Name a YAML file.") from None


def _committed(checkout: Checkout, base: Base, head: str) -> _Source:
    at_base = _Source(checkout.read(base.commit, CONFIG_PATH), f"at the base ({base.commit[:7]})")
    if not base.default_branch:
        return at_base
    # The default branch may hold some of the change already, and with it a config that the change brought.
    shared = checkout.merge_base(base.default_branch, head)
    holds_some = shared and not checkout.is_ancestor(shared, base.commit)
    if shared and holds_some and checkout.read(shared, CONFIG_PATH) != at_base.content:
        return at_base
    return _Source(checkout.read(base.default_branch, CONFIG_PATH), f"on {short_name(base.default_branch)}")


def _is_uncommitted(checkout: Checkout) -> bool:
    """Return whether the checkout has a config that did not come from its HEAD."""
    file = checkout.root / CONFIG_PATH
    if not file.is_file():
        return False
    if not checkout.resolve("HEAD"):
        return True
    # A commit can also put a file there through a link, a submodule, or a name in other capitals.
    committed = {path.casefold(): path for path in checkout.files("HEAD")}
    if os.path.split(CONFIG_PATH)[0] in committed:
        return False
    path = committed.get(CONFIG_PATH)
    if not path:
        return True
    content = checkout.read("HEAD", path)
    if file.is_symlink():
        return content != bytes(file.readlink())
    if content == file.read_bytes():
        return False
    # git may have converted the file as it checked it out, such as its line ends.
    return checkout.git("hash-object", "--", path) != checkout.resolve(f"HEAD:{path}")


def _parsed(source: _Source) -> Config:
    try:
        return parse(yamlfile.read(source.content or b"", source.file), Config)
    except Invalid as error:
        raise GitbeatError(
            f"The config {source.place} is not valid:\n{error}\n"
            "Mend it there, or name another: `gitbeat gate --config FILE`."
        ) from None


def _change_notes(checkout: Checkout, base: Base, head: str, used: _Source) -> list[str]:
    old, new = checkout.read(base.commit, CONFIG_PATH), checkout.read(head, CONFIG_PATH)
    if new == old:
        return []
    if new is None:
        return [f"The change removes {CONFIG_PATH}."]
    does = f"The change {'adds' if old is None else 'edits'} {CONFIG_PATH}"
    if used.content is not None and new.splitlines() == used.content.splitlines():
        return [f"{does}."]
    file = checkout.root / CONFIG_PATH
    is_checked_out = file.is_file() and file.read_bytes().splitlines() == new.splitlines()
    step = "add" if is_checked_out else "check it out and add"
    flag = f"--config {os.path.relpath(file)}"
    return [f"{does}, and that version was not used. To use it, {step} `{flag}` to `gitbeat gate`."]
