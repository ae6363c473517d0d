"""Tells what a step installs, for the steps that come after it."""

import re
from collections.abc import Iterable, Iterator

from gitbeat.core.languages.steps.step import UNKNOWN, Need, ShellStep

# An option takes a value unless it is known to stand alone, since a value must never be installed as a package.
_VALUED = (
    r"-[rcpifCt]|--(?!(?:upgrade|editable|quiet|verbose|user|pre|system|force|force-reinstall|reinstall|strict|exact"
    r"|isolated|compile|prefer-binary|require-hashes|(?:no|all|ignore|disable|break|use-pep)(?!-binary)[\w-]*)$)[\w-]+"
)
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*(?:\[[\w,. -]*\])? *(?:[<>=!~][\w.*,<>=!~ ]*)?(?:;[^@/]*)?")
# Task runners are unwrapped, and the rest serve only CI.
_UNWANTED = re.compile(
    r"(?:pip|uv|tox|nox|hatch|poetry|pdm|pipx|pre.commit|prek|virtualenv|wheel|build|twine|codecov|coveralls)"
    r"(?:-(?:uv|gh|plugin)[\w-]*)?(?![\w-])"
)


def installed_by(step: ShellStep) -> list[Need] | None:
    """Return None for a step that is no installation."""
    if re.match(r"(?:pip[\d.]*|uv pip|pipx|uv tool) (?:-\S+ )*(?:install|sync)\b", step.command):
        arguments = step.without(valued=_VALUED).argv
        start = next((at for at, word in enumerate(arguments) if word in ("install", "sync")), len(arguments))
        return [*option_needs(step), *requirements(arguments[start + 1 :])]
    if re.match(r"uv sync|(?:poetry|pdm) (?:install|sync)", step.command):
        return list(option_needs(step))
    if found := re.fullmatch(r"go install (?:-\S+ )*([\w./-]+@[\w.-]+)", step.command):
        return [Need("package", found[1])]
    return None


def option_needs(step: ShellStep) -> Iterator[Need]:
    def listed(*options: str) -> list[str]:
        return [name for value in step.values(*options) for name in re.split("[, ]+", value)]

    is_poetry = step.program == "poetry"
    groups = listed("--group", "--only-group", "-G", "-dG")
    if is_poetry:
        groups += listed("--with", "--only")
    yield from (Need("group", name) for name in groups)
    yield from (Need("extra", name) for name in listed("--extra", "--extras", "-E"))
    if "--all-extras" in step.argv:
        yield Need("extra", "*")
    if {"--all-groups", "-G:all"} & set(step.argv):
        yield Need("group", "*")
    files = step.values("-r", "--requirement", "--requirements", "--with-requirements")
    yield from (Need("requirements", path) for path in files)
    yield from requirements([] if is_poetry else step.values("--with"))


def requirements(lines: Iterable[str], *, with_tools: bool = False) -> Iterator[Need]:
    """Yield what lines such as a requirements file has ask for. Addresses and built files are left out."""
    for line in (line.strip() for line in lines if UNKNOWN not in line):
        if file := re.fullmatch(r"-U?r *(\S+)", line):
            yield Need("requirements", file[1].removeprefix("./"))
        elif own := re.search(r"(?:^|\s|-e)\./?\[(.*)\]$|\.whl\[(.*)\]$", line):
            yield from (Need("extra", name.strip()) for name in (own[1] or own[2] or "").split(","))
        elif _REQUIREMENT.fullmatch(line) and (with_tools or not _UNWANTED.match(line)):
            yield Need("requirements" if line.endswith(".txt") else "package", line)
