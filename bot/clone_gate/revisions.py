"""Reads the commits and ranges that people type."""

import re
from dataclasses import replace

from gitbeat.bot.clone_gate.request import Request
from gitbeat.core.errors import UsageError
from gitbeat.core.workspace.checkout import Checkout

DEEPEN = (
    "This clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or give actions/checkout `fetch-depth: 0`."
)


def with_range_split(checkout: Checkout, request: Request) -> Request:
    """Turn `A..B` or `A...B` into the commit B and the base A. As in git, an end that is left out is HEAD."""
    if not request.commit or ".." not in request.commit or find_commit(checkout, request.commit):
        return request
    if request.base:
        raise UsageError(f"`{request.commit}` names a base already. Leave out --base, or name one commit.")
    base, commit = re.split(r"\.{2,3}", request.commit, maxsplit=1)
    return replace(request, commit=commit or "HEAD", base=base or "HEAD")


def find_commit(checkout: Checkout, name: str) -> str | None:
    found = checkout.resolve(name)
    # git answers `^main` with an id that still has the caret.
    if not found or found.startswith("^"):
        return None
    return checkout.resolve(f"{found}^{{commit}}")


def require_commit(checkout: Checkout, name: str) -> str:
    if commit := find_commit(checkout, name):
        return commit
    if name == "HEAD":
        raise UsageError("This repository has no commit yet, so there is nothing to compare with. Make one.")
    problem = f"`{name}` is no commit, branch or tag in this clone."
    for remote in checkout.git("remote").splitlines():
        if checkout.resolve(f"{remote}/{name}"):
            raise UsageError(f"{problem} Did you mean {remote}/{name}?")
    if checkout.is_shallow():
        raise UsageError(f"{problem} Check its spelling. {DEEPEN}")
    raise UsageError(f"{problem} Check its spelling, or fetch it.")
