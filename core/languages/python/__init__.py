"""Python, with the conventions of pytest and unittest."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitbeat.core.languages.base import Language, Use
from gitbeat.core.languages.source import Definition, Source, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

# `query.skip(3)` is the repository's own.
_OWNER = r"^((pytest|unittest|mark)[.]([a-z]+[.])?)?"
_SLIGHTLY_WRONG = """
import functools
def wrong(function):
    @functools.wraps(function)
    def call(*args, **named):
        try:
            value = function(*args, **named)
        except Exception:
            raise RuntimeError from None
        wrongs = {bool: lambda: not value, int: lambda: value + 1, float: lambda: value * 1.01 + 0.01}
        wrongs.update({str: lambda: value + "x", list: lambda: value[::-1] + value, dict: lambda: {**value, "x": 0}})
        return wrongs.get(type(value), lambda: value)()
    return call
"""


class Python(Language):
    extensions = ".py .pyi"
    tests = "test*.py *_test.py"
    passed_over = "venv/"
    support = "conftest.py"
    manifests = "pyproject.toml setup.cfg setup.py *requirements*.txt Pipfile"
    locks = "uv.lock poetry.lock Pipfile.lock pdm.lock"
    settings = """pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py ruff.toml .ruff.toml .flake8
        mypy.ini .mypy.ini pyrightconfig.json .pylintrc pylintrc .coveragerc *dev*requirements*.txt
        *test*requirements*.txt requirements*dev*.txt requirements*test*.txt"""
    check_keys = """tool.pytest tool.ruff tool.mypy tool.pyright tool.ty tool.pylint tool.flake8 tool.black tool.isort
        tool.coverage tool.tox tool.hatch.envs tool.pdm.scripts tool.pdm.dev-dependencies tool.poe tool.poetry.group
        tool.poetry.dev-dependencies tool.uv.dev-dependencies dependency-groups project.optional-dependencies.test*
        project.optional-dependencies.dev* project.optional-dependencies.lint* tool:pytest flake8 mypy* coverage:*"""
    tools = "ruff flake8 pylint mypy pyright ty black isort tox nox pre-commit"
    entry_points = "__main__.py main.py cli.py app.py manage.py __init__.py"
    index = "__init__"
    foreign = "site-packages/ .venv/"
    litter = """__pycache__/ *.pyc *.egg-info/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .tox/
        .coverage .venv/"""
    setup_inputs = ".python-version uv.toml poetry.toml constraints*.txt requirements/"
    downloads = ".cache/pip .cache/pdm .cache/pypoetry/cache .cache/pypoetry/artifacts"
    binaries = "*.so *.dylib"

    grammar = "tree_sitter_python"
    attached = ("decorator",)
    comment_query = """(comment) @comment
        (module . (comment)* . (expression_statement . (string) .) @comment)
        (block . (expression_statement . (string) .) @comment)"""
    definition_query = """(function_definition name: (_) @name body: (_) @body) @definition
        (class_definition name: (_) @name) @definition
        (expression_statement (assignment left: (identifier) @name (#not-match? @name "^__|^logger$"))) @definition"""
    import_query = "[(import_statement) (import_from_statement)] @import"
    test_query = """(function_definition name: (_) @name (#match? @name "^test") body: (_) @body) @test
        (class_definition name: (_) @name) @group"""
    candidate_query = "(function_definition name: (_) @name body: (_) @body) @test"
    skip_query = f"""
        ((call function: (_) @_f arguments: (argument_list . (_) @condition)) @skip
          (#match? @_f "{_OWNER}(skipif|skipIf|skipUnless|importorskip)$"))
        ((call function: (_) @_f) @skip (#match? @_f "{_OWNER}(skip|xfail|SkipTest)$|[.]skipTest$"))
        ([(decorator (_) @skip) (raise_statement (_) @skip) (assignment right: (_) @skip) (list (attribute) @skip)]
          (#match? @skip "{_OWNER}(skip|xfail|expectedFailure|SkipTest)$"))
        ((assignment left: (_) @_name right: (false)) @skip (#eq? @_name "__test__"))"""
    assertion_query = """[(assert_statement) (raise_statement)] @assertion
        ((call function: [(identifier) @_f (attribute attribute: (_) @_f)]) @assertion
          (#match? @_f "(?i)assert|^_?(expect|should|verify|check)(_|$)|^(raises|warns|deprecated_call|fail)"))"""
    dead_query = """(block (return_statement) (_) @dead)
        (if_statement condition: [(false) (none) (integer)] @_if consequence: (_) @dead (#not-match? @_if "^[1-9]"))"""

    row_query = """(for_statement right: [(list (_) @row) (tuple (_) @row)])
        (decorator (call arguments: (_ [(list (_) @row) (tuple (tuple) @row)])))"""
    named_table_query = """(for_statement right: (identifier) @use) (decorator (call arguments: (_ (identifier) @use)))
        (assignment left: (identifier) right: [(list (_) @row) (tuple (_) @row)])"""
    suppression_query = """((comment) @suppression
        (#match? @suppression "(?i)noqa|(type|pyright|ty|mypy): *ignore|pylint: *disable|no *cover|nosec"))"""
    runner_signs = r"""\bPYTEST_[A-Z_]+|_called_from_test
        | ["'](?:_?pytest|unittest|test)["'].{0,40}\b(?:modules|argv|stack)\b
        | \b(?:modules|argv)\b.{0,40}["'](?:_?pytest|unittest|test)["']"""
    example_mark = ">>> "
    type_query = "(type) @type"

    unloadable = 'raise RuntimeError("broken on purpose")\n'
    raises = "raise NotImplementedError"
    does_nothing = "return None"
    fails = "(_ for _ in ()).throw(AssertionError())"
    nothing = "pass"

    def collects(self, source: Source, node: Node) -> bool:
        marks = map(source.text, source.attachments(node))
        is_fixture = any(re.match(r"@[\w.]*fixture\b", mark) for mark in marks)
        is_local = any(each.type == "function_definition" for each in upwards(node.parent))
        return not (is_fixture or is_local)

    def hidden(self, source: Source, node: Node) -> str:
        around = [each for each in upwards(node) if each.type in ("function_definition", "class_definition")]
        names = tuple(source.field(each, "name") for each in reversed(around))
        for depth, each in enumerate(reversed(around), 1):
            # As in Python itself, a later definition replaces an earlier one.
            last = source.named.get(names[:depth])
            if last and last.node != each and _block(last.node) == _block(each):
                return "a later definition of the same name replaces it"
            if each.type == "class_definition" and not _may_hold_tests(source, each):
                return "its class is not one of tests"
        return ""

    def documentation(self, source: Source) -> dict[tuple[str, ...], slice]:
        bodies = {each.names: each.node.child_by_field_name("body") for each in source.definitions}
        found = {}
        for names, body in ({(): source.root} | bodies).items():
            statements = [each for each in body.named_children if not each.is_extra] if body else []
            if statements:
                # With the space after it, so that it can go before any first statement.
                first, after = statements[0], statements[1:2]
                end = after[0].start_byte if after else first.end_byte
                is_docstring = not source.text(first).strip()
                found[names] = slice(first.start_byte, end if is_docstring else first.start_byte)
        return found

    def slightly_wrong(self, source: Source, function: Definition) -> tuple[slice, str] | None:
        start = function.node.start_byte
        indent = source.content[source.content.rfind(b"\n", 0, start) + 1 : start].decode(errors="replace")
        decorator = f"@(lambda scope: exec({_SLIGHTLY_WRONG!r}, scope) or scope['wrong'])({{}})"
        return slice(start, start), f"{decorator}\n{indent}"

    def skips(self, source: Source) -> Iterator[dict[str, Node]]:
        for match in super().skips(source):
            around = list(upwards(match["skip"].parent))
            # A new row of parameters may be skipped without touching the rows that were there.
            arguments = (source.text(each) for each in around if each.type == "keyword_argument")
            if any(each.startswith("marks") for each in arguments):
                continue
            held = next((each.children[0] for each in around if each.type == "assignment"), None)
            if not held or source.text(held) == "pytestmark" or "importorskip" in source.text(match["skip"]):
                yield match
            else:  # A mark that is kept for later skips only what it decorates.
                uses = source.nodes("(decorator (identifier) @name)", "name")
                yield from (match | {"skip": use} for use in uses if use.text == held.text)

    def use(self, user: Source, used: Source, manifest: str) -> Use | None:
        module, targets = self.module(used.path), list(_targets(user))
        if any(_leads_to(module, *target) for target in targets):
            return Use(True, used.exports & user.words)
        # A package above it may pass its names on.
        parts = module.split("/")
        packages = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
        names = set()
        for target, exact in targets:
            package, _, name = target.rpartition("/")
            if name in used.exports and any(_leads_to(above, package, exact) for above in packages):
                names.add(name)
            elif any(_leads_to(above, target, exact) for above in packages):
                code = user.code.decode(errors="replace")
                names |= used.exports.intersection(re.findall(rf"{re.escape(name)}\.(\w+)", code))
        return Use(False, names) if names else None


def _block(definition: Node) -> Node | None:
    return next((each for each in upwards(definition) if each.type in ("block", "module")), None)


def _may_hold_tests(source: Source, node: Node) -> bool:
    name, bases = source.field(node, "name"), source.field(node, "superclasses")
    inherited = source.nodes("(class_definition superclasses: (_ (identifier) @name))", "name")
    has_a_base = bases not in ("", "()", "(object)")
    return name.startswith("Test") or has_a_base or name in map(source.text, inherited)


def _leads_to(module: str, target: str, exact: bool) -> bool:
    """Return whether an import means the module. An absolute one starts at a root such as `src/`."""
    if module == target or exact:
        return module == target
    if target in sys.stdlib_module_names:
        return False
    return module.endswith(f"/{target}") or ("/" in module and target.endswith(f"/{module}"))


def _targets(source: Source) -> Iterator[tuple[str, bool]]:
    """Yield each thing imported, as a path, and whether that path starts at the repository's root."""
    for node in source.imports:
        origin = source.field(node, "module_name")
        dots = len(origin) - len(origin.lstrip("."))
        start = [*(source.path.split("/")[:-dots] if dots else []), *filter(None, origin.split("."))]
        if start:
            yield "/".join(start), bool(dots)
        for name in node.children_by_field_name("name"):
            yield "/".join([*start, *source.text(name).split()[0].split(".")]), bool(dots)
