"""Splits a shell script into simple commands, without running any of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.project.steps.step import SECRET, UNKNOWN, Step, unquoted

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_WORD = rf"""(?:{_SUBSTITUTION}|'[^']*+'|"(?:{_SUBSTITUTION}|\\.|[^"\\])*+"|\\.|[<>]&|[^\s;&|()'"\\])++"""
_TOKEN = re.compile(rf"#[^\n]*|&&|\|\||[;&|()\n]|{_WORD}|\S", re.DOTALL)
_VARIABLE = re.compile(
    rf"""^'[^']*'$|{_SUBSTITUTION}|\$\{{(\w+|[@*])(?::?-([^}}]*))?[^}}]*\}}|\$(\w+|[@*])"""
)
_HARMLESS = re.compile(
    r"\$\((?:go list|git ls-files|pwd|nproc)[^;&$`>|]*(?:\| *grep [^;&$`>|]*)?\)|\$\{?(PWD|HOME)\}?"
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_OPENS = {"if": "fi", "for": "done", "while": "done", "until": "done", "case": "esac", "{": "}"}
_CONTROL = re.compile(r"if|then|elif|else|fi|for|while|until|do|done|case|esac|xargs|[{}()!&|]|\|\||<<.*")
_NOISE = {"echo", "printf", "set", "ls", "pwd", "true", ":", "exit", "source", ".", "unset", "which", "cat"}
SECRET_NAME = re.compile(r"(?i)token|secret|password|_key$|credential")


def parse(script: str, place: Step, arguments: Sequence[str] = (), *, literal: bool = False) -> list[Step]:
    """The steps take all but their words from `place`. With `literal`, unknown variables stay as written."""
    known = {"@": " ".join(arguments), "*": " ".join(arguments), **dict(place.env)}
    found: list[Step] = []
    outer: list[Step] = []
    exports: list[str] = []
    for words in _commands(script):
        if words == ["("]:
            outer.append(place)
        elif words == [")"]:
            place = outer.pop() if outer else place
        elif words[0] in _OPENS or {"|", "||", "&"} & set(words) or any(w.startswith("<<") for w in words):
            found.append(replace(place, words=tuple(words), opaque=True))
        else:
            hidden = [
                word for word in words if re.search(r"\$\(|`", _HARMLESS.sub("", word)) and word[0] != "'"
            ]
            # What a substitution runs is not read, so no caller may stand for it unseen.
            found += [replace(place, words=tuple(hidden), opaque=True)] * bool(hidden)
            words = [each for word in words for each in _filled(word, known, literal)]
            exported = words[:1] == ["export"]
            set_here, words = _assignments(words[exported:])
            if not words or exported:
                known |= {word.partition("=")[0]: unquoted(word.partition("=")[2]) for word in set_here}
                exports += set_here * exported
                place = replace(place, assignments=(*place.assignments, *set_here * exported))
            elif words[0] in ("cd", "pushd"):
                outer += [place] * (words[0] == "pushd")
                place = place.moved(unquoted(words[-1]))
            elif words[0] == "popd":
                place = outer.pop() if outer else place
            elif words[0] not in _NOISE or any(">" in word for word in words):
                found.append(replace(place, words=tuple(words), assignments=(*place.assignments, *set_here)))
    # The script's own variables are filled in by now.
    used = set(re.findall(r"\$\{?(\w+)", re.sub(r"(?m)^.*\bexport .*$", "", script)))
    own = {each for each in exports if each.partition("=")[0] in used}
    return [
        replace(step, assignments=tuple(each for each in step.assignments if each not in own))
        for step in found
    ]


def branches(step: Step) -> list[Step]:
    """The simple commands in an opaque step, whichever of them would run."""
    text = " ".join("\n" if _CONTROL.fullmatch(word) else word for word in step.words)
    text = re.sub(r"\$\(|[`)]", "\n", text.replace('"', "")) if re.search(r"\$\(|`", text) else text
    return [each for each in parse(text, replace(step, opaque=False), literal=True) if not each.opaque]


def _assignments(words: list[str]) -> tuple[list[str], list[str]]:
    count = next((at for at, word in enumerate(words) if not _ASSIGNMENT.fullmatch(word)), len(words))
    return words[:count], words[count:]


def _commands(script: str) -> Iterator[list[str]]:
    """A whole `if` or loop is one command."""
    script = re.sub(r"\\\r?\n", " ", script)
    script = re.sub(r"""(?ms)(<<-? *['"]?(\w+)['"]?[^\n]*)\n.*?^\s*\2$""", r"\1", script)
    words: list[str] = []
    closers: list[str] = []
    previous = "\n"
    for token in [*_TOKEN.findall(script), "\n"]:
        if token.startswith("#") or (token == "\n" and previous in ("|", "||")):
            continue
        if previous in ("\n", ";", "&&", "||", "(", ")", "then", "do", "else", "{"):
            if token in _OPENS:
                closers.append(_OPENS[token])
            elif closers and token == closers[-1]:
                closers.pop()
        previous = token
        if closers or token not in ("\n", ";", "&&", "(", ")"):
            words.append(token)
            continue
        # These change only how a failure or the output is shown.
        shown = re.search(
            r"(?: 2>&1)? (?:\| (?:tee|tap-\w+|faucet)\b[^|]*|\|\| exit(?: [1$]\S*)?)$", " ".join(words)
        )
        if words := _TOKEN.findall(" ".join(words)[: shown.start()]) if shown else words:
            yield words
        words = []
        if token in "()":
            yield [token]


def _filled(word: str, known: dict[str, str], literal: bool) -> list[str]:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[3] or ""
        if match[0].startswith("'") or _HARMLESS.fullmatch(match[0]):
            return match[0]
        if name in ("@", "*"):
            return known[name]
        if name not in known and SECRET_NAME.search(name):
            return SECRET
        text = known.get(name, match[2])
        # What a variable holds is never read again as shell syntax.
        if text is not None and re.fullmatch(rf"[\w@%+=:,./ *{UNKNOWN}{SECRET}-]*", text):
            return text
        return match[0] if literal else UNKNOWN

    filled = _VARIABLE.sub(value, word.strip('"') if word in ('"$@"', '"${@}"') else word)
    return [word] if filled == word else _TOKEN.findall(filled)
