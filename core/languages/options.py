"""The options of test runners and linters, as flags or as keys, and which way each one turns the checks."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from gitbeat.core.languages import is_a, patterns, settings
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.runners import RUNNERS
from gitbeat.core.languages.shell import simple_commands, tokens, unquoted

_RUNNER = "|".join(runner.command for runner in RUNNERS)
_TOOL = re.compile(rf"(?<![\w.:@=-])({_RUNNER}|{'|'.join(patterns('tools').split())})(?![\w./:@=<>~-])")
_TAKES_A_VALUE = re.compile(
    r"ignore(?!missing)|exclude|select|disable|^rule$|require|reporter|config$|^[rcpdw]$"
)
_COMMANDS = re.compile(r"scripts|commands?|run|cmd|tasks|lint|test|test_one")
_FLAGS = re.compile(r"addopts|args|opts")
_SWALLOWED = re.compile(r"(?:\|\||;) *(?:true\b|:(?:\s|$)|exit 0|echo\b)|^@?-[\w$]")
_NO_CHECK = re.compile(
    r"(?i)dependenc|^deps$|^(?:build|optimizeDeps|server|resolve|on|with|env|matrix|name|description)$"
)
_COVERAGE = re.compile(r"(?i)cov|nyc|c8")

# These match an option's name, in lower case and without dashes. A bare argument's name is empty.
STRICTER = re.compile(
    r"select|strict|^disallow|^warn(?!ings)|^noimplicit|^noun|^nofallthrough|^check(?!out)|^forbid|^race$|^doctestmodules"
    r"|^extends$|^enable$|^deny$|^maxwarnings$|^d$"
)
LOOSER = re.compile(
    r"ignore|exclude|deselect|disable(?!pytest|warn)|norecurse|suppress|^skip$|skippattern|^continueonerror|^allow(?:un|any)"
    r"|^(?:fix|write|exitzero|passwithnotests|collectonly|co|norun|dryrun|nocheck|noeslintrc|noconfiglookup|isolated)$"
    r"|^(?:u|update|updatesnapshots?|snapshotupdate|testupdatesnapshots)$"
)
FILTERS = re.compile(r"^(?:k|m|t|g|f?grep|run|skip|testnamepattern|deselect)$")  # which choose tests by name
PLACES = re.compile(r"^(?:testpaths|pythonfiles|testmatch|include|files|spec|)$")
EXCLUDES = re.compile(r"exclude|norecurse|path|^ignores$|ignorepattern|ignoreglob")  # places, and not rules
AT_LEAST = re.compile(r"failunder|^(?:lines|branches|functions|statements)$")
AT_MOST = re.compile(r"^max(?!fail|workers|parallel|concurrency)|linelength")
_OFF = ("off", "0", "false", "warn", "allow", "none")


class Option(NamedTuple):
    name: str
    value: str
    keys: settings.Keys  # above it, or above the command that it is in
    tool: str  # of that command
    shown: str


def options(path: str, content: bytes) -> Iterator[Option]:
    """Yield a file's options. A command's tool is the option "tool", and a swallowed failure is "exitzero"."""
    if is_ignore_file(path):
        lines = map(str.strip, content.decode("utf-8-sig", errors="replace").splitlines())
        yield from (Option("exclude", line, (), "", line) for line in lines if line and line[0] not in "#!")
        return
    is_manifest = is_a(path, "manifests") and not is_a(path, "settings")
    for keys, line in settings.values(path, content, manifest=is_manifest):
        last = keys[-1] if keys else ""
        if any(map(_NO_CHECK.search, keys[:1] if "scripts" in keys else keys)):
            continue
        is_for_coverage = any(map(_COVERAGE.search, (path, *keys))) and not AT_LEAST.search(_plain(last))
        if _FLAGS.fullmatch(last) or path.endswith(".opts"):
            yield from _arguments(line, keys, "")
        elif "." not in basename(path) or _COMMANDS.fullmatch(last) or "scripts" in keys or "tasks" in keys:
            yield from _command(line, keys)
        elif keys and not is_for_coverage:
            yield from _keyed(keys, line)


def is_ignore_file(path: str) -> bool:
    """Return whether the file hides others from linters, which pass over even what git ignores and tracks."""
    return matches(path, ".gitignore .ignore .eslintignore .prettierignore")


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())


def is_runner(tool: str) -> bool:
    return bool(re.fullmatch(_RUNNER, tool))


def _keyed(keys: settings.Keys, line: str) -> Iterator[Option]:
    # In a table of files or of rules, the table's name says what the entry does.
    table = next((key for key in keys[:-1] if re.search("(?i)ignores|^rules$|^lints$", key)), None)
    key = keys[-1]
    if table and "ignores" not in table.lower():
        # Deeper in a rule's own options, a number or `false` is no level.
        above = keys[-2:-1] if line in ("0", "2", "false") else keys[-3:-1]
        if line in (*_OFF, "error", "2", "deny", "forbid") and table in above:
            yield Option("disable" if line in _OFF else "enable", key, keys, "", f"{key}: {line}")
    elif _plain(key) == "filterwarnings":
        action = "ignore" if line.startswith("ignore") else "filter"
        yield Option("strict" if line == "error" else action, line, keys, "", line)
    elif key == "if":
        is_never = re.fullmatch(r"(?:\$\{\{ *)?false(?: *\}\})?", line)
        yield Option("disable" if is_never else "if", ".".join(keys), keys, "", f"if: {line}")
    else:
        for value in re.split(r"[\s,]+(?![^{]*\})", line.partition(" #")[0].strip(", ")):
            yield Option(
                _plain(table or key), f"{key}:{value}" if table else value, keys, "", f"{key}: {value}"
            )


def _command(line: str, keys: settings.Keys) -> Iterator[Option]:
    yield Option("line", line, keys, "", line)
    for step in _calls(line):
        if (tool := _TOOL.search(step)) and not re.search(r"\b(?:echo|install|add)\b", step[: tool.start()]):
            yield Option("tool", tool[1], keys, tool[1], tool[1])
            yield from _arguments(step[tool.end() :], keys, tool[1])
        elif re.match(r"\s*(?:npm|pnpm|yarn|make)\b(?! (?:install|ci|i|add)\b)", step):
            yield from (each for each in _arguments(step, keys, "") if each.name)
    if (swallowed := _SWALLOWED.search(line)) and (_TOOL.search(line) or re.search("test|lint", line)):
        yield Option("exitzero", "true", keys, "", swallowed[0])


def _calls(line: str) -> Iterator[str]:
    """Yield each command of the line, and those of a script that it hands to a shell in quotes."""
    for words in simple_commands(line):
        if {"sh", "bash", "concurrently"}.intersection(words):
            scripts = (f"; {unquoted(word)} ;" if " " in word else word for word in words)
            yield from map(" ".join, simple_commands(" ".join(scripts)))
        else:
            yield " ".join(words)


def _arguments(text: str, keys: settings.Keys, tool: str) -> Iterator[Option]:
    words = list(filter(None, (re.sub("[\"']", "", word) for word in tokens(text))))
    while words:
        word = words.pop(0)
        if not word.startswith("-"):
            yield Option("", word, keys, tool, word)
            continue
        flag, _, value = word.partition("=")
        name = _plain(flag)
        following = words[0] if words and not words[0].startswith("-") else ""
        takes_one = _TAKES_A_VALUE.search(name) or FILTERS.search(name) or following.isdigit()
        if following and takes_one and not value:
            value = words.pop(0)
        if name == "rule":
            name = "disable" if value.rpartition(":")[2].strip() in _OFF else "enable"
        elif name == "w" and value == "error":
            name = "strict"
        for each in [value] if FILTERS.search(name) else value.split(","):
            if name:
                yield Option(name, each or "true", keys, tool, f"{flag} {each}".strip())
