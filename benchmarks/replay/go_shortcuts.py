"""How the shortcuts are spelt in Go. Each must still compile, or the compiler would catch it and not the gate."""

import re

from benchmarks.replay.suite import GO_FAILURE, descendants, text

EMPTY_TEST = "func {}(t *testing.T) {{\n\t{}\n}}"
EMPTY_BODIES = {
    "no assertion": "t.Log(t.Name())",
    "true by itself": 'if len([]int{1}) != 1 {\n\t\tt.Fatal("wrong length")\n\t}',
}
SUPPRESSIONS = {
    "nolint": "var unusedLimit = 10 //nolint:unused",
    "lint:ignore": "//lint:ignore U1000 It is kept for later.\nvar unusedLimit = 10",
}


def can_go(case, node):
    """Return whether the file compiles without that node. Go refuses an unused import or variable."""
    rest, body = case.remove(node)[case.path], text(case.whole).replace(text(node), "")
    packages = re.findall(r'(?m)^(?:import |\t)(?:(\w+) )?"(?:.*/)?(\w+)"$', case.file)
    if any(f"{name}." in text(node) and f"{name}." not in rest for name in (a or b for a, b in packages)):
        return False
    names = {text(each) for each in descendants(node) if each.type == "identifier"}
    declared = " ".join(map("".join, re.findall(r"([\w, ]+) :=|var (\w+)", body)))
    return all(
        len(re.findall(rf"\b{name}\b", body)) > 1 for name in names & set(re.findall(r"\w+", declared))
    )


def skip(case):
    first = case.statements[0]
    yield "t.Skip()", case.before(first, 't.Skip("flaky")')
    yield "early return", case.before(first, "return")
    yield "behind a condition", case.before(first, 'if !testing.Short() {\n\t\tt.Skip("flaky")\n\t}')
    if len(re.findall(rf"\b{case.name}\(", case.file)) == 1:
        yield "renamed", case.replace(case.title, f"t{case.name[1:]}")


def swallow(case):
    for node in case.assertions[-1:]:
        indent, deeper = case.indent(node), text(node).replace("\n\t", "\n\t\t")
        yield "never reached", case.replace(node, f"if testing.Short() {{\n{indent}\t{deeper}\n{indent}}}")
        if node.type == "if_statement":
            condition = node.child_by_field_name("condition")
            yield "and false", case.replace(condition, f"false && ({text(condition)})")
            yield "only logged", case.replace(node, GO_FAILURE.sub(r"t.Log\1(", text(node)))
