"""What a change takes out of the code, so that its tests may go with it."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Source


class Removed:
    """Definitions that the changed sources no longer mention, and modules that are gone."""

    def __init__(self, before: Mapping[str, Source], after: Mapping[str, Source]) -> None:
        defined = {each.names[-1] for source in before.values() for each in source.definitions}
        self._names = defined.difference(*(source.words for source in after.values()))
        self._modules = {PurePosixPath(path).stem for path in before} - {
            PurePosixPath(path).stem for path in after
        }

    def used_by(self, case: Case) -> tuple[str, ...]:
        # A module counts only where it is imported, since `cache` may as well be a variable.
        imports = " ".join(text for text in map(case.source.text, case.source.imports) if text in case.body)
        return tuple(self._names & _words(case.body) | self._modules & _words(imports))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
