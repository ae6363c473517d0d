"""Binds a package to today's code, by following what git says has moved since the plan was written."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from gitbeat.core.paths import is_glob, with_folders
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.workspace.repository import Repository


@dataclass(frozen=True)
class Binding:
    package: WorkPackage  # with today's paths
    moved: Mapping[str, str]
    lost: list[str]  # what plain code cannot place


def bind(
    repository: Repository, plan_base: str, head: str, package: WorkPackage, rebound: Mapping[str, str]
) -> Binding:
    """`rebound` holds where the planner has said that lost paths went."""
    listing = repository.listing(head)
    now = listing.folders.union(listing.entries)
    # A squash or a rewrite can leave the plan's base behind. Every path is still checked against the head.
    known = plan_base != head and repository.has(plan_base)
    changes = repository.changes(plan_base, head) if known else []
    renames = {change.old_path: change.path for change in changes if change.status == "R"}
    before = with_folders([change.old_path for change in changes if change.status != "A"])
    moved, lost = {}, []
    for path in dict.fromkeys([*package.owned_files, *package.create_intent]):
        if is_glob(path) or path in now:
            continue
        is_new = any(new == path or new.startswith(f"{path}/") for new in package.create_intent)
        folder = posixpath.dirname(path)
        if is_new and (not folder or folder in now or folder not in before):
            continue
        if (
            found := rebound.get(path)
            or renames.get(path)
            or _with_its_folder(folder if is_new else path, path, renames)
        ):
            moved[path] = found
        else:
            lost.append(path)
    owned = package.owned
    for old, new in renames.items():
        mentioned = any(old in (criterion.verify or "") for criterion in package.prompt.acceptance)
        if old not in now and (old in owned or mentioned):
            moved.setdefault(old, new)
    # A `verify` follows a file only where git saw it move. The planner's word never changes one.
    return Binding(
        _with_paths(package, moved, {old: new for old, new in moved.items() if old not in rebound}, now),
        moved,
        lost,
    )


def _with_its_folder(folder: str, path: str, renames: Mapping[str, str]) -> str | None:
    """Where `path` belongs, if all that left `folder` went to one place."""
    tails = {old: old.removeprefix(folder) for old in renames if old.startswith(f"{folder}/")}
    homes = {renames[old].removesuffix(tail) for old, tail in tails.items() if renames[old].endswith(tail)}
    return homes.pop() + path.removeprefix(folder) if len(homes) == 1 else None


def _with_paths(
    package: WorkPackage, moved: Mapping[str, str], followed: Mapping[str, str], now: frozenset[str]
) -> WorkPackage:
    if not moved:
        return package
    bound = package.model_copy(
        update={"owned_files": [moved.get(path, path) for path in package.owned_files]}
    )
    was_owned, is_owned = package.owned, bound.owned
    strays = [new for old, new in moved.items() if old in was_owned and new not in is_owned]
    new = [moved.get(path, path) for path in package.create_intent] + [
        path for path in moved.values() if path not in now
    ]
    acceptance = [
        criterion.model_copy(update={"verify": _renamed(criterion.verify, followed)})
        for criterion in package.prompt.acceptance
    ]
    return bound.model_copy(
        update={
            "owned_files": list(dict.fromkeys(bound.owned_files + strays)),
            "create_intent": list(dict.fromkeys(new)),
            "prompt": package.prompt.model_copy(update={"acceptance": acceptance}),
        }
    )


def _renamed(verify: str | None, renames: Mapping[str, str]) -> str | None:
    # Whole paths only, and only to names that mean nothing to a shell. A folder's name may be a plain word.
    safe = {
        old: new for old, new in renames.items() if re.fullmatch(r"[\w./-]+", new) and re.search("[./]", old)
    }
    return verify and re.sub(r"[\w./-]+", lambda word: safe.get(word[0].removeprefix("./"), word[0]), verify)
