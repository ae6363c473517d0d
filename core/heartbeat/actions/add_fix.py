"""Appends a repair package to the log, outside the plan's hash."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import FixAdded, FixRequested
from gitbeat.core.log.facts import check_line
from gitbeat.core.log.shapes import Background
from gitbeat.core.log.state import State
from gitbeat.core.paths import is_repo_path, with_folders
from gitbeat.core.plan.model import Criterion, Prompt, WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import one_line

_TITLES = {
    "release": "Fix what the release gate finds",
    "ci": "Fix CI",
    "review": "Address the review",
    "planner_review": "Mend what the review found",
}
_OBJECTIVES = {
    "release": "The branch passes its release gate, and keeps what its packages achieved.",
    "ci": "The cause of the CI failure is fixed, and no check is weakened.",
    "planner_review": "Each point of the review is mended, and no check is weakened.",
    "conflict": "The merge keeps what both sides meant, and holds no conflict markers.",
}


def perform(context: Context) -> Outcome:
    state = context.state
    taken = _alike(state.repairs.requests)
    requests = taken or [_from_release_gate(state)]
    first, notes = requests[0], [note for request in requests for note in request.notes]
    words = "\n".join(filter(None, (request.text for request in requests)))
    owned, new = _scope(context, requests)
    new += [each.test_file for each in first.findings]
    title = _TITLES.get(first.cause) or one_line(words, 70) or _TITLES["review"]
    package = WorkPackage(
        id=f"FIX{state.repairs.added + 1:02}",
        title=f"Merge {state.branch.base}" if first.merge else title,
        owned_files=owned + new,
        create_intent=new,
        scope=None if owned or new else "codebase-wide",
        prompt=Prompt(
            objective=_OBJECTIVES.get(first.cause) or words or "The review's comments are addressed.",
            context=render(
                "heartbeat/actions/fix.md",
                state=state,
                requests=requests,
                notes=notes,
                suite=context.config.commands.test,
            ),
            acceptance=_criteria(requests),
        ),
    )
    added = FixAdded(
        package=package,
        cause=first.cause,
        base=context.tip,
        requests=len(taken),
        notes=notes,
        merge=first.merge,
        findings=first.findings,
    )
    return Outcome([added])


def _alike(waiting: Sequence[FixRequested]) -> list[FixRequested]:
    """Reviews that came together make one package."""
    return list(takewhile(lambda request: request.cause == "review", waiting)) or list(waiting[:1])


def _from_release_gate(state: State) -> FixRequested:
    assert state.branch.released and state.branch.released.failure
    failure = state.branch.released.failure
    return FixRequested(
        cause="release", text=f"The release gate failed at {check_line(failure)}.", output=failure.output
    )


def _scope(context: Context, requests: Sequence[FixRequested]) -> tuple[list[str], list[str]]:
    """The files that the branch changed, plus those commented on, named or in conflict. Then the new ones named."""
    state, store = context.state, context.store
    existing = set(store.files(context.tip))
    folders = with_folders(existing) - existing
    changed = [change.path for change in store.changes(state.branch.start or context.tip, context.tip)]
    pointed = [
        path for request in requests for path in (*request.paths, *(note.path for note in request.notes))
    ]
    people = [each for each in requests if each.actor.role == "operator"]
    noted = [each for request in people for each in Background(notes=request.notes).voices]
    said = " ".join([*(each.text for each in people), *(each.text for each in noted if each.trusted)])
    named = re.findall(r"[\w./-]*\w\.\w+|[\w./-]+/\w+", said)
    # At the root, only a suffix that the repository uses tells `NOTES.md` from `e.g` or `self.name`.
    suffixes = {PurePosixPath(path).suffix for path in existing} | {".md", ".txt"}
    placed = [
        path
        for path in named
        if (path.rpartition("/")[0] in folders if "/" in path else PurePosixPath(path).suffix in suffixes)
    ]
    new = [
        path
        for path in placed
        if path not in existing | folders and not any(old.endswith(f"/{path}") for old in existing)
    ]
    owned = [path for path in changed + named if path in existing] + list(filter(None, pointed))

    def allowed(paths: list[str]) -> list[str]:
        return sorted(set(filter(is_repo_path, paths)) - set(context.config.protected_among(paths)))

    return allowed(owned), allowed(new)


def _criteria(requests: Sequence[FixRequested]) -> list[Criterion]:
    if requests[0].merge:
        files = shlex.join(requests[0].paths or ["/dev/null"])
        verify = f"! cat -- {files} 2>/dev/null | grep -aE '^(<{{7}}|>{{7}}) '"
        return [Criterion(id="merged", statement="No conflict marker is left.", verify=verify)]
    return [
        Criterion(id=note.criterion, statement=render("heartbeat/actions/fix_note.md", note=note))
        for request in requests
        for note in request.notes
    ]
