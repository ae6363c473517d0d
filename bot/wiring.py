"""Builds a Runner from the operator's settings."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gitbeat.bot import keys, sandboxing
from gitbeat.bot.github.credential import REPO_NAME, Credential
from gitbeat.bot.github.store import GitHubStore
from gitbeat.bot.holder import process_is_gone, this_process
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.heartbeat.forge import Forge
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.shapes import Holder
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.mounts import INSTALLER_SETTINGS
from gitbeat.core.workspace.passed_variables import hide_settings_file, hide_variables
from gitbeat.core.workspace.signing import Signer
from gitbeat.core.workspace.store import Remote, Store, store_id

# PyGithub is slow to import, and a local run has no use for it.
if TYPE_CHECKING:
    from gitbeat.bot.github.app import App

CLONE_RECORD = "clone"  # In a local store, this links to the clone's git folder.


def has_github(settings: Settings) -> bool:
    return bool(settings.github_token or settings.gitbeat_app_id or settings.gitbeat_app_key)


def github_token(settings: Settings) -> str:
    """Return the token, which is empty with only an App. Raise unless there is one of the two."""
    if not (_app(settings) or settings.github_token):
        raise GitbeatError(
            "gitbeat has no way in to GitHub. Set GITHUB_TOKEN, or GITBEAT_APP_ID and GITBEAT_APP_KEY."
        )
    return settings.github_token.get_secret_value() if settings.github_token else ""


def github_credential(settings: Settings, repo: str, redact: Redactor) -> Credential:
    """Return the App's credential or else GITHUB_TOKEN, which is often set for other programs."""
    if not REPO_NAME.fullmatch(repo):
        raise UsageError(f"`{repo}` is not a repository's name. Give it as owner/name.")
    if app := _app(settings):
        from gitbeat.bot.github.app import Installation

        return Installation(app, repo, redact.learn)
    return Credential(github_token(settings))


def _app(settings: Settings) -> "App | None":
    app_id, key = settings.gitbeat_app_id, settings.gitbeat_app_key
    if not (app_id or key):
        return None
    if not (app_id and key):
        missing = "GITBEAT_APP_KEY" if app_id else "GITBEAT_APP_ID"
        raise GitbeatError(f"An App needs both its id and its key. Set {missing}.")
    if not re.fullmatch(r"[\w.]{1,40}", app_id, re.ASCII):
        raise GitbeatError("GITBEAT_APP_ID must be the App ID or the Client ID from the App's settings.")
    from gitbeat.bot.github.app import shared_app

    return shared_app(settings.github_api_url, app_id, keys.read_key("GITBEAT_APP_KEY", key))


def redactor(settings: Settings) -> Redactor:
    redact = Redactor(settings.secrets())
    hide_variables(redact, sandboxing.passed_variables(settings))
    for file in INSTALLER_SETTINGS:
        hide_settings_file(redact, file)
    for key in filter(None, (settings.gitbeat_app_key, settings.gitbeat_signing_key)):
        # Whoever needs a key that cannot be read says so.
        with contextlib.suppress(GitbeatError):
            text = keys.read_key("A key", key)
            # Each line is learned too, since output may be cut or indented.
            for part in (text, *re.findall(r"(?m)^[\w+/=]{20,}$", text)):
                redact.learn(part)
    return redact


def known_repos(settings: Settings, *, ask: bool = True) -> list[str]:
    """Return the repositories that are named or have sent a delivery and, if GitHub may be asked, the App's."""
    seen = [
        f"{marker.parent.parent.name}/{marker.parent.name}" for marker in _stores(settings).glob("*/*/id")
    ]
    installed = [repo.lower() for repo in app.repositories()] if ask and (app := _app(settings)) else []
    named = {*settings.repos, *seen, *installed}
    return sorted(repo for repo in named if REPO_NAME.fullmatch(repo) and settings.serves(repo))


def _stores(settings: Settings) -> Path:
    return settings.home / "github" / (urlsplit(settings.github_server_url).hostname or "server")


def github_store(settings: Settings, repo: str) -> Store:
    return _github_store(settings, repo, github_credential(settings, repo, Redactor()))


def _github_store(settings: Settings, repo: str, credential: Credential) -> Store:
    url = f"{settings.github_server_url.rstrip('/')}/{repo}.git"
    return GitHubStore(
        _stores(settings) / repo.lower(), url, credential, _signer(settings), settings.gitbeat_git_timeout
    )


def _signer(settings: Settings) -> Callable[[], Signer] | None:
    return partial(keys.signer, settings.gitbeat_signing_key) if settings.gitbeat_signing_key else None


def github_runner(settings: Settings, repo: str, *, in_a_terminal: bool = False) -> Runner:
    """Return a runner for one wake. Its forge remembers permissions, and PyGithub's client serves one thread."""
    from gitbeat.bot.github.api import Api
    from gitbeat.bot.github.attachments import GitHubAttachments
    from gitbeat.bot.github.forge import GitHubForge

    redact = redactor(settings)
    credential = github_credential(settings, repo, redact)
    forge = GitHubForge(Api(settings.github_api_url, credential), repo)
    has_finished = cache(forge.run_has_finished)

    def is_dead(other: Holder) -> bool:
        return process_is_gone(other) or bool(other.actions_run and has_finished(other.actions_run))

    return replace(
        _runner(settings, _github_store(settings, repo, credential), forge, forge.default_branch, redact),
        sandbox=cache(partial(sandboxing.sandbox, settings, unattended=not in_a_terminal)),
        is_dead=is_dead,
        attachments=GitHubAttachments(settings.github_server_url, settings.github_api_url, repo, credential),
    )


def local_store(settings: Settings, git_dir: Path, object_format: str) -> Store:
    """Return the clone's store, and note for pruning that it is in use."""
    name = hashlib.sha256(bytes(git_dir)).hexdigest()[:16]
    remote = Remote(str(git_dir), object_format=object_format)
    store = Store(settings.home / "local" / name, remote, _signer(settings), settings.gitbeat_git_timeout)
    record = store.root / CLONE_RECORD
    with contextlib.suppress(FileExistsError):
        record.symlink_to(git_dir)
    os.utime(store.root / "id")
    return store


def held_stores(settings: Settings) -> list[Store]:
    """Return every store under GITBEAT_HOME, with no remote."""
    markers = (*settings.home.glob("github/*/*/*/id"), *settings.home.glob("local/*/id"))
    roots = sorted(marker.parent for marker in markers if store_id(marker.parent))
    return [Store(root, Remote(""), git_seconds=settings.gitbeat_git_timeout) for root in roots]


def local_runner(settings: Settings, store: Store, current_branch: Callable[[], str]) -> Runner:
    return _runner(settings, store, None, current_branch, redactor(settings))


def _runner(
    settings: Settings, store: Store, forge: Forge | None, default_branch: Callable[[], str], redact: Redactor
) -> Runner:
    if store.signer:
        store.signer()  # A bad key must show before any work is paid for.
    return Runner(
        store=store,
        forge=forge,
        default_branch=default_branch,
        planner=settings.model("planner"),
        executor=settings.model("executor"),
        sandbox=cache(lambda: sandboxing.sandbox(settings)),
        redact=redact,
        holder=this_process(store.id),
        is_dead=process_is_gone,
        parallel=settings.gitbeat_parallel,
        max_usd=settings.gitbeat_max_usd,
    )
