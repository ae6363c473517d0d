"""Really pushes a ref where the logs go, and removes it."""

import secrets
from collections.abc import Iterator

from gitbeat.bot import wiring
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.core.workspace.store import Move, PushRefused, Store


class _Remover(Store):
    """Nothing else in gitbeat deletes a remote's ref, so a Store cannot."""

    def remove(self, ref: str) -> str | None:
        """Returns git's refusal, if any."""
        output = self._transport("push", ["--quiet"], [f":{ref}"])
        return output.stderr if output.code else None


def check_clone(locator: ItemLocator) -> Iterator[Diagnosis]:
    yield _try(
        locator.local_store(),
        "This clone",
        f"Make {locator.checkout.git_dir} writable, and look at its hooks.",
    )


def check_github(locator: ItemLocator) -> Iterator[Diagnosis]:
    assert locator.repo
    fix = "The bot needs Contents: write, and no rule may forbid refs/gitbeat/."
    yield _try(wiring.github_store(locator.settings, locator.repo), locator.repo, fix)


def _try(store: Store, where: str, fix: str) -> Diagnosis:
    ref = f"refs/gitbeat/doctor/{secrets.token_hex(8)}"
    commit = store.commit(store.git("mktree"), [], "gitbeat doctor\n", timeless=True)
    try:
        store.push({ref: Move(None, commit)})
    except PushRefused as refusal:
        return Diagnosis("FAILED", "push", f"{where} refused a ref under refs/gitbeat/.", fix, str(refusal))
    if said := _Remover(store.root, store.remote).remove(ref):
        fix = f"git push {store.remote.url} --delete {ref}"
        return Diagnosis("note", "push", f"{where} took {ref}, and would not remove it.", fix, said)
    return Diagnosis("ok", "push", f"{where} took a ref under refs/gitbeat/, and removed it again.")
