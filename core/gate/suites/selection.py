"""Runner configuration that keeps tests from running."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import PurePosixPath

from gitbeat.core.languages import is_a
from gitbeat.core.languages.runners import RUNNERS

_RUNS = re.compile("|".join(runner.command for runner in RUNNERS))
_FLAG = re.compile(
    r"(?<![\w-])(--deselect|--ignore(?:-glob)?|-k|-m|--?skip|-run|--exclude|--grep|--testPathIgnorePatterns"
    r"|--test-(?:name|skip)-pattern|--testNamePattern)[\"']?(?:,\s*|[= ]+)\\?(\"[^\"\n]*\"|'[^'\n]*'|[^\s\"',\]]+)"
    r"|(--collect-only|--no-run)\b"
)
_LIST = (
    r"[\"']?(?:[ \t]*(?:\+?=|:)[ \t]*|\.(?:append|extend)\()"
    r"(\[(?:\"[^\"\n]*\"|[^\]\"]){0,4000}\]|.*(?:\n[ \t]+[^\s=:]+$)*)"
)
_IGNORES = re.compile(
    rf"(?m)\b(collect_ignore(?:_glob)?|norecursedirs|(?:test|module)PathIgnorePatterns|exclude|ignore){_LIST}"
)
_LIMITS = re.compile(rf"(?m)\b(testpaths|python_files|testMatch){_LIST}")
_HOOK = re.compile(
    r"(?m)^def (pytest_(?:collection_modifyitems|ignore_collect|runtest_setup))\b.*(?:\n(?:[ \t)].*)?$)*"
)
_BY_PATH = (
    "--ignore",
    "--exclude",
    "--testPath",
    "collect_",
    "norec",
    "testPath",
    "modulePath",
    "exclude",
    "ignore",
)


def is_configuration(path: str) -> bool:
    return is_a(path, "manifests", "settings") or path.endswith("conftest.py")


def newly_left_out(
    before: Mapping[str, str], path: str, text: str, tests: Sequence[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each new setting that leaves out tests that exist, with the names that a plan may know it by."""
    folder = path.removesuffix(PurePosixPath(path).name)
    tests = [test for test in tests if test.startswith(folder) and _serves(path, test)]
    old = {name: _runner_part(name, content) for name, content in before.items()}
    text = _runner_part(path, text)
    if PurePosixPath(path).name.lower().endswith(("file", "package.json")):
        # A new target or script beside the old ones takes nothing from them.
        was, now = (
            set(_commands(part).replace(",\n", "\n").splitlines()) for part in (old.get(path, ""), text)
        )
        if was <= now:
            text = "\n".join(line for line in text.split("\n") if not _RUNS.match(line))
    known = {setting for content in old.values() for setting in _exclusions(content)}
    for key, value in _exclusions(text) if tests else []:
        if (key, value) in known:
            continue
        if not key.startswith(_BY_PATH):
            yield f"{key} {value}".strip(), [value, *re.findall(r"\w*_\w+|Test\w+", value)]
        elif hit := [test for test in tests if _matches(value, test.removeprefix(folder))]:
            yield f"{key} {value}", [value, *hit[: len(hit) == 1]]
    limits = [match for content in old.values() for match in _LIMITS.findall(content)]
    for key, value in _LIMITS.findall(text):
        earlier = [item for name, items in limits if name == key for item in _items(items)]
        for test in tests:
            inner = test.removeprefix(folder)
            ran = any(_matches(item, inner) for item in earlier) if earlier else _surely_a_test(inner)
            if ran and not any(_matches(item, inner) for item in _items(value)):
                yield f"{key} without {test}", [test]


def _surely_a_test(path: str) -> bool:
    return bool(re.search(r"(?:^|/)test_[^/]*\.py$|[._](?:test|spec)\.\w+$", path))


def _serves(path: str, test: str) -> bool:
    name = PurePosixPath(path).name
    if name.lower().endswith("file"):
        return True
    if name == "Cargo.toml":
        return test.endswith(".rs")
    is_script = name == "package.json" or ".config." in name or "mocharc" in name
    return not test.endswith((".py", ".go", ".rs")) if is_script else test.endswith(".py")


def _runner_part(path: str, text: str) -> str:
    """Linters and packagers have an `ignore` and an `exclude` too."""
    name = PurePosixPath(path).name
    text = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text)
    if name == "Cargo.toml":
        return "\n".join(re.findall(r"(?m)^(?:auto)?tests? *= *false", text))
    if name.endswith((".toml", ".ini", ".cfg")):
        sections = re.split(r"(?m)^(?=\[)", text)
        return "".join(part if "pytest" in part.split("\n")[0] else _commands(part) for part in sections)
    if name == "package.json":
        return _commands(text) + "".join(
            re.findall(r'"(?:\w+PathIgnorePatterns|testMatch)": *\[.*?\](?=,?\s)', text, re.S)
        )
    if name.lower().endswith("file"):
        return _commands(text)
    return re.sub(r"\b(?:coverage|optimizeDeps|typecheck)\s*:\s*\{(?:[^{}]|\{[^{}]*\})*\}", "", text)


def _commands(text: str) -> str:
    lines = text.replace("\\\n", " ").split("\n")
    runs = (line[match.start() :] for line in lines if (match := _RUNS.search(line)))
    return "".join(run.split("&&")[0] + "\n" for run in runs)


def _exclusions(text: str) -> Iterator[tuple[str, str]]:
    for flag, value, bare in _FLAG.findall(text):
        yield flag or bare, value.strip("\"'\\")
    for key, value in _IGNORES.findall(re.sub(r"--[\w-]+", "", text)):
        yield from ((key, item) for item in _items(value))
    for hook in _HOOK.finditer(text):
        if re.search(
            r"skip|xfail|deselect|items\[:\] *=|items\.(?:remove|clear|pop)|ignore_collect", hook[0]
        ):
            yield hook[1], " ".join(sorted(set(re.findall(r"[\"'](test_[\w.]+)", hook[0]))))
    for key in re.findall(r"(?m)^((?:auto)?tests?) *= *false", text):
        yield key, "= false"


def _items(value: str) -> list[str]:
    return re.findall(r"[\"'`]([^\"'`\n]+)[\"'`]", value) or value.strip("[]").split()


def _matches(pattern: str, path: str) -> bool:
    """As a folder, a glob or a simple regular expression, since the runners differ."""
    pattern = re.sub(r"<rootDir>|\\|^\^|\$$", "", pattern).removeprefix("./").strip("/")
    pattern = re.sub(r"[?+@*]\([^)]*\)|\{[^}]*\}|(?<=/)\.\*|\*\*/", "*", pattern)
    return pattern == "." or any(fnmatch(f"/{path}", f"*/{pattern}{rest}") for rest in ("", "/*", ".*"))
