"""The check `secrets`. It reads whole files, since attributes can hide a diff and a key can span lines."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence

from gitbeat.core.gate.input import GateInput
from gitbeat.core.markdown import code
from gitbeat.core.secrets import find_secrets
from gitbeat.core.text import listed
from gitbeat.core.verdict import CheckResult, check_result
from gitbeat.core.workspace.repository import Repository


def check(gate: GateInput) -> CheckResult:
    store, known = gate.store, gate.known_secrets
    if found := added_secrets(store, gate.base, gate.tree, known):
        return check_result("secrets", f"adds what looks like a secret: {listed(found)}")
    # Every commit is pushed, so a secret that a later one removes is still there to read.
    for commit in gate.commits:
        parent = store.resolve(f"{commit}^") or gate.base
        if found := added_secrets(store, gate.base, commit, known, since=parent):
            return check_result(
                "secrets",
                f"commit {commit[:7]} adds what looks like a secret, though a later one removes it: {listed(found)}",
                "Revoke it and rewrite that commit. If it is made up, pass `--accept secrets` or waive `secrets`.",
            )
    changed = (each.path for each in store.changes(gate.base, gate.tree))
    if binary := [path for path in changed if _is_binary(store.read(gate.tree, path) or b"")]:
        summary = f"{listed(map(code, binary))} cannot be read as text, and could hide a secret"
        return CheckResult(check="secrets", outcome="skipped", summary=summary)
    return check_result("secrets", None)


def added_secrets(
    repository: Repository, base: str, tree: str, known: Sequence[str], since: str | None = None
) -> list[str]:
    """Return the kind and place, and never the value, of each secret that `base` has nowhere.

    Only the files that differ from `since`, which is by default the base, are read.
    """
    found = []
    for change in repository.changes(since or base, tree):
        old, new = _text(repository.read(base, change.old_path)), _text(repository.read(tree, change.path))
        own = [("one of the bot's own", at, at + len(each)) for each in known if (at := new.find(each)) >= 0]
        for kind, start, end in [*own, *find_secrets(new)] if new != old else []:
            value = new[start:end]
            longest_line = max(value.splitlines(), key=len)
            if value not in old and not repository.grep(base, [longest_line], whole_words=False):
                line = new.count("\n", 0, start) + 1
                found.append(f"{kind} at {code(f'{change.path}:{line}')}")
    return list(dict.fromkeys(found))


def _text(content: bytes | None) -> str:
    """Decode a file well enough to find secrets. They are ASCII, which UTF-16 only pads with zeros."""
    return (content or b"").replace(b"\0", b"").decode("latin-1")


def _is_binary(content: bytes) -> bool:
    return b"\0" in content and not content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
