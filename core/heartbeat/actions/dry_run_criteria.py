"""Tries a plan's `verify` commands before the plan is accepted. One that cannot start would fail every attempt."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from gitbeat.core.heartbeat.actions.context import Context
from gitbeat.core.heartbeat.planning.objections import objections, unchanged
from gitbeat.core.languages import is_a
from gitbeat.core.paths import Scope, is_repo_path, with_folders
from gitbeat.core.plan.model import Plan, in_order
from gitbeat.core.plan.validate import Objection
from gitbeat.core.problems import Where
from gitbeat.core.text import one_line
from gitbeat.core.workspace.preparation import prepare

MAX_TRIALS, TRIAL_SECONDS = 30, 10
# What shells and launchers say. A failing test says these things in other words, or not at the start of a line.
NEVER_STARTED = re.compile(
    r"""(?mx) ^(?:
        \S*sh:\ .*(?: not\ found | [Ss]yntax\ error | Permission\ denied | cannot\ open | unexpected\ EOF )
      | \S*python\S*:\ (?: No\ module\ named | can't\ open\ file )
      | \ +File\ "<string>",\ line\ \d+\n(?:\ .*\n)*(?:Syntax|Indentation)Error
      | .*(?: Missing\ script: | No\ rule\ to\ make\ target | could\ not\ determine\ executable | \]\ Error\ 127 )
      | \S*(?:pytest|__main__\.py):\ error:
    ).*"""
)


def against_plan(context: Context, files: Sequence[str], plan: Plan) -> Iterator[Objection]:
    """Yield each objection that sends a plan back. Commands are tried only once nothing else is wrong."""
    found = list(objections(context.state, context.config, files, plan))
    yield from found or dry_runs(context, files, plan)


def dry_runs(context: Context, files: Sequence[str], plan: Plan) -> Iterator[Objection]:
    settled, known = {*unchanged(context.state, plan), *context.state.done}, with_folders(files)
    owned: list[str] = []
    lines: dict[str, tuple[Where, Scope]] = {}
    guards: set[str] = set()  # These commands are said to hold already.
    for package in in_order(plan.work_packages):
        owned += package.owned.entries if package.id not in context.state.done else []
        for index, criterion in enumerate(package.prompt.acceptance if package.id not in settled else []):
            where: Where = (
                "work_packages",
                plan.work_packages.index(package),
                "prompt",
                "acceptance",
                index,
                "verify",
            )
            path = (criterion.verify or "").partition("::")[0]
            if criterion.kind == "command":
                lines.setdefault(criterion.verify or "", (where, Scope(owned)))
                if criterion.holds_already and len(plan.work_packages) == 1:
                    guards.add(criterion.verify or "")
            elif (
                criterion.kind == "test"
                and _is_file_name(path)
                and not (path in known or path in Scope(owned))
            ):
                yield where, f"`{path}` does not exist, and no package up to {package.id} may create it."
    if not (lines and context.may_run):
        return
    shell = context.shell("reader")
    if prepare(shell, context.tip):
        return  # then nothing can start, and that is no fault of the plan
    for line, (where, scope) in islice(lines.items(), MAX_TRIALS):
        ran = shell.run(line, timeout=min(TRIAL_SECONDS, shell.commands.timeout))
        said = NEVER_STARTED.search(ran.output)
        complaint = said[0] if said else ran.output if ran.code in (126, 127) and not ran.cut_short else None
        if (
            complaint is not None
            and not (ran.ok and not line.startswith("!"))
            and not _is_provided(complaint, scope)
        ):
            yield where, f"`{line}` cannot start here: {one_line(complaint, 300)}. Give a command that can."
        elif line in guards and not (ran.ok or ran.cut_short or _may_fail_here(line, context)):
            said_last = one_line(ran.output[-300:])
            yield where, f"`{line}` is said to hold already, but {ran.ending} before any change: {said_last}"


def _may_fail_here(line: str, context: Context) -> bool:
    """Tell whether a command may fail only for want of services, or of a test that is still to be written."""
    return bool(context.config.commands.services or re.search("(?i)test|spec", line))


def _is_file_name(path: str) -> bool:
    return is_repo_path(path) and bool(re.fullmatch(r"[\w./-]+/[\w.-]+\.[a-z]{2,4}", path))


def _is_provided(complaint: str, scope: Scope) -> bool:
    """Tell whether the work itself may bring what is missing, as a file or through a manifest that it owns."""
    if "yntax" in complaint:
        return False
    if any(
        entry == "**" or is_a(entry, "manifests") or entry.endswith("Makefile") for entry in scope.entries
    ):
        return True
    words = [word.removeprefix("./") for word in re.findall(r"[\w./-]*\w", complaint.partition(": ")[2])]
    parts = {part for entry in scope.entries for part in PurePosixPath(entry).with_suffix("").parts}
    is_module = "No module named" in complaint and not parts.isdisjoint(words[-1].split("."))
    tails = (
        "/".join(word.split("/")[n:])
        for word in words
        if re.search("[./]", word)
        for n in range(word.count("/") + 1)
    )
    return is_module or any(tail in scope for tail in tails if is_repo_path(tail))
