"""Whether the bot gets in to GitHub, and what it may do there."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from gitbeat.bot import wiring
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.app import Installation
from gitbeat.bot.github.credential import Credential
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.bot.github.manifest import PERMISSIONS
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.heartbeat.forge import Refused
from gitbeat.core.log.secrets import Redactor


def check_access(locator: ItemLocator) -> Iterator[Diagnosis]:
    settings = locator.settings
    if not locator.repo:
        yield Diagnosis(
            "skipped", "github", f"`origin` is not on {settings.github_server_url}, so work is local."
        )
    elif not wiring.has_github(settings):
        fix = "Set GITHUB_TOKEN, or run: gitbeat app create"
        yield Diagnosis("note", "github", f"There is no way in to {locator.repo}, so work is local.", fix)
    else:
        credential, api = _connect(locator)
        GitHubForge(api, locator.repo).default_branch()
        who = f"The App {settings.gitbeat_app_id}" if isinstance(credential, Installation) else "GITHUB_TOKEN"
        yield Diagnosis("ok", "github", f"{who} reaches {locator.repo}.")


def check_permissions(locator: ItemLocator) -> Iterator[Diagnosis]:
    assert locator.repo
    credential, api = _connect(locator)
    if isinstance(credential, Installation):
        granted = credential.permissions()
        held = {name: granted.get(name) in (each.level, "write") for name, each in PERMISSIONS.items()}
        fix = "Add it in the App's settings, then accept the change on its installation."
    else:
        held = _probe(api, locator.repo)
        fix = f"Give it to GITHUB_TOKEN, whose account needs write access to {locator.repo}."
    if present := [str(PERMISSIONS[name]) for name in held if held[name]]:
        yield Diagnosis("ok", "permissions", f"{', '.join(present)}.")
    for each in (PERMISSIONS[name] for name in held if not held[name]):
        if each.without:
            yield Diagnosis("note", "permissions", f"Without {each}, {each.without}.", fix)
        else:
            yield Diagnosis("FAILED", "permissions", f"The bot lacks {each}.", fix)


def _connect(locator: ItemLocator) -> tuple[Credential, Api]:
    assert locator.repo
    credential = wiring.github_credential(locator.settings, locator.repo, Redactor())
    return credential, Api(locator.settings.github_api_url, credential)


def _probe(api: Api, repo: str) -> dict[str, bool]:
    """GitHub does not list a token's permissions. It checks them before a body, and an empty one makes nothing."""
    branch = quote(GitHubForge(api, repo).default_branch(), safe="")
    head = api.json("read the default branch", "GET", f"/repos/{repo}/commits/{branch}")["sha"]
    allows = partial(_allows, api, repo)
    return {
        "issues": allows("POST", "issues"),
        "pull_requests": allows("POST", "pulls"),
        "statuses": allows("POST", f"statuses/{head}"),
        "checks": allows("GET", f"commits/{head}/check-runs"),
    }


def _allows(api: Api, repo: str, method: str, path: str) -> bool:
    try:
        api.json("try a permission", method, f"/repos/{repo}/{path}", {} if method == "POST" else None)
    except Refused as refusal:
        return refusal.status == 422
    return True
