"""What a path says about its file."""

import re
from posixpath import basename, commonprefix, dirname, splitext

_FOREIGN = re.compile(
    r"(^|/)(node_modules|_?vendor(ed)?|third[_-]party|site-packages|\.venv|\.yarn|dist|__snapshots__)/"
    r"|[.-]min\.\w+$|\.(lock|map|snap|svg)$|(^|/)(go\.sum|package-lock\.json|pnpm-lock\.yaml)$"
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|specs?|__tests__|e2e)/")
_TEST_AFFIX = re.compile(r"^tests?[_-]|[._-](tests?|spec|test-d)$|(?<=[a-z])Tests?$|^tests?$")
_SUPPORT = re.compile(r"(^|/)(testdata|fixtures?|__fixtures__|__mocks__)/|(^|/)(conftest|__init__)\.py$")
_ASIDE = re.compile(r"(^|/)_?(examples?|samples?|demos?|docs?|shell(es|marks?)?|scripts)/")


def extension(path: str) -> str:
    return splitext(path)[1]


def stem(path: str) -> str:
    return splitext(basename(path))[0]


def module(path: str) -> str:
    """The path by which it is imported: an index file goes by its folder."""
    return dirname(path) if stem(path) in ("__init__", "index", "mod") else splitext(path)[0]


def is_foreign(path: str) -> bool:
    """Vendored, built or locked: nobody edits it by hand."""
    return bool(_FOREIGN.search(path))


def is_test(path: str) -> bool:
    if path.endswith(".go"):
        return path.endswith("_test.go")
    return bool(_TEST_FOLDER.search(path) or _TEST_AFFIX.search(stem(path))) or stem(path) == "conftest"


def is_support(path: str) -> bool:
    return bool(_SUPPORT.search(path))


def is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path))


def topic(path: str) -> str:
    """What a file and its test have in common: `slug` for `_slug.py`, `slug.test.ts` and `slug/tests.rs`."""
    name = _TEST_AFFIX.sub("", stem(path))
    if name in ("", "__init__", "index", "mod"):
        name = basename(_TEST_FOLDER.sub(r"\1", dirname(path) + "/").rstrip("/")) or name
    return re.sub(r"[._-]", "", name).lower()


def folders_above(path: str) -> list[str]:
    """As prefixes, the nearest first and the root, which is empty, last."""
    parts = path.split("/")[:-1]
    return ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts), -1, -1)]


def common_folder(paths: list[str]) -> str:
    """As a prefix."""
    return folders_above(commonprefix(paths))[0]


def nearness(one: str, other: str) -> float:
    """From 0 to 1. Folders count in any position, since a tree of tests mirrors that of the sources."""
    ours, theirs = (set(path.split("/")[:-1]) - _NEUTRAL for path in (one, other))
    return (len(ours & theirs) + 1) / (len(ours | theirs) + 1)


_NEUTRAL = {"src", "lib", "test", "tests", "__tests__", "spec", "unit"}
