"""The lines that a package points at by their place: a failure's, a comment's, or a conflict's."""

import re

from gitbeat.core.languages.source import Source
from gitbeat.core.plan.model import WorkPackage

MAX_PLACES = 4
AROUND = 4


def pointed_lines(source: Source, package: WorkPackage) -> list[range]:
    lines = source.content.split(b"\n")
    starts = [at for at, line in enumerate(lines) if line.startswith(b"<<<<<<< ")]
    ends = [at for at, line in enumerate(lines) if line.startswith(b">>>>>>> ")]
    places = list(zip(starts, ends, strict=False))
    said = "\n".join([package.prompt.context or "", *(each.statement for each in package.criteria)])
    for first, last in re.findall(rf"{re.escape(source.path)}[:(](\d{{1,7}})(?:-(\d{{1,7}}))?", said):
        places.append((int(first) - 1, int(last or first) - 1))
    found = (range(max(first - AROUND, 0), min(last + AROUND + 1, len(lines))) for first, last in places)
    return [each for each in dict.fromkeys(found) if each][:MAX_PLACES]
