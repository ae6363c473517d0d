"""Runs one of the repository's commands on a tree, and remembers a pass by the tree's id."""

import hashlib

from gitbeat.core.gate.output.excerpt import failure_excerpt
from gitbeat.core.languages.runners import ran_no_test
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.text import one_line
from gitbeat.core.workspace.sandbox import Ran
from gitbeat.core.workspace.shell import Shell


def run_on(
    shell: Shell, commit: str, tree: str, check: str, line: str, *, needs_a_test: bool = False
) -> CheckResult:
    """A failure is not remembered: installing a missing tool must be enough to mend it."""
    key = repr((tree, line, needs_a_test, shell.commands.setup))
    passed = shell.worktree.store.root / "passed" / hashlib.sha256(key.encode()).hexdigest()
    if passed.exists():
        return result_of(check, line, Ran(0, ""))
    if failure := set_up(shell, commit, tree):
        return failure
    ran = shell.run(line)
    if ran.ok and needs_a_test and ran_no_test(ran.output):
        ran = Ran(ran.code, ran.output, "ran no test")
    if ran.ok:
        passed.parent.mkdir(exist_ok=True)
        passed.touch()
    return result_of(check, line, ran)


def set_up(shell: Shell, commit: str, tree: str) -> CheckResult | None:
    """Every command starts from the tree itself, whatever the one before it wrote. Returns a failure, if any."""
    if ran := shell.prepare(commit, tree):
        if not ran.ok:
            return result_of("setup", shell.commands.setup or "", ran)
        shell.worktree.reset(commit, tree)
    return None


def result_of(check: str, line: str, ran: Ran) -> CheckResult:
    return CheckResult(
        check=check,
        outcome="passed" if ran.ok else "failed",
        summary=f"{code(one_line(line))} {'passed' if ran.ok else ran.ending}",
        command=line,
        output="" if ran.ok else failure_excerpt(ran.output),
    )
