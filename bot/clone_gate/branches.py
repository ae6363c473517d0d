"""Finds the branches that a change may have grown from. Each is given as a full ref."""

from gitbeat.core.workspace.checkout import Checkout

_REMOTES = ("upstream", "origin")
_USUAL_NAMES = ("main", "master", "trunk", "develop", "development", "dev", "default")


def short_name(ref: str) -> str:
    return ref.removeprefix("refs/remotes/").removeprefix("refs/heads/")


def remote_defaults(checkout: Checkout) -> list[str]:
    """Return the default branches of `upstream` and `origin`, in that order."""
    found = [_default_of(checkout, remote) for remote in _REMOTES]
    return [ref for ref in found if ref]


def local_default(checkout: Checkout) -> list[str]:
    """Return the local default branch or, if there is none, those of remotes with other names."""
    branches = _branches(checkout, "refs/heads/")
    for name in _likely_names(checkout):
        if name in branches:
            return [f"refs/heads/{name}"]
    remotes = checkout.git("remote").splitlines()
    if len(branches) == 1 and not remotes:
        return [f"refs/heads/{branches[0]}"]
    found = [_default_of(checkout, remote) for remote in remotes]
    return [ref for ref in found if ref]


def local_branch(checkout: Checkout, name: str) -> str:
    """Return the local branch that `name` stands for. It is empty for a tag, an id or a detached HEAD."""
    options = ("--quiet", "--verify", "--symbolic-full-name", "--end-of-options")
    ref = checkout.git.attempt("rev-parse", *options, name).text
    return short_name(ref) if ref.startswith("refs/heads/") else ""


def tracked_by(checkout: Checkout, branch: str) -> list[str]:
    """Return the branch that this one tracks, unless that is its own pushed copy."""
    if not branch:
        return []
    ref = checkout.git("for-each-ref", "--format=%(upstream)", f"refs/heads/{branch}")
    if not ref or not checkout.resolve(ref) or _is_pushed_copy(checkout, branch, ref):
        return []
    return [ref]


def _is_pushed_copy(checkout: Checkout, branch: str, ref: str) -> bool:
    remote = checkout.setting(f"branch.{branch}.remote")
    if remote == ".":
        return False
    name = short_name(checkout.setting(f"branch.{branch}.merge"))
    if name == branch:
        pushes_to = checkout.setting(f"branch.{branch}.pushRemote") or checkout.setting("remote.pushDefault")
        return pushes_to in ("", remote) or _was_pushed(checkout, ref)
    # It was pushed under another name if this clone pushed it, and no local branch has that name.
    return not checkout.resolve(f"refs/heads/{name}") and _was_pushed(checkout, ref)


def _was_pushed(checkout: Checkout, ref: str) -> bool:
    return "update by push" in checkout.git.attempt("reflog", "show", "--format=%gs", ref, "--").text


def _default_of(checkout: Checkout, remote: str) -> str | None:
    prefix = f"refs/remotes/{remote}/"
    branches = _branches(checkout, prefix)
    if not branches:
        return None
    for name in (_head_of(checkout, remote), *_likely_names(checkout)):
        if name in branches:
            return prefix + name
    # A remote's only branch is its default, unless it is just the work that was pushed or cloned.
    is_only_work = branches == [local_branch(checkout, "HEAD")]
    has_local_default = any(checkout.resolve(f"refs/heads/{name}") for name in _USUAL_NAMES)
    if len(branches) == 1 and not is_only_work and not has_local_default:
        return prefix + branches[0]
    return None


def _likely_names(checkout: Checkout) -> list[str]:
    heads = [_head_of(checkout, remote) for remote in checkout.git("remote").splitlines()]
    return [*heads, checkout.setting("init.defaultBranch"), *_USUAL_NAMES]


def _head_of(checkout: Checkout, remote: str) -> str:
    prefix = f"refs/remotes/{remote}/"
    return checkout.git.attempt("symbolic-ref", "--quiet", f"{prefix}HEAD").text.removeprefix(prefix)


def _branches(checkout: Checkout, prefix: str) -> list[str]:
    refs = checkout.git("for-each-ref", "--format=%(refname)", prefix).splitlines()
    return [ref.removeprefix(prefix) for ref in refs if ref != f"{prefix}HEAD"]
