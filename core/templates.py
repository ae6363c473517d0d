"""Prompts and comment layouts are files beside the code that fills them."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gitbeat.core import markdown, text


def render(template: str, /, **values: object) -> str:
    """Fill in the template at this path under core/. A value that it needs and is not given is an error."""
    return _environment().get_template(template).render(values).strip()


def environment(folder: Path, **options: Any) -> Environment:
    layouts = Environment(
        loader=FileSystemLoader(folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        **options,
    )
    for function in (markdown.inline, markdown.quote, markdown.code, markdown.fence, markdown.inert):
        layouts.filters[function.__name__] = function
    layouts.filters.update(
        clip=text.clip,
        one_line=text.one_line,
        ending=text.ending,
        counted=text.count,
        sentence=text.sentence,
        listed=text.listed,
        # Only a label starts a line of a prompt, so the later lines of a text are marked as its own.
        continued=lambda value: "\n  | ".join(value.strip().splitlines()),
        labelled=lambda value, label: f"{label}: {value}",
    )
    return layouts


@cache
def _environment() -> Environment:
    return environment(Path(__file__).parent, keep_trailing_newline=True)
