"""Finds a mission's packages, and joins what its manifest and its Markdown say of each."""

import re
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.plan.importer.draft import LEADING_ID, Imported, ImportReport, as_text, id_key
from gitbeat.core.plan.importer.readers import read_manifest, read_package
from gitbeat.core.plan.importer.sections import read_sections
from gitbeat.core.plan.source import PLAN_FILE
from gitbeat.core.yamlfile import MAX_BYTES


@dataclass(frozen=True)
class Mission:
    title: str
    drafts: list[Imported]


def read_mission(folder: Path, report: ImportReport) -> Mission:
    manifest = folder / PLAN_FILE
    listed, rest = read_manifest(_text(manifest), str(manifest)) if manifest.is_file() else ([], {})
    prompts = [as_text(draft.take("prompt_file")).replace("\\", "/") for draft in listed]
    written = _written(folder, prompts, report)
    # Named files go first, so that no package takes another's by its id.
    for draft, prompt in zip(listed, prompts, strict=True):
        if found := next((file for file in written if f"/{prompt}".endswith(f"/{file}")), None):
            draft.name = draft.name or written[found].name
            draft.absorb(written.pop(found))
    for number, (draft, prompt) in enumerate(zip(listed, prompts, strict=True), 1):
        draft.name = draft.name or f"WP{number:02}"
        if draft.file != str(manifest):
            continue
        if found := next((f for f in written if id_key(written[f].name) == id_key(draft.name)), None):
            draft.absorb(written.pop(found))
        elif prompt:
            message = f"its prompt file {prompt} is not in the mission. Add it and import again."
            report.warn(draft.name, message)
    drafts = [*listed, *sorted(written.values(), key=_natural)]
    if not drafts:
        raise UsageError(
            f"{folder} holds no work packages. Name one mission's folder, with {PLAN_FILE} or tasks/WP*.md in it."
        )
    title = as_text(rest.pop("title", None)) or _title(folder)
    for name, value in rest.items():
        drafts[0].keep(f"the mission's {name}", value)
    return Mission(title, drafts)


def _written(folder: Path, prompts: list[str], report: ImportReport) -> dict[str, Imported]:
    found = {}
    # Shallow files go first, since one in tasks/ is newer than its copy in a lane's folder.
    for path in sorted(folder.rglob("*.[mM][dD]"), key=lambda path: (len(path.parts), path)):
        file = path.relative_to(folder).as_posix()
        named = any(f"/{prompt}".endswith(f"/{file}") for prompt in prompts)
        number = LEADING_ID.match(path.stem)
        in_place = file.startswith("tasks/") or (number and path.parent == folder)
        is_aside = re.match(r"(?i)readme$|review-cycle", path.stem)
        if not (named or (in_place and not is_aside)) or not path.is_file():
            report.unread.append(file)
        elif not path.resolve().is_relative_to(folder.resolve()):
            report.warn(file, "it links to a file outside the mission. Copy that in and import again.")
        else:
            draft = read_package(_text(path), file, report)
            if named or number or "id" in draft.fields or "title" in draft.fields:
                draft.name = as_text(draft.take("id")) or (number[0] if number else path.stem)
                if path.parent.parent == folder / "tasks":
                    draft.add("lane", path.parent.name)
                found[file] = draft
            else:
                report.unread.append(file)
    return found


def _natural(draft: Imported) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), id_key(draft.name))


def _title(folder: Path) -> str:
    spec = folder / "spec.md"
    for section in read_sections(_text(spec)).children if spec.is_file() else []:
        if section.level == 1:
            return re.sub(r"(?i)^(\w+ )?spec(ification)?\s*:\s*", "", section.heading)
    # The folder's name carries a serial number before it or a random id after it.
    words = re.sub(r"^\d+-|-\d[0-9A-Z]{7}$", "", folder.resolve().name).replace("-", " ")
    return words[:1].upper() + words[1:]


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise GitbeatError(f"{path} is over 1 MB. Split it, or move long text elsewhere.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise GitbeatError(f"{path} is not UTF-8 text. Save it as UTF-8, and import again.") from None
