"""Which of a scope's files to show, and what stands in for those that do not exist yet."""

from posixpath import basename, commonprefix, dirname, splitext

from gitbeat.core.languages import is_foreign, is_support, is_test, language_of
from gitbeat.core.packet.pack import kinds
from gitbeat.core.packet.pack.named import Mentions, mentions, named_lines
from gitbeat.core.packet.pack.relevance import words_of
from gitbeat.core.packet.pack.snapshot import CommitFiles
from gitbeat.core.paths import is_glob
from gitbeat.core.plan.model import WorkPackage

MAX_OWNED = 6
MAX_FROM_FOLDERS = 4
MAX_SIBLINGS = 2
MAX_WORDS = 40
MAX_PARSED = 12


def owned_files(snapshot: CommitFiles, package: WorkPackage, words: set[str]) -> list[str]:
    """Return those named one by one, and then the most relevant of those in folders and globs."""
    named = snapshot.visible(path for path in package.owned_files if path in snapshot.blobs)
    if len(named) > MAX_OWNED:
        return _defining_first(snapshot, _by_relevance(snapshot, named, words), mentions(package))[:MAX_OWNED]
    scope = package.owned
    is_spelt_out = all(entry in snapshot.paths for entry in scope.entries)
    others = [path for path in (scope.entries if is_spelt_out else snapshot.blobs) if path in scope]
    others = [path for path in others if path in snapshot.blobs and path not in named]
    others = [path for path in others if not is_foreign(path)]
    room = min(MAX_FROM_FOLDERS, MAX_OWNED - len(named))
    if len(others) > room:
        others = _defining_first(snapshot, _by_relevance(snapshot, others, words), mentions(package))
    return named + snapshot.visible(others[:200])[:room]


def siblings(snapshot: CommitFiles, package: WorkPackage) -> dict[str, str]:
    """Return the file most like each new one, with that new one's path."""
    literal = [path for path in package.create_intent + package.owned_files if not is_glob(path)]
    found: dict[str, str] = {}
    for new in snapshot.visible(path for path in literal if path not in snapshot.paths):
        if len(found) < MAX_SIBLINGS and (sibling := _sibling(snapshot, new)):
            found.setdefault(sibling, new)
    return found


def _sibling(snapshot: CommitFiles, new: str) -> str | None:
    ending = splitext(new)[1]
    if not ending or any(path.startswith(f"{new}/") for path in snapshot.blobs):
        return None
    alike = [path for path in snapshot.blobs if path.endswith(ending)]

    def likeness(path: str) -> tuple[bool, bool, bool, int]:
        ours, theirs = basename(new), basename(path)
        shared = len(commonprefix([ours, theirs])) + len(commonprefix([ours[::-1], theirs[::-1]]))
        is_ordinary = ours == theirs or not (kinds.is_wiring(path) or is_support(path))
        return is_ordinary, dirname(path) == dirname(new), path.count("/") == new.count("/"), shared

    for folder in kinds.folders_above(new):
        near = [path for path in alike if path.startswith(folder) and is_test(path) == is_test(new)]
        near = sorted((path for path in near if not is_foreign(path)), key=likeness, reverse=True)
        if shown := snapshot.visible(near[:20]):
            return shown[0]
    return None


def _defining_first(snapshot: CommitFiles, paths: list[str], said: Mentions) -> list[str]:
    """Put first the files that define a name. Many use it, and the one that defines it need not be the busiest."""
    held = snapshot.mentions(sorted(said.code)[:MAX_WORDS], [""], kinds.common_folder(paths))
    holders = [path for path in paths if path in held and language_of(path)]
    likely = sorted(holders, key=lambda path: -len(held[path]))[:MAX_PARSED]
    snapshot.load(likely)
    defining = named_lines([snapshot.sources[path] for path in likely if path in snapshot.texts], said)
    return list(dict.fromkeys([*defining, *paths]))


def _by_relevance(snapshot: CommitFiles, paths: list[str], words: set[str]) -> list[str]:
    sought = sorted(words, key=lambda word: (-len(word), word))[:MAX_WORDS]
    held = snapshot.holding(sought, kinds.common_folder(paths))
    holders = {word: sum(word in held.get(path, ()) for path in paths) for word in sought}

    def relevance(path: str) -> float:
        # A word that few files hold says more.
        inside = sum(holders[word] ** -0.5 for word in sought if word in held.get(path, ()))
        lowered = path.lower()
        named = len(words & words_of(kinds.module(path))) if any(word in lowered for word in sought) else 0
        is_core = language_of(path) and not is_test(path) and not kinds.is_aside(path)
        return (inside + named + 0.01) * (1 if is_core else 0.4)

    return sorted(paths, key=relevance, reverse=True)
