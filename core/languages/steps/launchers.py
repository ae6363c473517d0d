"""Takes off what only starts another program, such as `npx` or `uv run`, and notes what that installs."""

import re
from dataclasses import replace

from gitbeat.core.languages.steps.installers import option_needs, requirements
from gitbeat.core.languages.steps.step import ShellStep

# Each has its options that take a value. These leave the program as it would run without them.
_PLAIN = {
    r"npx|bunx|(?:npm|pnpm|yarn) exec": "-p --package",
    r"cross-env|env|exec|time|command|bundle exec|composer exec": "",
    r"xvfb-run|timeout \d+\w?": "",
}
# These need the network or another environment, or fail a run of only some tests.
_REPLACED = {
    r"uv(?: -\S+)* run|uvx|uv tool run|pipx run": "--group --only-group --no-group --extra --with -w --python -p"
    " --from --spec --with-requirements --with-editable --resolution --package --directory --project",
    r"(?:poetry|pipenv|rye) run": "",
    r"c8|nyc": "-r --reporter -x --exclude -n --include --lines --branches --functions --statements -o --src"
    " --reports-dir --report-dir --temp-dir --temp-directory -c --config --nycrc-path -e --extension -i --require",
    r"coverage run": "--source --rcfile --include --omit --data-file --context --concurrency",
}


def launched(step: ShellStep) -> ShellStep | None:
    """Return what the step's launcher starts, or None if it has no launcher."""
    for pattern, valued in (_PLAIN | _REPLACED).items():
        if found := re.match(rf"(?:{pattern})(?= )", step.command):
            return _started_by(found[0], valued.split(), step)
    return None


def _started_by(launcher: str, valued: list[str], step: ShellStep) -> ShellStep | None:
    # The launcher may itself come after `python -m`.
    at = step.argv.index(step.program) if step.program in step.argv else 0
    at += len(launcher.split())
    assignments = []
    while at < len(step.words) and re.match(r"-(?!m$)|\w+=", word := step.argv[at]):
        if not word.startswith("-"):
            assignments.append(step.words[at])
        at += 2 if word in valued else 1
    if not (words := step.words[at:]):
        return None
    if words[1:2] == ("--",) and "exec" in launcher:
        words = (words[0], *words[2:])
    if launcher == "coverage run":
        words = ("python", *words)
    options = step.running(*step.words[:at])
    is_fetched = launcher in ("npx", "bunx") or (step.is_fetched and is_replaced(step))
    inner = replace(step.setting(*assignments), words=words, is_fetched=is_fetched)
    if re.match("uvx|uv tool|pipx", launcher):
        package = options.value("--from", "--spec") or inner.argv[0].removesuffix("@latest").replace(
            "@", "=="
        )
        program = re.split("[@=]", inner.argv[0])[0]
        inner = replace(inner, words=(program, *words[1:])).needing(requirements([package]))
    if launcher.startswith("uv"):
        inner = inner.needing(option_needs(options)).moved(options.value("--directory"))
    return inner


def is_replaced(step: ShellStep) -> bool:
    """Return whether a script that holds this launcher cannot be run as it is."""
    return any(re.match(rf"(?:{pattern}) ", step.command) for pattern in _REPLACED)
