"""Runs one command in a worktree that is ready, and reads what its runner recorded."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.runs import Run, as_run, complaints, with_results
from gitbeat.core.languages.runners import (
    ask_for_a_listing,
    collect,
    gave_a_listing,
    instrument,
    make_lenient,
    recorded_bytes,
)
from gitbeat.core.languages.runners.junit import read_junit
from gitbeat.core.languages.runners.results import Names, Selection
from gitbeat.core.text import one_line
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.copying import make_folder
from gitbeat.core.workspace.shell import Shell

FrozenSelection = tuple[tuple[str, tuple[Names, ...]], ...]


class Asked(NamedTuple):
    """What tells one run from another."""

    tree: str
    line: str
    mode: str  # "command", "command with services", "tests", "lenient tests" or "listed tests"
    selection: FrozenSelection | None = None
    attempt: int = 1

    def lacks(self, selection: Selection) -> Selection:
        """Return the files of `selection` that have a test which this run was not asked for."""
        if self.selection is None:
            return {}
        ran = dict(self.selection)

        def is_included(path: str) -> bool:
            names = set(selection[path])
            return path in ran and (not ran[path] or bool(names and names <= set(ran[path])))

        return {path: names for path, names in selection.items() if not is_included(path)}


def frozen(selection: Selection | None) -> FrozenSelection | None:
    if selection is None:
        return None
    return tuple(sorted((path, tuple(sorted(names))) for path, names in selection.items()))


def is_recording(shell: Shell) -> bool:
    """Return whether a runner that gitbeat knows is at work in the shell's worktree."""
    return recorded_bytes(_records(shell)) > 0


def run_command(shell: Shell, asked: Asked, timeout: float | None) -> Run:
    ran = shell.run(asked.line, timeout=timeout, with_services=asked.mode == "command with services")
    root = shell.sandbox.mount(shell.worktree.area).inward(shell.worktree.path)
    return replace(as_run(asked.line, ran), complaints={} if ran.ok else complaints(root, ran.output))


def run_tests(shell: Shell, asked: Asked, timeout: float | None) -> Run:
    line, lenient = asked.line, asked.mode == "lenient tests"
    selection = None if asked.selection is None else dict(asked.selection)
    root, folder = shell.worktree.path, _records(shell)
    mount = shell.sandbox.mount(shell.worktree.area)
    for stale in (folder, *_reports(shell)):
        remove(stale)
    folder.mkdir()
    instrumented, env = instrument(line, folder, root, shell.sandbox.env, selection, mount)
    # Runs that are compared get the same order of Python's sets, and a repeat gets another.
    env["PYTHONHASHSEED"] = str(asked.attempt)
    if lenient:
        make_lenient(folder)
    if asked.mode == "listed tests":
        ask_for_a_listing(folder)
    # The default limit is there to end a hang, and not a long suite.
    is_patient = not timeout and "timeout" not in shell.commands.model_fields_set
    progress = partial(recorded_bytes, folder) if is_patient else None
    ran = shell.run(instrumented, env=env, timeout=timeout, with_services=True, progress=progress)
    run = as_run(line, replace(ran, output=ran.output.replace(f"{mount.inward(root)}/", "")))
    run = replace(run, is_a_listing=gave_a_listing(folder))
    if run.step:
        return run
    try:
        reports = _reports(shell)  # a criterion's own command need not write one
        is_due = reports or (shell.commands.test_report and line == shell.commands.test)
        make_folder(folder)
        recording = read_junit(reports, root, mount) if is_due else collect(folder, root, mount)
    except GitbeatError as error:
        return replace(run, unreadable=one_line(str(error)))
    finally:
        remove(folder)
    return with_results(run, recording, lenient) if recording else run


def _records(shell: Shell) -> Path:
    return shell.worktree.area / "results"


def _reports(shell: Shell) -> list[Path]:
    root, pattern = shell.worktree.path, shell.commands.test_report
    found = root.glob(pattern) if pattern else ()
    # The tree's own links could lead anywhere.
    return sorted(
        path for path in found if path.parent.resolve().is_relative_to(root.resolve()) and not path.is_dir()
    )
