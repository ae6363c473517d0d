"""Parses JSON, TOML, YAML and INI, and picks values out of data that may have any shape."""

import json
import tomllib
from configparser import Error as IniError
from configparser import RawConfigParser
from typing import Any

import yaml

INI_ENDINGS = (".cfg", ".ini", ".flake8", "pylintrc", ".coveragerc")


def parse_data(path: str, text: str) -> object:
    """Parse a file in the format that its name tells. Raise ValueError if that cannot be done."""
    try:
        if path.endswith(".json"):
            return json.loads(text)
        if path.endswith(".toml"):
            return tomllib.loads(text)
        if path.endswith((".yml", ".yaml")):
            # This loader leaves every scalar as it is written: `on` is no boolean, and 3.10 is not 3.1.
            return yaml.load(text, yaml.BaseLoader)
        if path.endswith(INI_ENDINGS):
            parser = RawConfigParser(strict=False)
            parser.read_string(text)
            return {name: dict(parser[name]) for name in parser.sections()}
    except (RecursionError, IniError, yaml.YAMLError) as error:
        raise ValueError(str(error)) from error
    raise ValueError("its format is not known")


def table(data: object, *keys: str) -> dict[str, Any]:
    """Return the mapping under these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def items(value: object) -> list[Any]:
    """Return a list, where a file may also give one value or none."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def strings(value: object) -> list[str]:
    return [each for each in items(value) if isinstance(each, str)]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""
