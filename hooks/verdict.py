"""Runs the guard on one tree, with that tree's config."""

import os
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from gitbeat.core.config import CONFIG_PATH, DerivedRule, load_config
from gitbeat.core.paths import is_glob
from gitbeat.core.plan.guard import guard
from gitbeat.core.problems import Invalid, Problem
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.version import InGit
from gitbeat.hooks.layout import HOME
from gitbeat.hooks.scratch import reruns


def problems_in(checkout: Checkout, tree: str, changed: Collection[str], before: str | None) -> list[Problem]:
    problems = []
    try:
        rules = load_config(checkout.read(tree, CONFIG_PATH)).derived
    except Invalid as invalid:
        rules = []
        if CONFIG_PATH in changed:
            problems = invalid.problems
        else:  # Someone else's mistake must not stop this commit.
            print(f"{invalid}\nUntil that is fixed, `derived` rules are not checked.", file=sys.stderr)
    remember(checkout, tree, rules)
    if CONFIG_PATH in changed:
        # A new rule has never been checked, so its sources count as changed.
        known = rules_at(checkout, before) if before else []
        changed = {*changed, *(source for rule in rules if rule not in known for source in rule.sources)}
    with reruns(checkout, tree) as rerun:
        return problems + guard(InGit(checkout, tree), changed, rules, rerun)


def rules_at(checkout: Checkout, tree: str) -> list[DerivedRule]:
    try:
        return load_config(checkout.read(tree, CONFIG_PATH)).derived
    except Invalid:
        return []


def remember(checkout: Checkout, tree: str, rules: Sequence[DerivedRule]) -> None:
    """Tells the shell which paths the rules guard, so that it need not start Python to ask."""
    folder = checkout.git_dir / HOME / "watched"
    if rules and folder.is_dir() and (config := checkout.resolve(f"{tree}:{CONFIG_PATH}")):
        # Moved into place whole, since a hook in another worktree may be reading.
        draft = folder / f"{os.getpid()}.draft"
        with suppress(OSError):  # without it the hooks are only slower
            draft.write_bytes(os.fsencode(f'set -- "$@" {shlex.join(_pathspecs(rules))}\n'))
            draft.replace(folder / config)


def _pathspecs(rules: Sequence[DerivedRule]) -> Iterator[str]:
    for entry in (entry for rule in rules for entry in (*rule.sources, *rule.outputs)):
        if is_glob(entry):
            pattern = entry.replace("[", r"\[")
            yield from (f":(glob){pattern}", f":(glob){pattern}/**")
        else:
            yield f":(literal){entry}"
