"""Tells what each step is for: by its program, or else by the name of the script that holds it."""

import re
from dataclasses import replace

from gitbeat.core.languages.steps.step import UNKNOWN, ShellStep
from gitbeat.core.project.toolchains import TOOLCHAINS

# These check the package, its documents or its coverage, and not the code.
_OTHER = re.compile(
    r"(?:mkdocs|sphinx-\w+|typedoc|jsdoc|build|coverage|diff-cover|check-manifest|towncrier|size-limit|bundlesize|publint"
    r"|attw|c8|nyc|husky|lefthook|commitlint|git|(?:npm|pnpm|yarn) pack|python setup\.py|uv|poetry|pdm|hatch|pip|automd"
    r"|corepack|apt|apt-get|brew)(?!\S)|\S+ (?:-V|version)$|.* --(?:version|help)$"
)
_NAMED = {
    "": r"docs?|size|bench\w*|release|publish|deploy|install|clean|examples?|watch",
    "build": r"(?:pre|post)?build|compile|generate|bundle",
    "lint": r"\w*lint\w*|types?|typecheck|typing|format|fmt|style|check[:_-]\S+|\S+[:_-]check",
    "test": r"(?:pre)?tests?|unit|specs?|check",
}
_RARE = re.compile(
    r"(?i)(?<![a-z])(?:e2e|browsers?|integration|bench\w*|smoke|perf\w*|fuzz|deno|bun|workers?|old|legacy|stress|dist"
    r"|docs?|doctests?|examples?)(?![a-z])"
)
_BUNDLE = re.compile(
    r"^(?:build|bundle|compile)[:_-](?:browsers?|dist)\b"
)  # Tests may read what these build.


def classified(step: ShellStep) -> ShellStep:
    """Return the step with its `kind` and `language`, where they can be told."""
    if not step.opaque and (UNKNOWN in step.program or _OTHER.match(step.command)):
        return step
    named = _kind_by_name(step)
    # TypeScript's compiler both builds and checks.
    emits = step.program in ("tsc", "tsgo") and "--noEmit" not in step.argv
    is_build = emits and (named == "build" or step.script == "pretest")
    for toolchain in () if step.opaque else TOOLCHAINS:
        patterns = {"test": toolchain.runners, "lint": toolchain.linters, "build": toolchain.builders}
        for kind, pattern in patterns.items():
            if re.match(rf"(?:{pattern})(?!\S)", step.command):
                return replace(step, kind="build" if is_build else kind, language=toolchain.language)
    return replace(step, kind=named, by_name=True)


def is_rare(step: ShellStep) -> bool:
    """Return whether its script is for some rarer case, such as `test:e2e`."""
    return any(_RARE.search(_BUNDLE.sub("", name)) for name in step.names)


def _kind_by_name(step: ShellStep) -> str:
    for name in reversed(step.names):
        for kind, pattern in _NAMED.items():
            if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", name):
                return kind
    return ""
