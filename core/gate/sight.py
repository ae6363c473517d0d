"""Stops the work if the suite passes with the source broken, since it then tests some other copy."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from posixpath import splitext

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.proving import is_chosen
from gitbeat.core.gate.input import GateInput
from gitbeat.core.languages import is_code, is_collected, is_test, read, rules_for
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.workspace.preparation import fingerprint

TRIED_FIRST = 3  # files of tests
MAX_READ = 300  # files on each side, to find a test that imports the source


def check(gate: GateInput) -> Iterator[CheckResult]:
    suite = gate.suite
    if suite.runs and not (suite.is_red or suite.head.ran_no_test):
        key = repr((fingerprint(gate.shell, gate.tree), suite.line, gate.config.commands.build))
        seen = gate.store.root / "runs" / f"sight-{hashlib.sha256(key.encode()).hexdigest()}"
        if not seen.exists() and _is_settled(gate):
            seen.parent.mkdir(exist_ok=True)
            seen.touch()
    return iter(())


def _is_settled(gate: GateInput) -> bool:
    """False where a later run, of more tests, may tell."""
    suite, files = gate.suite, gate.store.files(gate.tree)
    # A script that only starts the runner would fail whichever copy the tests import.
    scripts = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", suite.line or "")}
    sources = [path for path in files if is_code(path) and path not in scripts]
    ran = {each.path: each for each in suite.head.passed if each.path and not is_code(each.path)}
    tests = list(ran) or [path for path in files if is_test(path) and is_collected(path)]
    if not (sources and tests):
        return False
    few = selecting(list(ran.values())[:TRIED_FIRST]) if ran else None
    if _notices(gate, sources, few) or (few and _notices(gate, sources, suite.selection)):
        return True
    found = _importing(gate, tests, sources)
    if not found or not (ran or _notices(gate, found[:1], None)):
        return suite.selection is None
    raise GitbeatError(
        f"The suite does not test this tree: {code(found[0])} passes even with {code(found[1])} broken, "
        "so it imports some other copy, such as an editable install of your clone. In .gitbeat/config.yaml, "
        "have `commands.setup` install the project into the checkout, set `commands.build`, "
        "or have `commands.test` put its folder on the import path."
    )


def _notices(gate: GateInput, paths: Sequence[str], selection: Selection | None) -> bool:
    broken = gate.store.with_files(gate.tree, {path: rules_for(path).unloadable.encode() for path in paths})
    run = gate.suite.crossed(broken, selection)
    if not gate.suite.head.passed:
        return not run.ok
    passed = {each.key for each in run.passed}
    return any(each.key not in passed for each in gate.suite.head.passed if is_chosen(each, selection))


def _importing(gate: GateInput, tests: Sequence[str], sources: Sequence[str]) -> tuple[str, str] | None:
    users, used = (
        [read(*file) for file in gate.store.read_many(gate.tree, each[:MAX_READ]).items()]
        for each in (tests, sources)
    )
    manifests = {
        each: (gate.store.read(gate.tree, each.manifests.split()[0]) or b"").decode(errors="replace")
        for each in {rules_for(path) for path in sources}
    }
    for source in used:
        rules = rules_for(source.path)
        manifest = manifests[rules]
        for user in users:
            if splitext(user.path)[1] in (rules.family or rules.extensions).split() and rules.use(
                user, source, manifest
            ):
                return user.path, source.path
    return None
