"""Whether the bot reaches GitHub, what it may do there, and whether it can push and sign."""

import secrets
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from gitbeat.bot import keys, wiring
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.app import Installation
from gitbeat.bot.github.credential import Credential
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.bot.github.manifest import PERMISSIONS
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.heartbeat.forge import Refused
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.store import Move, PushRefused, Store


def check_access(locator: ItemLocator) -> Iterator[Diagnosis]:
    settings = locator.settings
    if not locator.repo:
        yield Diagnosis(
            "skipped",
            "github",
            f"This clone has no `origin` on {settings.github_server_url}, so work is local.",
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


def check_push_to_clone(locator: ItemLocator) -> Iterator[Diagnosis]:
    fix = f"Make {locator.checkout.git_dir} writable, and look at its hooks."
    yield _try(locator.local_store(), "This clone", fix)


def check_push_to_github(locator: ItemLocator) -> Iterator[Diagnosis]:
    assert locator.repo
    fix = "The bot needs Contents: write, and no rule may forbid refs/gitbeat/."
    yield _try(wiring.github_store(locator.settings, locator.repo), locator.repo, fix)


def _try(store: Store, where: str, fix: str) -> Diagnosis:
    """Push a real ref where the logs go, and remove it."""
    ref = f"refs/gitbeat/doctor/{secrets.token_hex(8)}"
    commit = store.commit(store.git("mktree"), [], "gitbeat doctor\n", timeless=True)
    try:
        store.push({ref: Move(None, commit)})
    except PushRefused as refusal:
        return Diagnosis("FAILED", "push", f"{where} refused a ref under refs/gitbeat/.", fix, str(refusal))
    try:
        store.delete(ref)
    except PushRefused as refusal:
        fix = f"git push {store.remote.url} --delete {ref}"
        return Diagnosis("note", "push", f"{where} took {ref}, and would not remove it.", fix, str(refusal))
    return Diagnosis("ok", "push", f"{where} took a ref under refs/gitbeat/, and removed it again.")


def check_signing(locator: ItemLocator) -> Iterator[Diagnosis]:
    if not (key := locator.settings.gitbeat_signing_key):
        yield Diagnosis("skipped", "signing", "Commits are not signed, since GITBEAT_SIGNING_KEY is not set.")
    elif email := keys.signer(key).email:
        yield Diagnosis("ok", "signing", f"Commits are signed as {email}.")
    else:
        fix = "Set GIT_COMMITTER_NAME and GIT_COMMITTER_EMAIL to those of the key's account."
        yield Diagnosis(
            "note", "signing", "Commits are signed, but GitHub will show them as Unverified.", fix
        )
