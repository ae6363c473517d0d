"""The options of test runners and linters, as flags or as keys, and which way each one turns the checks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitbeat.core.languages import is_a, patterns, settings
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.runners import RUNNERS

_RUNNER = "|".join(runner.command for runner in RUNNERS)
_TOOL = re.compile(rf"(?<![\w.:@=-])({_RUNNER}|{'|'.join(patterns('tools').split())})(?![\w./:@=<>~-])")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+""")
_COMMANDS = re.compile(r"scripts|commands?|run|cmd|tasks|lint|test|test_one")
_FLAGS = re.compile(r"addopts|args|opts")
_SWALLOWED = re.compile(r"(?:\|\||;) *(?:true\b|:(?:\s|$)|exit 0|echo\b)|^@?-[\w$]")
_NO_CHECK = re.compile(
    r"(?i)dependenc|^deps$|^(?:build|optimizeDeps|server|resolve|on|with|env|matrix|name|description)$"
)
_COVERAGE = re.compile(r"(?i)cov|nyc|c8")

# By their names, in lower case and without dashes.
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
PLACES = re.compile(
    r"^(?:testpaths|pythonfiles|testmatch|include|files|spec|)$"
)  # the last is a bare argument
EXCLUDES = re.compile(r"exclude|norecurse|path|^ignores$|ignorepattern|ignoreglob")  # places, and not rules
AT_LEAST = re.compile(r"failunder|^(?:lines|branches|functions|statements)$")
AT_MOST = re.compile(r"^max(?!fail|workers|parallel|concurrency)|linelength")
OFF = ("off", "0", "false", "warn", "allow", "none")


class Option(NamedTuple):
    name: str
    value: str
    keys: settings.Keys  # above it, or above the command that it is in
    tool: str  # of that command
    shown: str


def options(path: str, content: bytes) -> Iterator[Option]:
    """A command's tool comes as the option "tool", and a failure that it swallows as "exitzero"."""
    if is_ignore_file(path):
        lines = map(str.strip, content.decode("utf-8-sig", errors="replace").splitlines())
        yield from (Option("exclude", line, (), "", line) for line in lines if line and line[0] not in "#!")
        return
    for keys, line in settings.values(
        path, content, manifest=is_a(path, "manifests") and not is_a(path, "settings")
    ):
        last = keys[-1] if keys else ""
        if any(map(_NO_CHECK.search, keys[:1] if "scripts" in keys else keys)):
            continue
        if _FLAGS.fullmatch(last) or path.endswith(".opts"):
            yield from _arguments(line, keys, "")
        elif (
            "." not in path.rpartition("/")[2]
            or any(map(_COMMANDS.fullmatch, keys[-1:]))
            or {"scripts", "tasks"} & {*keys}
        ):
            yield from _command(line, keys)
        elif keys and not any(
            _COVERAGE.search(key) and not AT_LEAST.search(plain(last)) for key in (path, *keys)
        ):
            yield from _keyed(keys, line)


def is_ignore_file(path: str) -> bool:
    """Linters pass over what git ignores, even where it is tracked."""
    return matches(path, ".gitignore .ignore .eslintignore .prettierignore")


def plain(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())


def is_runner(tool: str) -> bool:
    return bool(re.fullmatch(_RUNNER, tool))


def _keyed(keys: settings.Keys, line: str) -> Iterator[Option]:
    # In a table of files or of rules, the table's name says what the entry does.
    table = next((key for key in keys[:-1] if re.search("(?i)ignores|^rules$|^lints$", key)), None)
    if table and "ignores" not in table.lower():
        if (
            line in (*OFF, "error", "2", "deny", "forbid")
            and table in keys[-3:-1]
            and (line not in ("0", "2", "false") or keys[-2] == table)
        ):
            yield Option("disable" if line in OFF else "enable", keys[-1], keys, "", f"{keys[-1]}: {line}")
    elif plain(keys[-1]) == "filterwarnings":
        yield Option(
            "strict" if line == "error" else "ignore" if line.startswith("ignore") else "filter",
            line,
            keys,
            "",
            line,
        )
    elif keys[-1] == "if":
        yield Option(
            "disable" if re.fullmatch(r"(?:\$\{\{ *)?false(?: *\}\})?", line) else "if",
            ".".join(keys),
            keys,
            "",
            f"if: {line}",
        )
    else:
        for value in re.split(r"[\s,]+(?![^{]*\})", line.partition(" #")[0].strip(", ")):
            yield Option(
                plain(table or keys[-1]),
                f"{keys[-1]}:{value}" if table else value,
                keys,
                "",
                f"{keys[-1]}: {value}",
            )


def _command(line: str, keys: settings.Keys) -> Iterator[Option]:
    yield Option("line", line, keys, "", line)
    for step in re.split(r"&&|\|\|?|;", line):
        if (tool := _TOOL.search(step)) and not re.search(r"\b(?:echo|install|add)\b", step[: tool.start()]):
            yield Option("tool", tool[1], keys, tool[1], tool[1])
            yield from _arguments(step[tool.end() :], keys, tool[1])
        elif re.match(r"\s*(?:npm|pnpm|yarn|make)\b(?! (?:install|ci|i|add)\b)", step):
            yield from (each for each in _arguments(step, keys, "") if each.name)
    if (swallowed := _SWALLOWED.search(line)) and (_TOOL.search(line) or re.search("test|lint", line)):
        yield Option("exitzero", "true", keys, "", swallowed[0])


def _arguments(text: str, keys: settings.Keys, tool: str) -> Iterator[Option]:
    words = [re.sub("[\"']", "", word) for word in _WORD.findall(text)]
    while words:
        word = words.pop(0)
        if not word.startswith("-"):
            yield Option("", word, keys, tool, word)
            continue
        flag, _, value = word.partition("=")
        name = plain(flag)
        takes_one = re.search(
            r"ignore(?!missing)|exclude|select|disable|^rule$|require|reporter|config$|^[rcpdw]$", name
        )
        if (
            not value
            and words
            and (takes_one or FILTERS.search(name) or words[0].isdigit())
            and words[0][:1] != "-"
        ):
            value = words.pop(0)
        if name == "rule":
            name = "disable" if value.rpartition(":")[2].strip() in OFF else "enable"
        elif name == "w" and value == "error":
            name = "strict"
        for each in [value] if FILTERS.search(name) else value.split(","):
            if name:
                yield Option(name, each or "true", keys, tool, f"{flag} {each}".strip())
