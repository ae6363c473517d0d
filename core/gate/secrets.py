"""Fails when an added line holds a secret."""

from collections.abc import Iterator, Sequence

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.secrets import find_secrets
from gitbeat.core.text import listed
from gitbeat.core.workspace.repository import Repository, touched


def check(gate: GateInput) -> Iterator[CheckResult]:
    found = added_secrets(gate.store, gate.base, gate.tree, gate.known_secrets)
    yield check_result("secrets", f"adds what looks like a secret: {listed(found)}" if found else None)


def added_secrets(repository: Repository, base: str, tree: str, known: Sequence[str]) -> list[str]:
    """Each one's kind and place, never its value.

    Whole files are read, not a diff: attributes can hide a diff, and a key can span lines.
    """
    changes = [change for change in repository.changes(base, tree) if change.status != "D"]
    before, after = (repository.read_many(each, touched(changes)) for each in (base, tree))
    found = []
    for change in changes:
        old, new = (
            content.decode("latin-1")
            for content in (before.get(change.old_path, b""), after.get(change.path, b""))
        )
        own = [
            ("one of the bot's own", new.index(value), new.index(value) + len(value))
            for value in known
            if value in new
        ]
        for kind, start, end in [*own, *find_secrets(new)] if new != old else []:
            if new[start:end] not in old:
                found.append(f"{kind} at {code(f'{change.path}:{new.count(chr(10), 0, start) + 1}')}")
    return list(dict.fromkeys(found))
