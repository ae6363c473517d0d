"""The signing key, and the committer that goes with it."""

from collections.abc import Iterator

from gitbeat.bot import keys
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator


def check(locator: ItemLocator) -> Iterator[Diagnosis]:
    if not (key := locator.settings.gitbeat_signing_key):
        yield Diagnosis("skipped", "signing", "Commits are not signed, since GITBEAT_SIGNING_KEY is not set.")
    elif email := keys.signer(key).email:
        yield Diagnosis("ok", "signing", f"Commits are signed as {email}.")
    else:
        fix = "Set GIT_COMMITTER_NAME and GIT_COMMITTER_EMAIL to those of the key's account."
        yield Diagnosis(
            "note", "signing", "Commits are signed, but GitHub will show them as Unverified.", fix
        )
