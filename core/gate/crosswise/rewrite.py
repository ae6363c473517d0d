"""Rewrites source by its syntax, to see what the tests notice."""

import re
from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher

from tree_sitter import Node

from gitbeat.core.languages import rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Definition, Source, span_of

Edit = tuple[slice, str | bytes]


def bare(source: Source, *, types: bool = True) -> list[bytes]:
    """Return the lines of code, without comments, blank lines and any tests inside the file."""
    typed = [] if types else source.nodes(rules_for(source.path).type_query, "type")
    lines = source.edited([*without_tests(source), *((span_of(node), "") for node in typed)], source.code)
    return [line.rstrip() for line in lines.split(b"\n") if line.strip()]


def without_tests(source: Source) -> list[Edit]:
    return [(source.span(node), "") for node in rules_for(source.path).inline_tests(source)]


def with_tests_of(code: Source, checks: Source, cases_in: Callable[[Source], list[Case]]) -> bytes:
    """Return one version of a file of code, with the tests and examples that another version has inside it."""
    language, edits = rules_for(code.path), without_tests(code)
    appended = [checks.content[checks.span(node)] for node in language.inline_tests(checks)]
    ours, theirs = cases_in(code), cases_in(checks)
    if not (edits or appended):
        places = {case.id: case.span for case in ours}
        edits = [(places[case.id], case.text) for case in theirs if case.id in places and not case.is_example]
    documented = {case.name for case in (*ours, *theirs) if case.is_example}
    here, there = language.documentation(code), language.documentation(checks)
    for names in (names for names in here if names in there and ".".join(names) in documented):
        edits.append((here[names], checks.content[there[names]]))
    return b"\n".join([code.edited(edits), *appended])


def definitions(source: Source) -> list[Definition]:
    """Return the definitions of the file's code, and not those of any tests inside it."""
    tests = [span for span, _ in without_tests(source)]

    def is_in_a_test(node: Node) -> bool:
        return any(span.start <= node.start_byte < span.stop for span in tests)

    return [each for each in source.definitions if not is_in_a_test(each.node)]


def stub(source: Source, function: Definition, template: str) -> Edit:
    assert function.body
    return span_of(function.body), template.encode().replace(b"BODY", source.content[span_of(function.body)])


def hollow(new: Source, old: Source, new_names: Collection[str], template: str) -> bytes:
    """Return a file that has the new names, in which what changed is as it was and new functions are stubs."""
    was, edits = _by_name(old), list[Edit]()
    now = _by_name(new)
    holders = {each.names[:-1] for each in new.definitions}
    for key, each in now.items():
        before = was.get(key)
        head = slice(new.span(each.node).start, each.body.start_byte if each.body else each.node.end_byte)
        if before and each.names not in holders and not _mentions(new, head, new_names):
            edits.append((new.span(each.node), old.content[old.span(before.node)]))
        elif each.body and before and before.body:
            edits.append((span_of(each.body), old.content[span_of(before.body)]))
        elif each.body and template:
            edits.append(stub(new, each, template))
    return new.edited([*_restored(new, old), *edits, *_undone_statements(new, old, new_names)])


def _restored(new: Source, old: Source) -> Iterator[Edit]:
    """Put back what the change removed, which old bodies may need, before the definition that followed it."""
    places = {each.names: each for each in new.definitions}
    starts = [(node, new.span(node).start) for node in _statements(new)]
    waiting = b""
    for node in _statements(old):
        held = [each for each in old.definitions if len(each.names) == 1 and _holds(node, each)]
        is_import = node in old.import_statements
        defined = [each.names[0].rpartition(".")[2] for each in held]
        words = re.findall(r"[\w$]+", old.text(node)) if is_import else defined
        kept = next((places[each.names] for each in held if each.names in places), None)
        if not new.words.issuperset(words):
            waiting += old.content[old.span(node)] + b"\n"
        elif waiting and kept and not is_import:
            start = next(start for statement, start in starts if _holds(statement, kept))
            yield slice(start, start), waiting
            waiting = b""
    yield slice(len(new.content), len(new.content)), b"\n" + waiting


def _by_name(source: Source) -> dict[tuple[tuple[str, ...], int], Definition]:
    """Return the definitions by name and number, since overloads and accessors share a name."""
    found: dict[tuple[tuple[str, ...], int], Definition] = {}
    for each in definitions(source):
        found[each.names, next(n for n in range(len(found) + 1) if (each.names, n) not in found)] = each
    return found


def _undone_statements(new: Source, old: Source, new_names: Collection[str]) -> Iterator[Edit]:
    """Undo what the top level does besides defining and importing, unless it wires a new name in."""
    was, now = _actions(old), _actions(new)
    matcher = SequenceMatcher(None, list(map(old.text, was)), list(map(new.text, now)), autojunk=False)
    for tag, a, b, c, d in matcher.get_opcodes():
        wires_a_new_name = any(_mentions(new, span_of(node), new_names) for node in now[c:d])
        if tag != "equal" and old.content and not wires_a_new_name:
            text = b"\n".join(old.content[span_of(node)] for node in was[a:b])
            yield from ((span_of(node), b"" if at else text) for at, node in enumerate(now[c:d]))


def _actions(source: Source) -> list[Node]:
    """Return the statements of the top level that neither define nor import."""
    others = (node for node in _statements(source) if node not in source.import_statements)
    return [node for node in others if not any(_holds(node, each) for each in source.definitions)]


def _statements(source: Source) -> list[Node]:
    nodes = source.root.named_children if source.root else []
    return [node for node in nodes if not node.is_extra and node.type not in rules_for(source.path).attached]


def _holds(node: Node, definition: Definition) -> bool:
    return node.start_byte <= definition.node.start_byte < node.end_byte


def _mentions(source: Source, span: slice, names: Collection[str]) -> bool:
    return any(word in names for word in re.findall(r"[\w$]+", source.code[span].decode(errors="replace")))
