"""The tests and callers of source files. One search names candidates, and reading them decides."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from gitbeat.core.languages import is_foreign, is_support, is_test, tests_in
from gitbeat.core.languages.base import Language
from gitbeat.core.languages.source import Source
from gitbeat.core.packet.pack import kinds
from gitbeat.core.packet.pack.relevance import words_of
from gitbeat.core.packet.pack.snapshot import CommitFiles

# Each source gets this many tests, and as many other files.
MAX_CANDIDATES = 15
MAX_NAMES = 60
QUICK_TO_SEARCH = 2000  # files


@dataclass(frozen=True)
class Subject:
    """A file whose users are sought."""

    source: Source
    language: Language
    manifest: str

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def name(self) -> str:
        return self.language.import_name(self.source)

    @property
    def family(self) -> tuple[str, ...]:
        return tuple((self.language.family or self.language.extensions).split())

    def search_terms(self, words: set[str]) -> set[str]:
        """Return its name and those that it defines: of too many, the ones that the package speaks of."""
        ranked = sorted(
            self.source.exports, key=lambda name: (-len(words & words_of(name)), name.startswith("_"), name)
        )
        return {self.name, *ranked[:MAX_NAMES]}


@dataclass(frozen=True)
class User:
    path: str
    names: set[str]  # those of the source's names that it uses
    score: float


@dataclass(frozen=True)
class Related:
    """The tests and callers of one file, each with the best first."""

    subject: Subject
    tests: list[User]
    callers: list[User]


def find_related(snapshot: CommitFiles, subjects: list[Subject], words: set[str]) -> list[Related]:
    """Find the users of each subject. A large repository is searched whole only if the neighbours lack some."""
    folder = _neighbourhood(snapshot, subjects)
    namesakes = {subject: _namesakes(snapshot, subject) for subject in subjects}
    found = _search(snapshot, namesakes, words, folder)
    if folder and not all(one.callers and (one.tests or tests_in(one.subject.source)) for one in found):
        return _search(snapshot, namesakes, words, "")
    return found


def _neighbourhood(snapshot: CommitFiles, subjects: list[Subject]) -> str:
    """Return the widest folder around the subjects that is quick to search."""
    folders = kinds.folders_above(kinds.common_folder([subject.path for subject in subjects]))
    for folder in reversed(folders):
        inside = (path for path in snapshot.blobs if path.startswith(folder))
        if not any(islice(inside, QUICK_TO_SEARCH, None)):
            return folder
    return ""


def _search(
    snapshot: CommitFiles, namesakes: dict[Subject, set[str]], words: set[str], folder: str
) -> list[Related]:
    subjects = list(namesakes)
    terms = {term for subject in subjects for term in subject.search_terms(words)}
    mentions = snapshot.mentions(terms, {ending for subject in subjects for ending in subject.family}, folder)
    holders = Counter(word for held in mentions.values() for word in held)
    candidates = [
        _candidates(snapshot, subject, namesakes[subject], mentions, holders) for subject in subjects
    ]
    snapshot.load(path for paths in candidates for path in paths)
    found = []
    for subject, paths in zip(subjects, candidates, strict=True):
        judged = [
            _judge(subject, snapshot.sources[path], path in namesakes[subject], holders)
            for path in paths
            if path in snapshot.texts
        ]
        users = sorted(filter(None, judged), key=lambda user: -user.score)
        tests = [user for user in users if is_test(user.path)]
        found.append(Related(subject, tests, [user for user in users if user not in tests]))
    return found


def _candidates(
    snapshot: CommitFiles,
    subject: Subject,
    namesakes: set[str],
    mentions: dict[str, set[str]],
    holders: Counter[str],
) -> list[str]:
    sought = {subject.name, *subject.source.exports}
    promise = {}
    for path in sorted({*mentions, *namesakes}):
        held, is_namesake = mentions.get(path, set()) & sought, path in namesakes
        if (held or is_namesake) and path.endswith(subject.family) and not is_foreign(path):
            rarity = _rarity(held, holders) + (subject.name in held) + 3 * is_namesake
            promise[path] = rarity + 3 * kinds.nearness(subject.path, path) - kinds.is_aside(path)
    promise.pop(subject.path, None)
    ranked = sorted(promise, key=lambda path: -promise[path])
    tests = [path for path in ranked if is_test(path)]
    return tests[:MAX_CANDIDATES] + [path for path in ranked if not is_test(path)][:MAX_CANDIDATES]


def _judge(subject: Subject, user: Source, is_namesake: bool, holders: Counter[str]) -> User | None:
    path, use = user.path, subject.language.use(user, subject.source, subject.manifest)
    if not (use or is_namesake):
        return None
    imports, names = (use.imports, use.names) if use else (False, set())
    nearness = kinds.nearness(subject.path, path)
    score = 2 * imports + bool(names) + _rarity(names, holders) + 2 * nearness
    if is_namesake:
        score += 5 * nearness
    elif is_test(path):
        score += (kinds.topic(subject.path) in kinds.topic(path)) - 3 * is_support(path)
    else:
        # An example, or an index that passes the names on, shows less than real use does.
        score -= 2 * kinds.is_aside(path) + 1.5 * kinds.is_wiring(path)
    return User(path, names, score)


def _namesakes(snapshot: CommitFiles, subject: Subject) -> set[str]:
    """Return the tests named after it, unless a nearer file of that name has the better claim."""
    topic = kinds.topic(subject.path)
    # The cheap look comes first, since this runs for every file in the repository.
    loosely = re.compile("[._-]*".join(map(re.escape, topic)), re.I)
    alike = [path for path in filter(loosely.search, snapshot.blobs) if path.endswith(subject.family)]
    alike = [path for path in alike if kinds.topic(path) == topic and not is_foreign(path)]
    tests = [path for path in alike if is_test(path) and not is_support(path)]
    tests.sort(key=lambda test: -kinds.nearness(subject.path, test))
    rivals = [path for path in alike if not is_test(path)]
    return {
        test
        for test in tests[:MAX_CANDIDATES]
        if all(kinds.nearness(rival, test) <= kinds.nearness(subject.path, test) for rival in rivals)
    }


def _rarity(words: set[str], holders: Counter[str]) -> float:
    """Return a score from 0 towards 2. More words, and rarer ones, are better evidence."""
    total = sum(float((holders[word] or MAX_CANDIDATES) ** -0.5) for word in sorted(words))
    return 2 * total / (total + 1)
