"""Adds the hook to an agent's project settings, and takes it out, keeping all else that is there."""

import contextlib
import json
import re
import shlex
import sys
from pathlib import Path

from gitbeat.bot.agent_hooks.hosts import HOSTS, Host, Json
from gitbeat.bot.agent_hooks.session import folder_in
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.cleanup import remove

MOMENTS = ("start", "stop")
# These are keys of the clone's own git config, since the settings file may be shared and an agent may clean
# the environment.
PYTHON_KEY, UNCONFINED_KEY = "gitbeat.python", "gitbeat.unconfined"
_MARK = "gitbeat hooks agent "
_GONE = "gitbeat could not be started, so this turn was not checked. Run `gitbeat hooks install --agent {}` again."


class Unreadable(GitbeatError):
    """The message has the lines to add by hand."""


def install(checkout: Checkout, host: Host, *, unconfined: bool) -> None:
    file, original = checkout.root / host.file, _original(checkout, host)
    checkout.git("config", "--local", PYTHON_KEY, sys.executable)
    if unconfined:
        checkout.git("config", "--local", UNCONFINED_KEY, "true")
    content = file.read_bytes() if file.exists() else b""
    settings = _parsed(host, content)
    if _without_ours(settings) == settings:
        original.parent.mkdir(parents=True, exist_ok=True)
        original.write_bytes(content) if file.exists() else original.unlink(missing_ok=True)
    _write(file, _with_ours(host, _without_ours(settings)), content)


def uninstall(checkout: Checkout, host: Host) -> bool:
    """Return whether the hook was there. A file that nobody has edited since comes back byte for byte."""
    file, original = checkout.root / host.file, _original(checkout, host)
    content = file.read_bytes() if file.is_file() else b""
    if _MARK.encode() not in content:
        return False
    settings = _parsed(host, content)
    before = original.read_bytes() if original.exists() else None
    if _with_ours(host, _parsed(host, before or b"")) != settings:
        _write(file, _without_ours(settings), content)
    elif before is not None:
        file.write_bytes(before)
    else:
        file.unlink()
        for folder in Path(host.file).parents[:-1]:
            with contextlib.suppress(OSError):
                (checkout.root / folder).rmdir()
    original.unlink(missing_ok=True)
    return True


def forget_if_unused(checkout: Checkout) -> None:
    """Remove what the hooks kept in the clone, once no agent has one. All worktrees share the config."""
    if not _has_a_hook(checkout.root):
        remove(folder_in(checkout))
    listed = checkout.git("worktree", "list", "--porcelain", "-z").split("\0")
    roots = (Path(each.removeprefix("worktree ")) for each in listed if each.startswith("worktree "))
    if not any(map(_has_a_hook, [checkout.root, *roots])):
        for key in (PYTHON_KEY, UNCONFINED_KEY):
            checkout.git.attempt("config", "--local", "--unset", key)


def _has_a_hook(root: Path) -> bool:
    files = (root / host.file for host in HOSTS.values())
    return any(file.is_file() and _MARK.encode() in file.read_bytes() for file in files)


def _original(checkout: Checkout, host: Host) -> Path:
    """Return where the settings are kept as they were."""
    return folder_in(checkout) / f"{host.name}.json"


def _command(host: Host, moment: str) -> str:
    """Return a line that always exits with 0 and prints JSON, so that a lost gitbeat holds no agent back."""
    gone = shlex.quote(json.dumps(host.telling(_GONE.format(host.name))))
    own = f'"$(git config {PYTHON_KEY})" -E -P -m gitbeat.bot.agent_hooks {host.name} {moment}'
    return f'if [ -x "$(git config {PYTHON_KEY})" ]; then {own}; else {_MARK}{host.name} {moment}; fi || echo {gone}'


def _parsed(host: Host, content: bytes) -> Json:
    with contextlib.suppress(ValueError, RecursionError):
        settings = json.loads(content) if content.strip() else {}
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if isinstance(hooks, dict) and all(isinstance(hooks.get(event, []), list) for event in host.events):
            return dict(settings)
    lines = json.dumps(_with_ours(host, {}), indent=2)
    raise Unreadable(
        f"{host.file} is not plain JSON with a mapping of `hooks`, so nothing was changed. "
        f"These are gitbeat's lines, to add or remove by hand:\n\n{lines}"
    )


def _with_ours(host: Host, settings: Json) -> Json:
    hooks = dict(settings.get("hooks", {}))
    for event, moment in zip(host.events, MOMENTS, strict=True):
        hooks[event] = [*hooks.get(event, []), host.entry(_command(host, moment))]
    version = {} if host.is_nested else {"version": 1}
    return {**version, **settings, "hooks": hooks}


def _without_ours(value: Json) -> Json:
    """Return the settings less our hooks, and less any group or event that those leave empty."""

    def pruned(part: object) -> object:
        if isinstance(part, list):
            return [each for each in map(pruned, part) if each is not None] or None
        if not isinstance(part, dict):
            return part
        if any(isinstance(each, str) and _MARK in each for each in part.values()):
            return None
        kept = {key: pruned(each) if _MARK in json.dumps(each) else each for key, each in part.items()}
        kept = {key: each for key, each in kept.items() if each is not None or part[key] is None}
        return None if ("hooks" in part and "hooks" not in kept) or (part and not kept) else kept

    if _MARK not in json.dumps(value.get("hooks")):
        return value
    hooks = pruned(value["hooks"])
    return {key: hooks if key == "hooks" else each for key, each in value.items() if hooks or key != "hooks"}


def _write(file: Path, settings: Json, like: bytes) -> None:
    indent = re.search(rb"\n([ \t]+)", like)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", newline="\r\n" if b"\r\n" in like else "\n")
