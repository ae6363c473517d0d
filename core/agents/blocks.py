"""Sentinel blocks: the one form of result that hosted models, local models and agents' CLIs can all give."""

import json
import re
import secrets
import types
from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from gitbeat.core.authored import dotted, explain
from gitbeat.core.plan.model import ForPeople

M = TypeVar("M", bound=BaseModel)


class BadBlock(Exception):
    """The message goes back to the model, for a repair."""


def new_nonce() -> str:
    return secrets.token_hex(3).upper()


def write_block(kind: str, nonce: str, body: str) -> str:
    return f"<<<{kind}:V1:NONCE={nonce}>>>\n{body}\n<<<END_{kind}:NONCE={nonce}>>>"


def read_block(text: str, nonce: str, kinds: Mapping[str, type[M]]) -> M:
    """Read the last block with this run's nonce. A CLI may echo its prompt first, and a model may correct itself."""
    openers = list(re.finditer(rf"<<<(?!END_)([A-Z]+):V1:NONCE={nonce}>>>", text))
    if not openers:
        wanted = " or ".join(f"<<<{kind}:V1:NONCE={nonce}>>>" for kind in kinds)
        raise BadBlock(f"The reply has no block that starts with {wanted}.")
    kind = openers[-1][1]
    if kind not in kinds:
        raise BadBlock(f"A {kind} block is not wanted here. Give {' or '.join(kinds)}.")
    closer = f"<<<END_{kind}:NONCE={nonce}>>>"
    body, closed, _ = text[openers[-1].end() :].partition(closer)
    if not closed:
        raise BadBlock(f"The block does not end with {closer}.")
    body = re.sub(r"\A```\w*|```\Z", "", body.strip())
    try:
        return kinds[kind].model_validate(json.loads(body, strict=False))
    except ValidationError as error:
        problems = [f"{dotted(where) or kind}: {message}" for where, message in explain(error, kinds[kind])]
        raise BadBlock("\n".join(problems[:20])) from None
    except (ValueError, RecursionError) as error:
        raise BadBlock(f"The block is not valid JSON: {error}.") from None


def describe(model: type[BaseModel], indent: str = "") -> str:
    """Describe a block for a prompt, from the same class that validates the answer. `?` marks what is optional."""
    fields = [(name, field) for name, field in model.model_fields.items() if ForPeople not in field.metadata]
    lines = []
    for number, (name, field) in enumerate(fields, 1):
        # A small model copies the layout, and with it any comma that is missing.
        comma = "," if number < len(fields) else ""
        value = _type_name(field.annotation, indent + " ") + comma
        first, newline, rest = value.partition("\n")
        note = f" // {field.description}" if field.description else ""
        lines.append(f'{indent} "{name}"{"" if field.is_required() else "?"}: {first}{note}{newline}{rest}')
    return "\n".join(["{", *lines, indent + "}"])


def _type_name(annotation: object, indent: str) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, types.UnionType):
        return _type_name(arguments[0], indent)
    if origin is list:
        return f"[{_type_name(arguments[0], indent)}]"
    if origin is dict:
        return f"{{{_type_name(arguments[0], indent)}: {_type_name(arguments[1], indent)}}}"
    if origin is Literal:
        return "|".join(map(json.dumps, arguments))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return describe(annotation, indent)
    return "string" if annotation is str else "boolean" if annotation is bool else "integer"
