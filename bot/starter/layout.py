"""Fills the templates in layouts/."""

import sys
from pathlib import Path

import yaml

from gitbeat.core.templates import environment


def fill(name: str, /, **values: object) -> str:
    layouts = environment(Path(__file__).with_name("layouts"))
    layouts.filters["setting"] = _setting
    return layouts.get_template(name).render(values).strip() + "\n"


def _setting(value: str, key: str) -> str:
    return yaml.safe_dump({key: value}, width=sys.maxsize, allow_unicode=True).strip()
