"""Which files go into the pack, in which order, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from posixpath import basename

from gitbeat.core.languages import is_support, is_test, language_of, tests_in
from gitbeat.core.languages.base import Language, matches
from gitbeat.core.packet.pack import kinds
from gitbeat.core.packet.pack.named import mentions, named_lines
from gitbeat.core.packet.pack.owned import owned_files, siblings
from gitbeat.core.packet.pack.pointed import pointed_lines
from gitbeat.core.packet.pack.related import Related, Subject, User, find_related
from gitbeat.core.packet.pack.relevance import named_paths
from gitbeat.core.packet.pack.snapshot import CommitFiles
from gitbeat.core.plan.model import WorkPackage

MAX_FILES = 12
MAX_SOURCES = 4
MAX_NAMED_TESTS = 2


class Role(IntEnum):
    OWNED = 0
    SIBLING = 1
    TEST = 2
    CALLER = 3
    ENTRY_POINT = 4
    CONFIGURATION = 5


@dataclass(frozen=True)
class Pick:
    path: str
    role: Role
    reason: str
    names: set[str] = field(default_factory=set)  # Lines that hold these come first.
    inline_tests: int | None = None
    named: Sequence[range] = ()  # the lines that the package points at, and the definitions that it names


def select(snapshot: CommitFiles, package: WorkPackage, words: set[str]) -> list[Pick]:
    owned, models = owned_files(snapshot, package, words), siblings(snapshot, package)
    checks = [path for path in dict.fromkeys(named_paths(package)) if path in snapshot.blobs]
    surroundings = _surroundings(snapshot, [*owned, *models, *package.create_intent])
    snapshot.load([*owned, *models, *checks[:MAX_NAMED_TESTS], *(pick.path for pick in surroundings)])
    subjects = [
        Subject(snapshot.sources[path], language, _manifest(snapshot, path, language))
        for path in dict.fromkeys([*owned, *models])
        if path in snapshot.texts and (language := language_of(path))
        if is_support(path) or not is_test(path)
    ]
    related = find_related(snapshot, subjects[:MAX_SOURCES], words)
    named = named_lines(
        [snapshot.sources[path] for path in owned if path in snapshot.texts], mentions(package)
    )
    for path in owned:
        if path in snapshot.texts:
            named[path] = [*pointed_lines(snapshot.sources[path], package), *named.get(path, [])]
    # They stand in order of need, so that the limit drops a second caller before anything's first test.
    picks = [Pick(path, Role.OWNED, "owned", named=named.get(path, ())) for path in owned]
    picks += [Pick(path, Role.SIBLING, f"a model for the new {new}") for path, new in models.items()]
    picks += [Pick(path, Role.TEST, "named by a criterion") for path in checks[:MAX_NAMED_TESTS]]
    for found in related:
        picks += _users(found, 0, models.get(found.subject.path) if found.subject.path not in owned else None)
    picks += surroundings
    for found in related[:2]:
        picks += _users(found, 1, None) if found.subject.path in owned else []

    chosen: dict[str, Pick] = {}
    for pick in picks:
        if pick.path in snapshot.texts or (pick.role is Role.OWNED and pick.path in snapshot.unreadable):
            first = chosen.get(pick.path, pick)
            chosen[pick.path] = replace(first, names=first.names | pick.names)
    for subject in subjects:
        if inline := tests_in(subject.source):
            line, pick = inline[0].start, chosen[subject.path]
            reason = f"{pick.reason}, with its tests from line {line}"
            chosen[subject.path] = replace(pick, reason=reason, inline_tests=line - 1)
    return sorted(list(chosen.values())[:MAX_FILES], key=lambda pick: pick.role)


def _manifest(snapshot: CommitFiles, path: str, language: Language) -> str:
    places = (folder + language.manifests.split()[0] for folder in kinds.folders_above(path))
    return next((snapshot.texts[place] for place in places if place in snapshot.texts), "")


def _users(found: Related, rank: int, new: str | None) -> list[Pick]:
    source = found.subject

    def picked(users: list[User], role: Role, reason: str) -> list[Pick]:
        return [Pick(user.path, role, reason, {source.name, *user.names}) for user in users[rank : rank + 1]]

    if new is None:
        tests = picked(found.tests, Role.TEST, f"tests {source.path}")
        return tests + picked(found.callers, Role.CALLER, f"uses {source.path}")
    # Here the index or registry matters more than the busiest caller.
    wiring = sorted(found.callers, key=lambda user: not kinds.is_wiring(user.path))
    return picked(wiring, Role.CALLER, f"wires in {source.path}, a sibling of the new {new}")


def _surroundings(snapshot: CommitFiles, paths: list[str]) -> list[Pick]:
    """Return the nearest entry point and configuration, once for each language."""
    picks, seen = [], set()
    for path in paths:
        if not (language := language_of(path)) or language.manifests in seen:
            continue
        seen.add(language.manifests)
        folders, name = kinds.folders_above(path), {basename(kinds.module(path))}
        entries = [folder + entry for entry in language.entry_points.split() for folder in folders]
        entries = _present(snapshot, entries)
        picks += [Pick(entry, Role.ENTRY_POINT, "entry point", name) for entry in entries[:1]]
        names = f"{language.manifests} {language.settings}".split()
        places = [folder + name for folder in folders for name in names if "*" not in name]
        settings = _present(snapshot, places)
        picks += [Pick(setting, Role.CONFIGURATION, "configuration") for setting in settings[:2]]
    return picks


def _present(snapshot: CommitFiles, patterns: list[str]) -> list[str]:
    found = (
        each if "*" not in each else next((p for p in snapshot.blobs if matches(p, each)), "")
        for each in patterns
    )
    return [path for path in found if snapshot.has_content(path)]
