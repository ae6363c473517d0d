"""The steps that a shell script runs, with its variables filled in and its changes of folder followed."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from gitbeat.core.languages import shell
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.step import SECRET, UNKNOWN, ShellStep

SECRET_NAME = re.compile(r"(?i)token|secret|password|_key$|credential")
_VARIABLE = re.compile(
    rf"""^'[^']*'$|{shell.SUBSTITUTION}|\$\{{(\w+|[@*])(?::?-([^}}]*))?[^}}]*\}}|\$(\w+|[@*])"""
)
_HARMLESS = re.compile(
    r"\$\((?:go list|git ls-files|pwd|nproc)[^;&$`>|]*(?:\| *grep [^;&$`>|]*)?\)|\$\{?(PWD|HOME)\}?"
)
_SUBSTITUTES = re.compile(r"\$\(|`")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# These endings change only how a failure or the output is shown.
_FOR_SHOW = re.compile(r"(?: 2>&1)? (?:\| (?:tee|tap-\w+|faucet)\b[^|]*|\|\| exit(?: [1$]\S*)?)$")
_NOISE = {"echo", "printf", "set", "ls", "pwd", "true", ":", "exit", "source", ".", "unset", "which", "cat"}


def parse(
    script: str, place: ShellStep, arguments: Sequence[str] = (), *, literal: bool = False
) -> list[ShellStep]:
    """Return steps that take all but their words from `place`. With `literal`, unknown variables stay."""
    used = set(re.findall(r"\$\{?(\w+)", re.sub(r"(?m)^.*\bexport .*$", "", script)))
    reader = _Reader(place, " ".join(arguments), used, literal)
    return [step for statement in shell.statements(script) for step in reader.steps(statement)]


def branches(step: ShellStep) -> list[ShellStep]:
    """Return the simple commands in an opaque step, whichever of them would run."""
    text = " ".join(step.words)
    if _SUBSTITUTES.search(text):
        text = re.sub(r"\$\(|[`)]", "\n", text.replace('"', ""))
    script = "\n".join(map(" ".join, shell.simple_commands(text)))
    return [each for each in parse(script, replace(step, opaque=False), literal=True) if not each.opaque]


def shell_script(project: Project, step: ShellStep) -> list[ShellStep] | None:
    """Return the steps of the repository's script that this step runs, or None if it runs none."""
    names_a_shell = step.program in ("sh", "bash")
    words = step.without("-[a-z]+").words[1:] if names_a_shell else step.words
    if not words or not (names_a_shell or "/" in words[0]):
        return None
    path = posixpath.normpath(words[0])
    text = project.text(path)
    is_shell = path.endswith(".sh") or re.match(r"#!.*\b(?:ba)?sh\b", text)
    if not (text and is_shell) or path.endswith(("mvnw", "gradlew")):
        return None
    # Scripts often start by going to the repository's root, where they are already.
    text = re.sub(r"(?m)^cd .*(?:dirname|rev-parse).*$", "", text)
    return parse(text, step.inside(project.path(path), posixpath.basename(path)), words[1:])


def with_its_shell(project: Project, step: ShellStep) -> ShellStep:
    """Put `bash` before a script that names no shell. CI would run it with bash, and the gate with sh."""
    path = posixpath.normpath(step.argv[0])
    is_bare = path.endswith(".sh") and path in project and not project.text(path).startswith("#!")
    return replace(step, words=("bash", *step.words)) if is_bare else step


class _Reader:
    def __init__(self, place: ShellStep, arguments: str, used: set[str], literal: bool) -> None:
        """`used` are the variables that the script itself reads."""
        self._place, self._used, self._literal = place, used, literal
        self._outer: list[ShellStep] = []
        self._values = {"@": arguments, "*": arguments, **dict(place.env)}

    def steps(self, words: list[str]) -> Iterator[ShellStep]:
        if ending := _FOR_SHOW.search(" ".join(words)):
            words = shell.tokens(ending.string[: ending.start()])
        if words == ["("]:
            self._outer.append(self._place)
        elif words == [")"]:
            self._leave()
        elif words and shell.is_compound(words):
            yield replace(self._place, words=tuple(words), opaque=True)
        else:
            # What a substitution runs is not read, so no caller may stand for it unseen.
            if hidden := tuple(filter(_runs_a_command, words)):
                yield replace(self._place, words=hidden, opaque=True)
            yield from self._command([each for word in words for each in self._filled(word)])

    def _command(self, words: list[str]) -> Iterator[ShellStep]:
        is_export = words[:1] == ["export"]
        if is_export:
            words = words[1:]
        assignments = list(takewhile(_ASSIGNMENT.match, words))
        words = words[len(assignments) :]
        if is_export or not words:
            for assignment in assignments:
                self._assign(assignment, is_export)
        elif words[0] in ("cd", "pushd"):
            if words[0] == "pushd":
                self._outer.append(self._place)
            self._place = self._place.moved(shell.unquoted(words[-1]))
        elif words[0] == "popd":
            self._leave()
        elif words[0] not in _NOISE or any(">" in word for word in words):
            yield replace(self._place.setting(*assignments), words=tuple(words))

    def _assign(self, assignment: str, is_export: bool) -> None:
        name, _, value = assignment.partition("=")
        self._values[name] = shell.unquoted(value)
        # A variable that the script reads is filled in, so its steps do not need it.
        if is_export and name not in self._used:
            self._place = self._place.setting(assignment)

    def _leave(self) -> None:
        if self._outer:
            self._place = self._outer.pop()

    def _filled(self, word: str) -> list[str]:
        filled = _VARIABLE.sub(self._value, word.strip('"') if word in ('"$@"', '"${@}"') else word)
        return [word] if filled == word else shell.tokens(filled)

    def _value(self, reference: re.Match[str]) -> str:
        name = reference[1] or reference[3] or ""
        if reference[0].startswith("'") or _HARMLESS.fullmatch(reference[0]):
            return reference[0]
        if name in ("@", "*"):
            return self._values[name]
        if name not in self._values and SECRET_NAME.search(name):
            return SECRET
        text = self._values.get(name, reference[2])
        # What a variable holds is never read again as shell syntax.
        if text is not None and re.fullmatch(rf"[\w@%+=:,./ *{UNKNOWN}{SECRET}-]*", text):
            return text
        return reference[0] if self._literal else UNKNOWN


def _runs_a_command(word: str) -> bool:
    return not word.startswith("'") and bool(_SUBSTITUTES.search(_HARMLESS.sub("", word)))
