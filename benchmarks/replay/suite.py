"""Finds the tests in Python, JavaScript and Go files, with none of the gate's own code."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_go
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

# One character for each byte, so that the parser's offsets hold in the text.
BYTES = "latin-1"
GRAMMARS = {
    r"\.py$": tree_sitter_python.language,
    r"\.go$": tree_sitter_go.language,
    r"\.[cm]?jsx?$": tree_sitter_javascript.language,
    r"\.[cm]?ts$": tree_sitter_typescript.language_typescript,
    r"\.tsx$": tree_sitter_typescript.language_tsx,
}
ASSERTION = re.compile(r"(await )?(assert|self\.assert|expect\(|require\.[A-Z])")
GO_FAILURE = re.compile(r"\bt\.(?:Error|Fatal)(f?)\(")
LOOPS = ("for_statement", "for_in_statement")
MARKS = {
    "python": "with __import__('io').open({log}, 'a') as _log: _log.write({line})",
    "javascript": ";process.getBuiltinModule('fs').appendFileSync({log}, {line});",
    "go": "if log, err := replayOS.OpenFile({log}, replayOS.O_APPEND|replayOS.O_WRONLY, 0); err == nil "
    "{{ log.WriteString({line}); log.Close() }}",
}


@dataclass(frozen=True, eq=False)
class Case:
    path: str
    file: str  # the whole text
    name: str  # in JavaScript with its quotes
    whole: Node  # with its decorators
    title: Node
    function: Node

    @property
    def language(self):
        return language(self.path)

    @property
    def python(self):
        return self.language == "python"

    @property
    def body(self):
        return self.function.child_by_field_name("body")

    @property
    def statements(self):
        return statements(self.body)

    @property
    def assertions(self):
        """Return the assertions that nothing guards, and that the test does not repeat."""
        if self.language == "go":
            found = list(_go_assertions(self.body))
        else:
            found = [node for node in self.statements if ASSERTION.match(text(node))]
        return [node for node in found if text(self.body).count(text(node)) == 1]

    def replace(self, node, new):
        return {self.path: self.file[: node.start_byte] + new + self.file[node.end_byte :]}

    def remove(self, node):
        """Remove a node with its comma and the space up to its neighbour, so that a formatter is content."""
        start, end = node.start_byte, node.end_byte
        end += re.match(r"(\s*,)?", self.file[end:]).end()
        # A comment at the end of the line before would swallow a closing bracket.
        if node.next_named_sibling or (
            node.prev_sibling.type == "comment" and self.file[end : end + 1] != "\n"
        ):
            end += re.match(r"\s*", self.file[end:]).end()
        else:
            start = len(self.file[:start].rstrip())
        return {self.path: self.file[:start] + self.file[end:]}

    def before(self, node, line):
        return self.replace(node, f"{line}\n{self.indent(node)}{text(node)}")

    def indent(self, node):
        return re.match(r"[ \t]*", self.file[self.file.rfind("\n", 0, node.start_byte) + 1 :])[0]


def language(path):
    """TypeScript counts as JavaScript."""
    return {"py": "python", "go": "go"}.get(path.rpartition(".")[2], "javascript")


def text(node):
    return node.text.decode(BYTES)


def parts(node):
    return [child for child in node.named_children if child.type != "comment"]


def statements(block):
    """Return a block's statements, which Go's grammar wraps in a list."""
    found = parts(block)
    return parts(found[0]) if found and found[0].type == "statement_list" else found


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
    """Return the tests whose bodies are blocks on lines of their own."""
    root = parse(path, file)
    read = {"python": _python, "javascript": _javascript, "go": _go}[language(path)]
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


def _go(node):
    if node.type != "function_declaration":
        return None
    title, parameters = node.child_by_field_name("name"), node.child_by_field_name("parameters")
    is_test = text(title).startswith("Test") and text(parameters) == "(t *testing.T)"
    return (text(title), node, title, node) if is_test else None


def _go_assertions(node):
    """Find Go's assertions. Most are an `if` that fails the test, often in a loop or a subtest."""
    for child in parts(node):
        if child.type == "if_statement":
            first = statements(child.child_by_field_name("consequence"))[:1]
            if first and GO_FAILURE.match(text(first[0])) and not child.child_by_field_name("alternative"):
                yield child
        elif child.type == "expression_statement" and ASSERTION.match(text(child)):
            yield child
        elif not re.search("switch|select_", child.type):
            yield from _go_assertions(child)


def rows(case):
    """Return the rows that feed a test: an argument of its decorator or `each`, or what a loop walks."""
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
        declared = [
            node.child_by_field_name("value")
            for statement in _in_scope(loop)
            for node in parts(statement)
            if node.type == "variable_declarator" and text(node.child_by_field_name("name")) == text(walked)
        ]
        tables += [walked, *declared[:1]]
    tables += _walked_inside(case)
    tables = [table.child_by_field_name("body") or table for table in tables if table]
    return [
        row
        for table in tables
        if table.type in ("list", "tuple", "array", "literal_value") and len(parts(table)) > 1
        for row in parts(table)
        if text(table).count(text(row)) == 1 and not re.search("skip|xfail|todo", text(row))
    ]


def _in_scope(node):
    """Find the statements around it, from the nearest block out to the whole file."""
    while node := node.parent:
        yield from parts(node)


def _walked_inside(case):
    """Find what the test's own loops walk, where they assert something. Go and unittest keep tables so."""
    values = {}
    for node in case.statements:
        if node.type in LOOPS and re.search(rf"{ASSERTION.pattern}|{GO_FAILURE.pattern}", text(node)):
            walked = (parts(node)[0] if case.language == "go" else node).child_by_field_name("right")
            if walked:
                yield values.get(text(walked), walked)
        elif named := re.match(r"(?:var |let |const )?(\w+) :?= ", text(node)):
            starting = (
                each for each in descendants(node) if each.start_byte >= node.start_byte + named.end()
            )
            values[named[1]] = next((each for each in starting if each.type != "expression_list"), None)


def marked(found, log):
    """Return their file, with each test writing its place to the log when it reaches its end."""
    file, name = found[0].file, json.dumps(str(log), ensure_ascii=False)
    for case in sorted(found, key=lambda case: -case.statements[-1].end_byte):
        last, line = case.statements[-1], json.dumps(place(case) + "\n", ensure_ascii=False)
        mark = MARKS[case.language].format(log=name, line=line)
        file = f"{file[: last.end_byte]}\n{case.indent(last)}{mark}{file[last.end_byte :]}"
    if found[0].language == "go":
        file = re.sub(r"(?m)^package \w+", r'\g<0>; import replayOS "os"', file, count=1)
    return file


def place(case):
    return f"{case.path}:{case.whole.start_byte}"
