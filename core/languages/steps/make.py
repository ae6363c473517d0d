"""The steps that a call of make runs."""

import posixpath
import re
from collections.abc import Iterator

from gitbeat.core.languages.makefile import MAKEFILES, Makefile
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.script import SECRET_NAME, parse
from gitbeat.core.languages.steps.step import SECRET, UNKNOWN, ShellStep

_MAX_DEPTH = 20


def recipes(project: Project, step: ShellStep) -> list[ShellStep] | None:
    """Return None for a step that does not call make."""
    if step.program != "make":
        return None
    folder = posixpath.normpath("/".join(step.values("-C", "--directory")) or ".")
    project = project.below(folder)
    named = [posixpath.normpath(each) for each in step.values("-f", "--file", "--makefile")]
    if not (path := project.first(*named or MAKEFILES)):
        return []
    words = step.without(r"-.*|\d+", "-C|--directory|-f|--file|--makefile").argv[1:]
    given = dict(word.split("=", 1) for word in words if "=" in word)
    makefile = Makefile("\n".join(map(project.text, named or [path])), given)
    targets = [word for word in words if "=" not in word] or [makefile.default_target]
    done: set[str] = set()

    def steps(target: str, caller: ShellStep) -> Iterator[ShellStep]:
        if target in done or target not in makefile.rules or len(caller.names) > _MAX_DEPTH:
            return
        done.add(target)
        place = caller.inside(project.path(path), target)
        for each in makefile.rules[target].prerequisites:
            yield from steps(each, place)
        for line in makefile.rules[target].recipe:
            text = makefile.filled(line, lambda name: target if name == "@" else _guessed(name)).lstrip(
                "@+- "
            )
            # After `-`, a failure is ignored, so that line is no check.
            is_ignored = re.match(r"[@+]*-", line)
            yield from parse(f"{text} || true" if is_ignored else text, place)

    return [each for target in targets for each in steps(target, step.moved(folder))]


def _guessed(reference: str) -> str:
    """Return what stands for a function, or for a variable that the Makefile does not set."""
    if program := re.fullmatch(r"shell (?:which|command -v) (\w+).*", reference):
        return program[1]
    if reference.startswith("shell go list"):
        return f"$({reference.removeprefix('shell ')})"
    if SECRET_NAME.search(reference):
        return SECRET
    return "" if re.fullmatch(r"\w+", reference) else UNKNOWN
