"""Makes a step fit for the gate: lint changes no file, and tests can be run a few at a time."""

import re
from dataclasses import replace

from gitbeat.core.project.steps.step import UNKNOWN, Step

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
_CHECKS = r"--check(?:-only)?|--diff|--list-different|--dry-run|--test|--verify-no-changes|--Werror|--color"
# Each formatter, with the option that makes it check and the one that makes it write.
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


def known_words(step: Step) -> Step:
    """Leaves out each argument that only a run could tell, with the option that it belongs to."""
    kept: list[str] = []
    for word in step.words:
        if UNKNOWN not in word:
            kept.append(word)
        elif not word.startswith("-") and len(kept) > 1 and _MAY_TAKE_A_VALUE.fullmatch(kept[-1]):
            kept.pop()
    step = step.running(kept)
    assignments = tuple(each for each in step.assignments if UNKNOWN not in each)
    return step if assignments == step.assignments else replace(step, assignments=assignments, calls=())


def formatter(step: Step) -> tuple[str, str] | None:
    return next(
        (each for name, each in _FORMATTERS.items() if re.match(rf"(?:{name})(?!\S)", step.command)), None
    )


def fixes(step: Step) -> bool:
    return checking(step).words != step.words


def may_still_fix(step: Step) -> bool:
    """Only a plain command can be made to check, and only a known one surely."""
    if step.opaque:
        return any(fixes(each) or _MAY_FIX.search(each.command) for each in (step, *step.inner))
    return step.by_name and bool(_MAY_FIX.search(checking(step).command))


def checking(step: Step) -> Step:
    step = step.without("|".join(filter(None, [_FIXES, _SHORT_FIXES.get(step.program)])))
    check = (formatter(step) or ("", ""))[0]
    short = ("-c", "-l") if step.program == "prettier" else ("-c",) if step.program == "isort" else ()
    if check and not any(re.fullmatch(_CHECKS.removesuffix("|--color"), w) or w in short for w in step.argv):
        return step.running([*step.words, check])
    return step


def writing(step: Step) -> Step | None:
    """None for what is no formatter."""
    if not (options := formatter(step)):
        return None
    step = checking(step).without(_CHECKS + {"prettier": "|-[cl]", "isort": "|-c"}.get(step.program, ""))
    words = [*step.words, *filter(None, options[1:])]
    return replace(step, words=tuple(words[:-1] if words[-1] == "--" else words), calls=())


def sparing_our_files(step: Step) -> Step:
    """.gitbeat/ is protected and holds generated files, which a formatter of the whole tree would take too."""
    everything = any(word in (".", "./") or word.startswith("**") for word in step.argv)
    names_none = " " not in step.without("-.*|check|ci|format|lint").command
    if (step.program == "prettier" and everything) or (
        step.program == "oxfmt" and (everything or names_none)
    ):
        return step.running([*step.words, "'!.gitbeat'"])
    if step.program == "biome" and (everything or names_none):
        # It has no option to leave a folder out, and the shell's `*` takes no name that starts with a dot.
        return step.running([*(word for word in step.words if word != "."), "--no-errors-on-unmatched", "*"])
    # ruff also formats the code in Markdown.
    if step.command.startswith("ruff format") and not step.feed and (everything or names_none):
        return step.running([*step.words, "--config", """'extend-exclude=[".gitbeat"]'"""])
    return step


def plain_run(step: Step) -> Step:
    """Without coverage, reports for other services, shards or a stop at the first failure."""
    flags = f"{_COVERAGE}|{_OTHER_RUNS}" + "|-x" * (step.program == "pytest")
    # `--cov tests` is one option, so pytest's own reading of it is followed.
    return step.without(flags, _REPORTS + "|--coverage" * (step.program == "bnt"))


def for_the_gate(step: Step) -> Step:
    step = known_words(step)
    if not step.words or step.kind == "build":
        return step
    if step.kind == "test":
        return step if step.by_name else plain_run(step)
    return sparing_our_files(checking(step) if step.kind == "lint" else step)
