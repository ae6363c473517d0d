"""Reads the YAML that people type, keeping each value's line so that every error can name it."""

import re
from typing import Any

import yaml

from gitbeat.core.problems import Document, Invalid, Problem, Where

MAX_BYTES = 1_000_000
MAX_DEPTH = 30


def read(content: bytes, file: str) -> Document:
    if len(content) > MAX_BYTES:
        raise Invalid([Problem(file, 1, "the file is over 1 MB. Split it, or move long text elsewhere.")])
    # Only for quoting lines in messages: PyYAML decodes the content itself.
    source = [line.decode(errors="replace") for line in content.splitlines()]
    try:
        root = yaml.compose(content, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        raise Invalid([_syntax_problem(error, source, file)]) from None
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise Invalid([Problem(file, line, f"{error.reason}. Save the file as UTF-8 text.")]) from None
    document = Document(file)
    document.data = _Walk(document, source).value(root, ()) if root else None
    return document


class _Walk:
    def __init__(self, document: Document, source: list[str]) -> None:
        self._document = document
        self._source = source
        self._size = 0

    def value(self, node: yaml.Node, where: Where) -> object:
        self._grow(node, len(where))
        self._document.lines.setdefault(where, node.start_mark.line + 1)
        if tag := re.match(r"!(?!!)\S*", self._typed_from(node.start_mark)):
            self._complain(node, f"YAML reads {tag[0]} as a tag. Put the whole value in quotes.")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*where, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, where)
        return self._scalar(node)

    def _grow(self, node: yaml.Node, depth: int) -> None:
        self._size += 1 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 3)
        if self._size > MAX_BYTES or depth > MAX_DEPTH:
            message = (
                f"its aliases expand past 1 MB, or it nests over {MAX_DEPTH} deep. Write it out, or split it."
            )
            raise Invalid([Problem(self._document.file, node.start_mark.line + 1, message)])

    def _mapping(self, node: yaml.MappingNode, where: Where) -> dict[str, object]:
        merged: dict[str, object] = {}
        own: dict[str, object] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self._complain(key, "this is not a key. If it is text, put it in quotes.")
            elif key.value == "<<":
                shared = self.value(item, (*where, "<<"))
                for part in reversed(shared) if isinstance(shared, list) else [shared]:
                    merged |= part if isinstance(part, dict) else {"<<": part}
            elif key.value in own:
                first = self._document.lines[*where, key.value]
                self._complain(key, f"`{key.value}` is already set on line {first}. Keep one, or join them.")
            else:
                self._grow(key, len(where))
                self._document.lines[*where, key.value] = key.start_mark.line + 1
                own[key.value] = self.value(item, (*where, key.value))
        return merged | own

    def _scalar(self, node: yaml.Node) -> str | None:
        number = re.match(r"\s+(#\d+)", self._typed_from(node.end_mark))
        if number and not getattr(node, "style", None):
            self._complain(
                node, f"YAML reads {number[1]} and what follows as a comment. Put the value in quotes."
            )
        return None if node.tag.endswith(":null") else str(node.value)

    def _typed_from(self, mark: Any) -> str:
        return (
            self._source[mark.line][mark.column : mark.column + 40] if mark.line < len(self._source) else ""
        )

    def _complain(self, node: yaml.Node, message: str) -> None:
        self._document.problems.append(Problem(self._document.file, node.start_mark.line + 1, message))


def _syntax_problem(error: yaml.MarkedYAMLError, source: list[str], file: str) -> Problem:
    marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
    for number, line in enumerate(source):
        if line.startswith(("<<<<<<< ", ">>>>>>> ")):
            return Problem(file, number + 1, "a merge conflict is left here. Keep one side of it.")
    for number, line in enumerate(source[: max(marks, default=0) + 1]):
        if re.match(r"[ -]*([\w-]+:)?\u00a0", line):
            return Problem(file, number + 1, "this line has no-break spaces. Retype them as ordinary spaces.")
    for number in marks:
        if number < len(source) and (fix := _fix_for(source[number])):
            return Problem(file, number + 1, fix)
    start = f" (what it is part of starts on line {marks[1] + 1})" if len(set(marks)) > 1 else ""
    message = f"not valid YAML: {error.problem}{start}. Check the indentation, brackets and quotes."
    return Problem(file, marks[0] + 1 if marks else 1, message)


def _fix_for(line: str) -> str | None:
    if re.match(r"[ -]*\t", line):
        return "a tab indents this line, and YAML allows only spaces. Replace the tab with spaces."
    if line.startswith("```"):
        return "this is a Markdown fence, copied along with the YAML. Remove the ``` lines."
    if re.search(r"[\[,-] *\*[*./]", line):
        return "YAML reads a leading * as an alias. Put the glob in quotes."
    if line.startswith("---"):
        return "a second YAML document starts here. Remove the `---`."
    pair = re.match(r"\s*(?:- )?([\w-]+): +([^\s\"'\[{|>].*?)\s*$", line)
    if pair and re.search(r": |:$|^[`@*%]", pair[2]):
        quoted = pair[2].replace("\\", "\\\\").replace('"', '\\"')
        return f'YAML cannot read this value without quotes. Type: {pair[1]}: "{quoted}"'
    return None
