"""One package as a mission states it, before it takes a plan's shape, and what the import reports of it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count

_LISTS = (
    *("dependencies", "owned_files", "create_intent", "subtasks"),
    *("requirement_refs", "plan_concern_refs", "tracker_refs"),
)
_SYNONYMS = {
    "work_package_id": "id",
    "wp_id": "id",
    "work_package_title": "title",
    "depends_on": "dependencies",
    "phases": "phase",
}
_RUNTIME = re.compile(
    r"lane|status|history|activity(_log)?|agent|assignee|(\w+_)?pid(_\w+)?|reviewer(_agent)?"
    r"|review_(status|feedback\w*|ref)|(reviewed|approved)_by|base_(branch|commit)"
    r"|(created|updated|started|completed|reviewed|approved)_at"
)
# This matches a package's number where a file name, a heading or a dependency starts with it.
LEADING_ID = re.compile(r"(?i)WP[-_ ]?\d+(?:\.\d+)?[a-z]?(?![a-z0-9])")


@dataclass
class Imported:
    file: str
    name: str = ""  # its id in the mission
    body: str = ""
    is_done: bool = False
    fields: dict[str, object] = field(default_factory=dict)
    runtime: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # lines that no field takes

    def add(self, name: str, value: object) -> None:
        """Add a field. One that is given twice joins its lists, and otherwise keeps its first value."""
        name = name.lower().replace("-", "_")
        name = _SYNONYMS.get(name, name)
        if not as_text(value):
            return
        if _RUNTIME.fullmatch(name):
            self.runtime.append(name)
            if name in ("lane", "status"):
                self.is_done = as_text(value).lower() == "done"
        elif name in _LISTS:
            known = as_entries(self.fields.get(name))
            self.fields[name] = known + [entry for entry in as_entries(value) if entry not in known]
        elif self.fields.setdefault(name, value) != value:
            self.keep(name, value)

    def keep(self, label: str, value: object) -> None:
        self.kept.append(f"{label}: {as_text(value)}")

    def take(self, name: str) -> object:
        return self.fields.pop(name, None)

    def absorb(self, other: "Imported") -> None:
        for name, value in other.fields.items():
            self.add(name, value)
        self.file, self.body = other.file, other.body
        self.is_done = self.is_done or other.is_done
        self.runtime += other.runtime
        self.kept += other.kept


@dataclass
class ImportReport:
    warnings: list[str] = field(default_factory=list)
    runtime: dict[str, list[str]] = field(default_factory=dict)  # what was left out, by package
    unread: list[str] = field(default_factory=list)  # files that hold no package

    def warn(self, subject: str, message: str) -> None:
        self.warnings.append(f"{subject}: {message}")

    def leave_out(self, package: str, what: str) -> None:
        if what not in self.runtime.setdefault(package, []):
            self.runtime[package].append(what)


def as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}".strip() for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(filter(None, map(as_text, value)))
    return "" if value is None else str(value).strip()


def as_entries(value: object) -> list[object]:
    """Return a list, which missions also hold as text: `"[]"`, `"['WP01']"` and `WP01, WP02`."""
    if isinstance(value, list):
        return [item for item in value if as_text(item)]
    if isinstance(value, dict):
        return [{key: item} for key, item in value.items()]
    text = as_text(value)
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    parts = re.split(r"\n|,(?![^{(]*[})])", text)
    entries = (part.strip().removeprefix("- ").strip("'\"") for part in parts)
    return [entry for entry in entries if entry.lower() not in ("", "none", "n/a")]


def as_list(value: object) -> list[str]:
    return list(dict.fromkeys(map(as_text, as_entries(value))))


def id_key(name: str) -> str:
    """Return one key for all spellings of an id, such as `WP01`, `wp-1` and `1`."""
    number = re.fullmatch(r"(?i)(?:WP[-_ ]?)?0*(\d[\d.]*[a-z]?)", name)
    return (number[1] if number else name).lower()


def usable_id(name: str, taken: Collection[str]) -> str:
    base = f"WP{name:0>2}" if name.isdigit() else name
    base = re.sub(r"[^A-Za-z0-9_.-]+|\.{2,}", "-", base).strip("-_.")[:35] or "WP"
    used = {other.lower() for other in taken}
    candidates = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate.lower() not in used)
