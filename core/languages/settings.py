"""Reads manifests and the settings of tools as data, whatever their format."""

import configparser
import json
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from io import StringIO
from itertools import islice
from posixpath import basename
from typing import Any

from gitbeat.core.languages import patterns, read
from gitbeat.core.languages.data import INI_ENDINGS, parse_data
from gitbeat.core.languages.makefile import MAKEFILES, Makefile
from gitbeat.core.languages.shell import joined_lines
from gitbeat.core.languages.source import MAX_BYTES, upwards

Keys = tuple[str, ...]
_VALUES = "[(string) (template_string) (number) (true) (false) (regex) (spread_element)] @value"
_MAX_VALUES = 20_000  # YAML's aliases can make a small file endless.


def load(path: str, content: bytes) -> dict[str, Any] | None:
    """Return None unless the file is a well-formed table in TOML, JSON, YAML or INI."""
    if len(content) > MAX_BYTES:
        return None
    try:
        data = parse_data(path, content.decode("utf-8-sig", errors="replace"))
    except ValueError:
        return None
    return data if isinstance(data, dict) else None


def dump(path: str, data: Mapping[str, Any]) -> bytes:
    if path.endswith(INI_ENDINGS):
        parser, text = configparser.RawConfigParser(), StringIO()
        parser.read_dict(data)
        parser.write(text)
        return text.getvalue().encode()
    import tomli_w

    return (tomli_w.dumps(data) if path.endswith(".toml") else json.dumps(data, indent=2)).encode()


def part(manifest: Mapping[str, Any], *, checks: bool, above: Keys = ()) -> dict[str, Any]:
    """Return what in a manifest belongs to the checks, or else all that is code."""
    found = {}
    rules = [pattern.split(".") for pattern in patterns("check_keys").split()]
    for key, value in manifest.items():
        keys = (*above, key)
        reached = [rule for rule in rules if all(map(fnmatchcase, keys, rule))]
        is_check = any(len(rule) == len(keys) for rule in reached)
        if reached and not is_check and isinstance(value, dict):
            if inner := part(value, checks=checks, above=keys):
                found[key] = inner
        elif is_check == checks:
            found[key] = value
    return found


def joined(one: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    """Return two parts as one manifest."""
    return {**one, **other} | {key: joined(one[key], other[key]) for key in one if key in other}


def values(path: str, content: bytes, *, manifest: bool) -> Iterator[tuple[Keys, str]]:
    """Yield each line of each value that bears on the checks, with the keys above it."""
    if (data := load(path, content)) is not None:
        found = _flattened(part(data, checks=True) if manifest else data, ())
    elif manifest:
        return
    elif re.search(r"\.[cm]?[jt]s$", path):
        found = _literals(path, content)
    elif content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"//", b"/*")):
        found = _literals("commented-json.js", b"x = " + content)
    else:
        text = content.decode("utf-8-sig", errors="replace")
        found = _recipes(Makefile(text)) if basename(path) in MAKEFILES else _under_headings(text)
    for keys, value in islice(found, _MAX_VALUES):
        lines = map(str.strip, joined_lines(value).splitlines())
        yield from ((keys, line) for line in lines if line and not line.startswith("#"))


def _flattened(data: object, keys: Keys) -> Iterator[tuple[Keys, str]]:
    if len(keys) > 30:
        return
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _flattened(value, (*keys, str(key)))
    elif isinstance(data, list):
        for value in data:
            yield from _flattened(value, (*keys, "") if isinstance(value, list) else keys)
    elif data is not None:
        yield tuple(filter(None, keys)), data if isinstance(data, str) else str(data).lower()


def _literals(path: str, content: bytes) -> Iterator[tuple[Keys, str]]:
    source = read(path, content)
    for node in source.nodes(_VALUES, "value"):
        pairs = [each for each in upwards(node) if each.type == "pair"]
        if pairs and pairs[0].child_by_field_name("key") != node:
            keys = tuple(source.field(each, "key").strip("'\"") for each in reversed(pairs))
            yield keys, source.text(node).strip("'\"`")


def _recipes(makefile: Makefile) -> Iterator[tuple[Keys, str]]:
    yield from (((), line) for line in makefile.assignments)
    for target, rule in makefile.rules.items():
        # A variable may hold an option, and its value may also hide the tool that the line names.
        lines = dict.fromkeys([*rule.recipe, *map(makefile.filled, rule.recipe)])
        yield from (((target,), line) for line in lines)


def _under_headings(text: str) -> Iterator[tuple[Keys, str]]:
    """Yield each indented line under the name above it, as a justfile or a noxfile has them."""
    target: Keys = ()
    for line in joined_lines(text).splitlines():
        if named := re.match(r"(?:def )?([\w./-]+)[^:=]*:(?!=)", line):
            target = (named[1],)
        else:
            yield target if line[:1].isspace() else (), line
