"""The one reader of shell scripts. It splits a script into words and commands, and runs none of it."""

import re
import shlex
from collections.abc import Iterable, Iterator

QUOTED = r"""'[^']*+'|"(?:\\.|[^"\\])*+"|\\."""
SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_WORD = rf"""(?:{SUBSTITUTION}|"(?:{SUBSTITUTION}|\\.|[^"\\])*+"|{QUOTED}|[<>]&|[^\s;&|()'"\\])++"""
_TOKEN = re.compile(rf"#[^\n]*|&&|\|\||[;&|()\n]|{_WORD}|\S", re.DOTALL)
_HERE_DOCUMENT = re.compile(r"""(?ms)(<<-? *['"]?(\w+)['"]?[^\n]*)\n.*?^\s*\2$""")
_CLOSERS = {"if": "fi", "for": "done", "while": "done", "until": "done", "case": "esac", "{": "}"}
_ENDS_A_STATEMENT = ("\n", ";", "&&", "(", ")")
_BEFORE_A_COMMAND = (*_ENDS_A_STATEMENT, "||", "then", "do", "else", "{")
_BETWEEN_COMMANDS = re.compile(
    r"if|then|elif|else|fi|for|while|until|do|done|case|esac|xargs|[{}()!&|;\n]|&&|\|\||<<.*"
)
_MAX_ALTERNATIVES = 200


def tokens(script: str) -> list[str]:
    """Return the words, with their quotes, and the operators. Comments and here-documents are left out."""
    script = _HERE_DOCUMENT.sub(r"\1", joined_lines(script))
    return [token for token in _TOKEN.findall(script) if not token.startswith("#")]


def joined_lines(text: str) -> str:
    """Join each line that ends in a backslash to the next."""
    return re.sub(r"\\\r?\n", " ", text)


def statements(script: str) -> Iterator[list[str]]:
    """Yield what runs in turn. A whole `if`, loop or pipeline is one statement, and so is each parenthesis."""
    words: list[str] = []
    closers: list[str] = []
    previous = "\n"
    for token in [*tokens(script), "\n"]:
        if token == "\n" and previous in ("|", "||"):
            continue
        if previous in _BEFORE_A_COMMAND:
            if token in _CLOSERS:
                closers.append(_CLOSERS[token])
            elif closers and token == closers[-1]:
                closers.pop()
        previous = token
        if closers or token not in _ENDS_A_STATEMENT:
            words.append(token)
            continue
        if words:
            yield words
        words = []
        if token in ("(", ")"):
            yield [token]


def is_compound(statement: list[str]) -> bool:
    """Return whether the statement is more than one plain command."""
    has_operator = any(word in ("|", "||", "&") or word.startswith("<<") for word in statement)
    return has_operator or statement[0] in _CLOSERS


def simple_commands(script: str) -> list[list[str]]:
    """Return the words of every command, whichever of them would run."""
    found: list[list[str]] = [[]]
    for token in tokens(script):
        if _BETWEEN_COMMANDS.fullmatch(token):
            found.append([])
        else:
            found[-1].append(token)
    return list(filter(None, found))


def unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word)) if re.search(r"""['"\\]""", word) else word
    except ValueError:
        return word


def quoted(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(shlex.quote, words))


def alternatives(word: str) -> list[str]:
    """Return the words that braces stand for, as `{a,b}.py` stands for two."""
    words = [word]
    while len(words) < _MAX_ALTERNATIVES and (braces := re.search(r"\{([^{}]*,[^{}]*)\}", words[0])):
        choices = [choice.strip() for choice in braces[1].split(",")]
        words = [each.replace(braces[0], choice, 1) for each in words for choice in choices]
    return words


def within(folder: str, line: str) -> str:
    """Return a line that runs this one in that folder."""
    if folder == ".":
        return line
    if folder.startswith("-"):
        folder = f"./{folder}"
    return f"(cd {shlex.quote(folder)} && {line})"
