"""The base of the models that people and planners write, and the wording of their errors."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from gitbeat.core.problems import Document, Invalid, Where
from gitbeat.core.text import nearest, one_line


class Authored(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, data: object) -> object:
        """A key with no value is absent. Editors add and trim spaces at line ends, so those mean nothing."""
        if isinstance(data, dict):
            return {
                key: _trimmed(value)
                for key, value in data.items()
                if value is not None or key not in cls.model_fields
            }
        return data


def _trimmed(value: object) -> object:
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    return "\n".join(line.rstrip() for line in value.split("\n")) if isinstance(value, str) else value


M = TypeVar("M", bound=BaseModel)


def parse(document: Document, model: type[M]) -> M:
    """Validate a document, or raise Invalid with every problem that it has."""
    problems = list(document.problems)
    try:
        value = model.model_validate({} if document.data is None else document.data)
    except ValidationError as error:
        problems += [document.problem(where, message) for where, message in explain(error, model)]
    if problems:
        raise Invalid(problems)
    return value


def explain(error: ValidationError, model: type[BaseModel]) -> Iterator[tuple[Where, str]]:
    for detail in error.errors(include_url=False):
        yield detail["loc"], _wording(detail, model)


def dotted(where: Where) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in where).lstrip(".")


def _wording(detail: Mapping[str, Any], model: type[BaseModel]) -> str:
    where, kind, value = detail["loc"], detail["type"], detail["input"]
    key = next((part for part in reversed(where) if isinstance(part, str)), None)
    if key is None and kind == "model_type":
        return f"expected keys and values, such as `{next(iter(model.model_fields))}: …`."
    if kind == "extra_forbidden":
        return f"unknown key `{key}`. The nearest known key is `{nearest(str(key), _keys_at(model, where))}`."
    if kind == "missing":
        return f"`{key}` is missing. Add it."
    if kind == "list_type" and isinstance(value, str):
        return f"`{key}` is a list. Type: {key}: [{one_line(value, 60)}]"
    if kind == "string_type" and isinstance(value, dict) and len(value) == 1:
        [(left, right)] = value.items()
        return f'`{key}` takes text, and a colon made this a key. Type it in quotes: "{left}: {right or ""}"'
    if kind == "string_type":
        return f"`{key}` takes text here. Put the whole value in quotes."
    if kind == "model_type":
        return (
            f"`{key}` takes keys and values, such as `{next(iter(_keys_at(model, (*where, ''))), 'key')}: …`."
        )
    if kind == "value_error":
        return str(detail["ctx"]["error"])
    shown = f", not `{one_line(value, 60)}`" if isinstance(value, str) and value else ""
    return f"`{key}`: {detail['msg'][0].lower()}{detail['msg'][1:]}{shown}."


def _keys_at(model: type[BaseModel], where: Where) -> list[str]:
    for part in where[:-1]:
        if isinstance(part, str):
            model = _inner_model(model.model_fields[part].annotation) or model
    return list(model.model_fields)


def _inner_model(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_inner_model, get_args(annotation))), None)
