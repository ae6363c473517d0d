"""Turns one draft into a plan's package."""

import re
from pathlib import PurePosixPath

from pydantic import TypeAdapter, ValidationError

from gitbeat.core.languages.shell import alternatives
from gitbeat.core.paths import RepoPath, Scope
from gitbeat.core.plan.importer.body import LISTS, TEXTS, Body, add_listed
from gitbeat.core.plan.importer.draft import LEADING_ID, Imported, ImportReport, as_list, as_text
from gitbeat.core.plan.importer.sections import words
from gitbeat.core.plan.model import WorkPackage

_TEXT_FIELDS = ("phase", "authoritative_surface", "task_type", "agent_profile")
_LIST_FIELDS = ("requirement_refs", "plan_concern_refs", "tracker_refs")
_PATH = TypeAdapter(RepoPath)


def build_package(name: str, draft: Imported, dependencies: list[str], report: ImportReport) -> WorkPackage:
    body = Body(draft.body)
    for what in (*draft.runtime, *body.runtime):
        report.leave_out(name, what)
    title = " ".join((as_text(draft.take("title")) or body.title or _from_file(draft) or name).split())
    if words(body.title) not in words(title):
        draft.keep("heading", body.title)
    fields = {
        "id": name,
        "title": title,
        "dependencies": dependencies,
        **_scope_fields(draft, name, report),
        **{key: as_text(draft.take(key)) or None for key in _TEXT_FIELDS},
        **{key: as_list(draft.take(key)) for key in _LIST_FIELDS},
    }
    if priority := re.fullmatch(r"[Pp]?([0-9]{1,6})", as_text(draft.fields.get("priority"))):
        draft.take("priority")
        fields["priority"] = priority[1]
    objective = body.objective or as_text(draft.take("objective"))
    if not objective:
        report.warn(name, "it has no objective, so its title stands in. Write one in `prompt.objective`.")
    return WorkPackage.model_validate({**fields, "prompt": _prompt(draft, body, objective or title)})


def _prompt(draft: Imported, body: Body, objective: str) -> dict[str, object]:
    add_listed(draft, body.steps)
    given = draft.take("acceptance_criteria")
    stated = [*map(as_text, given if isinstance(given, list) else [given]), *body.parts["acceptance"]]
    criteria = dict.fromkeys(filter(None, stated))
    for key, value in draft.fields.items():
        draft.keep(key, value)
    kept = "\n".join("- " + line.replace("\n", "\n  ") for line in dict.fromkeys(draft.kept))
    if kept:
        body.parts["context"].append(f"### Other fields\n\n{kept}")
    return {
        "objective": objective,
        "steps": body.steps,
        "acceptance": [{"id": f"AC-{n:02}", "statement": text} for n, text in enumerate(criteria, 1)],
        **{key: "\n\n".join(filter(None, body.parts[key])) or None for key in ("context", *TEXTS)},
        **{key: list(filter(None, body.parts[key])) for key in LISTS},
    }


def _from_file(draft: Imported) -> str:
    file = PurePosixPath(draft.file)
    slug = LEADING_ID.sub("", file.stem, 1) if file.suffix.lower() == ".md" else ""
    return words(slug).capitalize()


def _scope_fields(draft: Imported, name: str, report: ImportReport) -> dict[str, object]:
    owned, new = (_paths(draft, key, name, report) for key in ("owned_files", "create_intent"))
    wide = as_text(draft.fields.get("scope")).lower().replace("_", "-") == "codebase-wide"
    if wide:
        draft.take("scope")
    elif not owned:
        wide = True
        report.warn(name, "it names no files, so its scope is codebase-wide. Narrow it with `owned_files`.")
    else:
        scope = Scope(owned)
        owned += [path for path in new if path not in scope]
    return {"owned_files": owned, "create_intent": new, "scope": "codebase-wide" if wide else None}


def _paths(draft: Imported, key: str, name: str, report: ImportReport) -> list[str]:
    paths: list[str] = []
    for entry in as_list(draft.take(key)):
        path = re.sub(r"\s+\(.*\)$", "", entry)
        # A plan's globs have no `{a,b}`.
        globs = alternatives(path.strip("`").replace("\\", "/"))
        try:
            paths += [_PATH.validate_python(one) for one in globs]
        except ValidationError:
            report.warn(name, f"`{entry}` is no path in the repository, so it is in `context`. Correct it.")
            draft.keep(key, entry)
        else:
            if path != entry:
                draft.keep(key, entry)
    return list(dict.fromkeys(paths))
