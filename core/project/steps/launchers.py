"""Takes off what only starts another program, such as `npx` or `uv run`, and notes what that installs."""

import re
from dataclasses import replace

from gitbeat.core.project.steps.needs import option_needs, requirements
from gitbeat.core.project.steps.step import Step

# Each with its options that take a value. These leave the program as it would run without them.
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


def launched(step: Step) -> Step | None:
    for pattern, valued in (_PLAIN | _REPLACED).items():
        if not (found := re.match(rf"(?:{pattern})(?= )", step.command)):
            continue
        at = _program_at(step) + len(found[0].split())
        assignments = []
        while at < len(step.words) and re.match(r"-(?!m$)|\w+=", word := step.argv[at]):
            assignments += [] if word.startswith("-") else [step.words[at]]
            at += 2 if word in valued.split() else 1
        if not (words := step.words[at:]):
            return None
        words = (words[0], *words[2:]) if words[1:2] == ("--",) and "exec" in found[0] else words
        inner = replace(step, words=words, assignments=(*step.assignments, *assignments))
        if pattern in _PLAIN:
            return replace(inner, is_fetched=found[0] in ("npx", "bunx"))
        if found[0] == "coverage run":
            inner = replace(inner, words=("python", *words))
        launcher = step.running(step.words[:at])
        if re.match("uvx|uv tool|pipx", found[0]):
            spec = launcher.values("--from", "--spec") or [
                inner.argv[0].removesuffix("@latest").replace("@", "==")
            ]
            inner = replace(inner, words=(re.split("[@=]", inner.argv[0])[0], *words[1:]))
            inner = inner.needing(requirements(spec[:1]))
        if found[0].startswith("uv"):
            inner = inner.needing(option_needs(launcher)).moved("".join(launcher.values("--directory")[:1]))
        return inner
    return None


def is_replaced(step: Step) -> bool:
    """Whether a script that holds this launcher cannot be run as it is."""
    return any(re.match(rf"(?:{pattern}) ", step.command) for pattern in _REPLACED)


def _program_at(step: Step) -> int:
    """After any `python -m`."""
    return step.argv.index(step.program) if step.program in step.argv else 0
