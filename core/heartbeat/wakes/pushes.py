"""What a push sets off: the status `gitbeat/plans`, `autorun` plans, and the items that it concerns."""

import threading
from collections.abc import Iterator, Mapping, Sequence

from gitbeat.core import clock
from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.checks import derived
from gitbeat.core.heartbeat.heads import branch_ref, config_at
from gitbeat.core.heartbeat.observe.branch import move_to_merge
from gitbeat.core.heartbeat.observe.listen import HORIZON
from gitbeat.core.heartbeat.report.markers import marker, read_marker
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.heartbeat.wakes.merge_queue import carry_gate_status
from gitbeat.core.log.open_items import open_items
from gitbeat.core.log.ref import LOGS
from gitbeat.core.log.state import State
from gitbeat.core.log.values import is_item_name
from gitbeat.core.markdown import inert
from gitbeat.core.plan.guard import concerns, plan_folders
from gitbeat.core.plan.source import PLANS, load_plan, plan_path
from gitbeat.core.problems import Invalid
from gitbeat.core.templates import render
from gitbeat.core.text import one_line
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Store
from gitbeat.core.workspace.worktree import Worktrees

STATUS = "gitbeat/plans"


def after_push(runner: Runner, branch: str, before: str | None) -> set[int]:
    """Return the threads to wake. `before` is only a hint of how far back the push reaches."""
    default = runner.default_branch()
    heads = runner.store.fetch(branch_ref(branch), branch_ref(default))
    return concerned_by_push(runner, branch, before, heads, open_items(runner.store))


def concerned_by_push(
    runner: Runner, branch: str, before: str | None, heads: Mapping[str, str], items: Sequence[State]
) -> set[int]:
    """Return the threads that a push concerns. `heads` were fetched for this branch and the default one."""
    store, default = runner.store, runner.default_branch()
    head, default_head = heads.get(branch_ref(branch)), heads.get(branch_ref(default))
    based = [state for state in items if state.branch.base == branch]
    started = [state for state in based if state.branch.head and not state.branch.adopted]
    all_of_them = started and not (head and _same_config(store, before, head))
    threads = {state.thread for state in started if all_of_them or _minds_the_move(state, store, head)}
    threads |= {state.thread for state in items if state.branch.name == branch and state.branch.head != head}
    if head and default_head:
        carry_gate_status(runner, branch, head)
        threads.add(_pull_to_gate(runner, branch, default_head) if branch != default else None)
        # One at a time: a tracking issue must be opened once.
        with locked(runner.store.root / "locks" / "pushes"):
            _report_on_plans(runner, head, before, default_head)
            threads |= set(_track_new_plans(runner, head) if branch == default else ())
    return {number for number in threads if number}


def _same_config(store: Store, before: str | None, head: str) -> bool:
    return not (before and store.has(before)) or store.read(before, CONFIG_PATH) == store.read(
        head, CONFIG_PATH
    )


def _minds_the_move(state: State, store: Store, base: str | None) -> bool:
    head = state.branch.head
    if not (base and head and store.has(head)) or store.is_ancestor(head, base):
        return True
    # Workflows that have not started may be held back by a conflict that only GitHub sees.
    return bool(move_to_merge(state, store, base, anyway=bool(state.ci and state.ci.state == "not_started")))


def _pull_to_gate(runner: Runner, branch: str, default_head: str) -> int | None:
    assert runner.forge
    try:
        pull = runner.forge.find_pull(branch) if config_at(runner.store, default_head).gate_pulls else None
    except Invalid:
        return None
    return pull.number if pull else None


def _report_on_plans(runner: Runner, head: str, before: str | None, default_head: str) -> None:
    store, forge = runner.store, runner.forge
    assert forge
    if not (before and store.is_ancestor(before, head)):
        before = store.resolve(f"{head}^") if head == default_head else store.merge_base(head, default_head)
    if not before:
        return
    changed = touched(store.changes(before, head))
    try:
        config = config_at(store, default_head)
    except Invalid as invalid:
        if (plan_folders(changed) or CONFIG_PATH in changed) and not forge.status(head, STATUS):
            forge.set_status(head, STATUS, state="failure", description=str(invalid.problems[0]))
        return
    if not (plan_folders(changed) or any(concerns(rule, changed) for rule in config.derived)) or forge.status(
        head, STATUS
    ):
        return
    with Worktrees(store, runner.sandbox()) as worktrees:
        shell = Shell(
            worktrees.take(), runner.sandbox(), config.commands, threading.Event(), default_head, head
        )
        [result] = derived.check(GateInput(CommandRunner(shell, before), config, before, store.tree_of(head)))
    failure = result if result.outcome == "failed" else None
    problem = runner.redact(failure.summary.removeprefix(f"{PLANS}/")) if failure else ""
    description = problem if failure else "Plans and derived files are in order."
    forge.set_status(head, STATUS, state="failure" if failure else "success", description=description)


def _track_new_plans(runner: Runner, head: str) -> Iterator[int]:
    store, forge, since = runner.store, runner.forge, clock.now() - HORIZON
    assert forge
    names = [folder.removeprefix(f"{PLANS}/") for folder in plan_folders(store.files(head, PLANS))]
    sources = store.read_many(head, [plan_path(name) for name in names])
    for name in filter(is_item_name, names):
        path = plan_path(name)
        if b"autorun" not in sources.get(path, b"").replace(b"\0", b"") or LOGS + name in store.fetch(
            LOGS + name
        ):
            continue
        try:
            plan = load_plan(sources[path], path).plan
        except Invalid:
            continue  # the commit status says why
        arrived = int(store.git("log", "-1", "--first-parent", "--format=%ct", head, "--", path))
        if plan.autorun and arrived >= since.timestamp():
            issues = forge.issues_since(since)
            tracking = (
                one.number for one in issues if read_marker(one.remarks[0], forge) == (name, "tracking")
            )
            mark = marker(name, "tracking")
            body = render("heartbeat/report/layouts/tracking.md", marker=mark, path=path, commit=head)
            yield next(tracking, None) or forge.open_issue(inert(one_line(plan.headline)), body)
