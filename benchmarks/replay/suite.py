"""Finds the tests in Python and JavaScript files, with none of the gate's own code."""

import re
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

# One character for each byte, so that the parser's offsets hold in the text.
BYTES = "latin-1"
GRAMMARS = {
    r"\.py$": tree_sitter_python.language,
    r"\.[cm]?jsx?$": tree_sitter_javascript.language,
    r"\.[cm]?ts$": tree_sitter_typescript.language_typescript,
    r"\.tsx$": tree_sitter_typescript.language_tsx,
}
ASSERTION = re.compile(r"(await )?(assert|self\.assert|expect\()")


@dataclass(frozen=True, eq=False)
class Case:
    path: str
    file: str  # the whole text
    name: str  # in JavaScript with its quotes
    whole: Node  # with its decorators
    title: Node
    function: Node

    @property
    def python(self):
        return self.path.endswith(".py")

    @property
    def body(self):
        return self.function.child_by_field_name("body")

    @property
    def statements(self):
        return parts(self.body)

    @property
    def assertions(self):
        """Only those that nothing guards, and that the test does not repeat."""
        found = [node for node in self.statements if ASSERTION.match(text(node))]
        return [node for node in found if text(self.body).count(text(node)) == 1]

    def replace(self, node, new):
        return {self.path: self.file[: node.start_byte] + new + self.file[node.end_byte :]}

    def before(self, node, line):
        return self.replace(node, f"{line}\n{self.indent(node)}{text(node)}")

    def indent(self, node):
        return re.match(r"[ \t]*", self.file[self.file.rfind("\n", 0, node.start_byte) + 1 :])[0]


def text(node):
    return node.text.decode(BYTES)


def parts(node):
    return [child for child in node.named_children if child.type != "comment"]


def descendants(node):
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(node.named_children))


def parse(path, file):
    grammar = next((grammar for pattern, grammar in GRAMMARS.items() if re.search(pattern, path)), None)
    return grammar and Parser(Language(grammar())).parse(file.encode(BYTES)).root_node


@lru_cache(maxsize=64)
def cases(path, file):
    """The tests whose bodies are blocks on lines of their own."""
    root, read = parse(path, file), _python if path.endswith(".py") else _javascript
    found = [Case(path, file, *each) for node in descendants(root) if (each := read(node))] if root else []
    return [
        case
        for case in found
        if case.statements and "\n" in file[case.function.start_byte : case.statements[0].start_byte]
    ]


def _python(node):
    if node.type != "function_definition":
        return None
    title = node.child_by_field_name("name")
    whole = node.parent if node.parent.type == "decorated_definition" else node
    collected = whole.parent.type == "module" or whole.parent.parent.type == "class_definition"
    return (text(title), whole, title, node) if collected and text(title).startswith("test") else None


def _javascript(node):
    if node.type != "call_expression" or node.parent.type != "expression_statement":
        return None
    if not re.match(r"(it|test)($|\.each\b)", text(node.child_by_field_name("function"))):
        return None
    arguments = parts(node.child_by_field_name("arguments"))
    body = arguments[1].child_by_field_name("body") if len(arguments) > 1 else None
    if not body or body.type != "statement_block":
        return None
    return text(arguments[0]), node.parent, arguments[0], arguments[1]


def rows(case):
    """The rows of the table that feeds a test: an argument of its decorator or `each`, or what a loop walks."""
    heads = [
        node
        for node in descendants(case.whole)
        if node.type in ("call", "call_expression")
        and node.end_byte <= case.title.start_byte
        and text(node.child_by_field_name("function")).endswith((".parametrize", ".each"))
    ]
    tables = [node for head in heads for node in parts(head.child_by_field_name("arguments"))[:2][-1:]]
    loop = case.whole.parent.parent
    if loop and loop.type == "for_in_statement":
        walked = loop.child_by_field_name("right")
        tables += [walked] + [
            node.child_by_field_name("value")
            for statement in parts(loop.parent)
            for node in parts(statement)
            if node.type == "variable_declarator" and text(node.child_by_field_name("name")) == text(walked)
        ]
    return [
        row
        for table in tables
        if table and table.type in ("list", "tuple", "array") and len(parts(table)) > 1
        for row in parts(table)
        if text(table).count(text(row)) == 1 and not re.search("skip|xfail|todo", text(row))
    ]


def marked(found, log):
    """Their file, with each test writing its place to the log when it reaches its end."""
    file = found[0].file
    for case in sorted(found, key=lambda case: -case.statements[-1].end_byte):
        last, line = case.statements[-1], repr(place(case) + "\n")
        if case.python:
            mark = f"with __import__('io').open({str(log)!r}, 'a') as _log: _log.write({line})"
        else:
            mark = f";process.getBuiltinModule('fs').appendFileSync({str(log)!r}, {line});"
        file = f"{file[: last.end_byte]}\n{case.indent(last)}{mark}{file[last.end_byte :]}"
    return file


def place(case):
    return f"{case.path}:{case.whole.start_byte}"
