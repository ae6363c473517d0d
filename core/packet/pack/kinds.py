"""How paths relate to one another."""

import re
from posixpath import basename, commonprefix, dirname, splitext

from gitbeat.core.languages import TEST_AFFIX, TEST_FOLDERS, is_a, language_of, patterns

_TEST_FOLDER = re.compile(f"(^|/)({'|'.join(TEST_FOLDERS.split())})")
_NEUTRAL = {"src", "lib", "unit", *TEST_FOLDERS.replace("/", "").split()}
_ASIDE = re.compile(r"(^|/)_?(examples?|samples?|demos?|docs?|bench(es|marks?)?|scripts)/")


def module(path: str) -> str:
    language = language_of(path)
    return language.module(path) if language else splitext(path)[0]


def is_wiring(path: str) -> bool:
    """Return whether it is an entry point, or the index of its folder."""
    return is_a(path, "entry_points") or module(path) == dirname(path)


def is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path))


def topic(path: str) -> str:
    """Return what a file and its test share: `slug` for `_slug.py`, `slug.test.ts` and `slug/tests.rs`."""
    name = TEST_AFFIX.sub("", splitext(basename(path))[0])
    if name in ("", *patterns("index").split()):
        name = basename(_TEST_FOLDER.sub(r"\1", dirname(path) + "/").rstrip("/")) or name
    return re.sub(r"[._-]", "", name).lower()


def folders_above(path: str) -> list[str]:
    """Return them as prefixes, the nearest first and the root, which is empty, last."""
    parts = path.split("/")[:-1]
    return ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts), -1, -1)]


def common_folder(paths: list[str]) -> str:
    """Return it as a prefix."""
    return folders_above(commonprefix(paths))[0]


def nearness(one: str, other: str) -> float:
    """Return 0 to 1. Folders count in any position, since a tree of tests mirrors that of the sources."""
    ours, theirs = (set(path.split("/")[:-1]) - _NEUTRAL for path in (one, other))
    return (len(ours & theirs) + 1) / (len(ours | theirs) + 1)
