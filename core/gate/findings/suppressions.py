"""`suppression`: a new comment or attribute that silences a linter, a type checker or coverage."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages import is_foreign, rules_for
from gitbeat.core.languages.source import Source
from gitbeat.core.markdown import code
from gitbeat.core.text import listed, one_line


def suppressions(diff: Diff) -> Iterator[Evidence]:
    """Counted over the whole change, so that one that moves with its code is not new."""
    old, new = (
        [each for source in side.values() for each in _found(source)] for side in (diff.before, diff.after)
    )
    gained = Counter(text for _, text, _, _ in new) - Counter(text for _, text, _, _ in old)
    known = Counter((diff.moved[path], line) for path, _, _, line in old)
    by_file = defaultdict(list)
    for path, text, number, line in new:
        known[path, line] -= 1
        if known[path, line] < 0 and gained[text]:
            gained[text] -= 1
            by_file[path].append((number, text))
    for path, found in by_file.items():
        names = listed(dict.fromkeys(code(one_line(text, 60)) for _, text in found), 3)
        times = f", in {len(found)} places" if found[1:] else ""
        yield Evidence("suppression", path, f"new {names}{times}", found[0][0])


def _found(source: Source) -> Iterator[tuple[str, str, int, bytes]]:
    """Each one's file, its own text, and the number and text of its line."""
    nodes = (
        []
        if is_foreign(source.path)
        else source.nodes(rules_for(source.path).suppression_query, "suppression")
    )
    lines = source.content.split(b"\n") if nodes else []
    for node in nodes:
        number = source.line(node.start_byte)
        yield (
            source.path,
            " ".join((node.text or b"").decode(errors="replace").split()),
            number,
            lines[number - 1].strip(),
        )
