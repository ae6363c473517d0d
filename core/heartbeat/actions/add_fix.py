"""Appends a repair package to the log, outside the plan's hash."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from gitbeat.core.heartbeat.actions.ci_criteria import ci_criteria
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.suggestions import apply_suggestions
from gitbeat.core.log.events import FixAdded, FixCause, FixRequested
from gitbeat.core.log.facts import check_line
from gitbeat.core.log.shapes import Background, ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.paths import is_repo_path, with_folders
from gitbeat.core.plan.model import Criterion, Prompt, WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import listed, one_line

# A title stands only until the executor has said what it changed.
_TITLES = {
    "release": "Fix what the release gate finds",
    "review": "Address the review",
    "planner_review": "Mend what the review found",
}
_OBJECTIVES = {
    "release": "The branch passes its release gate, and keeps what its packages achieved.",
    "ci": "The cause of the CI failure is fixed, and no check is weakened.",
    "planner_review": "Each point of the review is mended, and no check is weakened.",
    "conflict": "Merge the base, keeping each side's changes and leaving no conflict marker.",
    "suggestion": "Apply what the review suggests.",
    "backport": "Carry the pull request's change over to this branch, keeping what this branch has.",
}


def perform(context: Context) -> Outcome:
    taken = _alike(context.state.repairs.requests)
    requests = taken or [_from_release_gate(context.state)]
    first, notes = requests[0], [note for request in requests for note in request.notes]
    # Words of the person's own beside `/beat fix` may ask for something other than the suggestion.
    is_as_written = first.cause == "review" or not first.text
    suggested = apply_suggestions(context.store, context.tip, notes)[1] if is_as_written else []
    others = [note for note in notes if note not in suggested]
    added = [_added(context, requests, "suggestion", suggested)] if suggested else []
    if others or not suggested:
        added.append(_added(context, requests, first.cause, others, suggested))
    return Outcome([added[0].model_copy(update={"requests": len(taken)}), *added[1:]])


def _added(
    context: Context,
    requests: Sequence[FixRequested],
    cause: FixCause,
    notes: list[ReviewNote],
    applied: Sequence[ReviewNote] = (),
) -> FixAdded:
    """Make a repair for these notes. It follows the one for the suggestions that are `applied`, if any are."""
    state, first = context.state, requests[0]
    name = f"FIX{state.repairs.added + (2 if applied else 1):02}"
    evidence = render(
        "heartbeat/actions/fix.md",
        state=state,
        requests=requests,
        notes=notes,
        applied=applied,
        picked=context.store.patch(first.pick.old, first.pick.new).decode(errors="replace")
        if first.pick
        else "",
        suite=context.config.commands.test,
    )
    if planned := first.package:
        told = "\n\n".join(filter(None, [planned.prompt.context, evidence]))
        package = planned.model_copy(
            update={"id": name, "prompt": planned.prompt.model_copy(update={"context": told})}
        )
    else:
        words = "\n".join(filter(None, (request.text for request in requests)))
        owned, new = _scope(context, requests)
        new += [each.test_file for each in first.findings]
        criteria = _criteria(context, first, notes)
        package = WorkPackage(
            id=name,
            title=_title(state, first, cause, notes) or one_line(words, 70) or _TITLES["review"],
            owned_files=owned + new,
            create_intent=new,
            scope=None if owned or new else "codebase-wide",
            prompt=Prompt(
                objective=_OBJECTIVES.get(cause) or words or "The review's comments are addressed.",
                context=evidence,
                acceptance=criteria,
            ),
        )
    carried = first.model_dump(include={"merge", "findings", "pick", "needs_approval"})
    return FixAdded(package=package, cause=cause, base=context.tip, notes=notes, **carried)


def _title(state: State, request: FixRequested, cause: FixCause, notes: Sequence[ReviewNote]) -> str | None:
    if request.merge:
        return f"Merge {state.branch.base}"
    if request.pick:
        return f"{request.pick.title} (backport of #{request.pick.pull})"
    if cause == "suggestion":
        return f"Apply the review's suggestion to {listed(sorted({note.path for note in notes}), 2)}"
    if request.ci and (cause == "ci" or not request.text):
        return f"Fix what fails in {listed(dict.fromkeys(each.check for each in request.ci), 2)}"
    return _TITLES.get(cause)


def _criteria(context: Context, request: FixRequested, notes: Sequence[ReviewNote]) -> list[Criterion]:
    criteria = [
        Criterion(id=note.criterion, statement=render("heartbeat/actions/fix_note.md", note=note))
        for note in notes
    ]
    if request.ci and request.cause == "asked" and request.text and not notes:
        criteria.append(Criterion(id="asked", statement=request.text))
    return criteria + ci_criteria(context, request.ci)


def _alike(waiting: Sequence[FixRequested]) -> list[FixRequested]:
    """Return the first request, and the reviews that came with it, since those make one package."""
    return list(takewhile(lambda request: request.cause == "review", waiting)) or list(waiting[:1])


def _from_release_gate(state: State) -> FixRequested:
    assert state.branch.released and state.branch.released.failure
    failure = state.branch.released.failure
    return FixRequested(
        cause="release", text=f"The release gate failed at {check_line(failure)}.", output=failure.output
    )


def _scope(context: Context, requests: Sequence[FixRequested]) -> tuple[list[str], list[str]]:
    """Return the files that a repair may change, and the new ones that its request names."""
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
    # People write "the README" or "the changelog" for a page at the root.
    words = set(re.findall(r"\w+", said.lower()))
    pages = (PurePosixPath(path) for path in existing if "/" not in path)
    named += [page.name for page in pages if page.stem.isupper() and page.stem.lower() in words]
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
