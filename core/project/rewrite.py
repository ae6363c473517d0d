"""Makes a step fit for the gate: lint changes no file, and tests can be run a few at a time."""

import re
from dataclasses import replace

from gitbeat.core.languages.steps.step import UNKNOWN, ShellStep

_FIXES = (
    r"--fix(?:-only|-type|-unsafe)?|--write(?:-changes)?|--apply(?:-unsafe)?|--unsafe(?:-fixes)?|--in-place"
    r"|--auto-?correct(?:-all)?|--exit-non-zero-on-(?:fix|format)|--show-fixes|--allow-(?:dirty|staged)"
)
_SHORT_FIXES = {
    "prettier": "-w",
    "codespell": "-w",
    "typos": "-w",
    "rubocop": "-[aAx]",
    "standardrb": "-[aA]",
}
_MAY_FIX = re.compile(r"(?<![a-z])(?:fix|format|fmt|write|gofmt -\w*w|sed -i)(?![a-z])|(?:^| )-[wi](?!\S)")
_MAY_TAKE_A_VALUE = re.compile(
    r"(?!(?:-[vq]+|--verbose|--workspace|--all\S*|--no-\S+|-race|--check|--run)$)-[^=]+"
)
_CHECKS = r"--check(?:-only)?|--diff|--list-different|--dry-run|--test|--verify-no-changes|--Werror"
_SHORT_CHECKS = {"prettier": "-[cl]", "isort": "-c"}
# Each formatter has the option that makes it check and the one that makes it write.
_FORMATTERS = {
    r"ruff format|black|isort|cargo (?:\+\S+ )?fmt|oxfmt": ("--check", ""),
    r"prettier": ("--check", "--write"),
    r"biome format": ("", "--write"),
    r"php-cs-fixer fix": ("--dry-run", ""),
    r"clang-format": ("--dry-run", "-i"),
    r"pint": ("--test", ""),
    r"dotnet format": ("--verify-no-changes", ""),
}
_COVERAGE = r"--cov-(?:branch|append)|--no-cov\S*|--(?:no-)?coverage(?:\.\S+)?|--collect-?[cC]overage|-cover"
_REPORTS = (
    r"--cov(?:-report|-config|-fail-under|-context)?|--coverage-(?:clover|html|text|xml|php|cobertura|exclude|include)"
    r"|--junit-?xml|--log-junit|--basetemp|--shard|--splits|--html|-cover(?:profile|mode|pkg)"
    r"|--test-coverage-\w+|--maxfail|--outputFile\S*|--coverageReporters"
)
_OTHER_RUNS = (
    r"--watch(?:All)?|--bail|--exitfirst|--experimental-test-coverage|--update(?:Snapshot)?|--snapshot-update"
)


def known_words(step: ShellStep) -> ShellStep:
    """Leave out each argument that only a run could tell, with the option that it belongs to."""
    kept: list[str] = []
    for word in step.words:
        if UNKNOWN not in word:
            kept.append(word)
        elif not word.startswith("-") and len(kept) > 1 and _MAY_TAKE_A_VALUE.fullmatch(kept[-1]):
            kept.pop()
    step = step.running(*kept)
    assignments = tuple(each for each in step.assignments if UNKNOWN not in each)
    return step if assignments == step.assignments else replace(step, assignments=assignments, callers=())


def _formatter(step: ShellStep) -> tuple[str, str] | None:
    """Return the option that makes the step's formatter check, and the one that makes it write."""
    for name, options in _FORMATTERS.items():
        if re.match(rf"(?:{name})(?!\S)", step.command):
            return options
    return None


def fixes(step: ShellStep) -> bool:
    return checking(step).words != step.words


def may_still_fix(step: ShellStep) -> bool:
    """Return whether it may change files after `checking`, which is sure only of a plain, known command."""
    if step.opaque:
        return any(fixes(each) or _MAY_FIX.search(each.command) for each in (step, *step.inner))
    return step.by_name and bool(_MAY_FIX.search(checking(step).command))


def checking(step: ShellStep) -> ShellStep:
    """Return the form of a linter or formatter that changes no file."""
    step = step.without(_FIXES).without(_SHORT_FIXES.get(step.program, ""))
    check, _ = _formatter(step) or ("", "")
    is_checking = _without_checks(step).words != step.words
    return step.plus(check) if check and not is_checking else step


def _without_checks(step: ShellStep) -> ShellStep:
    return step.without(_CHECKS).without(_SHORT_CHECKS.get(step.program, ""))


def writing(step: ShellStep) -> ShellStep | None:
    """Return the form of a formatter that writes, or None for any other step."""
    if not (options := _formatter(step)):
        return None
    words = _without_checks(checking(step)).without("--color").words
    if write := options[1]:
        words = (*words, write)
    return replace(step, words=words[:-1] if words[-1] == "--" else words, callers=())


def sparing_our_files(step: ShellStep) -> ShellStep:
    """Keep a formatter of the whole tree out of .gitbeat/, which is protected and holds generated files."""
    everything = any(word in (".", "./") or word.startswith("**") for word in step.argv)
    names_none = " " not in step.without("-.*|check|ci|format|lint").command
    takes_ours = everything or (names_none and step.program != "prettier")
    if not takes_ours:
        return step
    if step.program in ("prettier", "oxfmt"):
        return step.plus("'!.gitbeat'")
    if step.program == "biome":
        # It has no option to leave a folder out, and the shell's `*` takes no name that starts with a dot.
        return step.running(*(word for word in step.words if word != "."), "--no-errors-on-unmatched", "*")
    # ruff also formats the code in Markdown.
    if step.command.startswith("ruff format") and not step.feed:
        return step.plus("--config", """'extend-exclude=[".gitbeat"]'""")
    return step


def plain_run(step: ShellStep) -> ShellStep:
    """Return a run of tests without coverage, reports for other services, shards or a stop at the first failure."""
    if step.program == "bnt":
        step = step.without(valued="--coverage")
    # `--cov tests` is one option, so pytest's own reading of it is followed.
    step = step.without(f"{_COVERAGE}|{_OTHER_RUNS}", _REPORTS)
    return step.without("-x") if step.program == "pytest" else step


def for_the_gate(step: ShellStep) -> ShellStep:
    step = known_words(step)
    if not step.words or step.kind == "build":
        return step
    if step.kind == "test":
        return step if step.by_name else plain_run(step)
    return sparing_our_files(checking(step) if step.kind == "lint" else step)
