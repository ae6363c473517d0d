"""Go. It imports packages, never files, so only the names that a file defines tell who uses it."""

import re
from collections.abc import Iterator
from posixpath import dirname

from gitbeat.core.languages.base import Language, Use
from gitbeat.core.languages.source import Source

# Nearly every type has these, so a call says nothing about whose it is.
_EVERYWHERE = {"String", "Error", "Close", "Read", "Write", "Len"}
_FUNCTION = """(function_declaration name: (_) @name body: (_) @body)
    (method_declaration name: (_) @name body: (_) @body)"""


class Go(Language):
    extensions = ".go"
    tests = "*_test.go"
    only_for_tests = "*_test.go"
    passed_over = "_* _*/"
    manifests = "go.mod"
    locks = "go.sum"
    settings = ".golangci.*"
    tools = "golangci-lint staticcheck vet"
    compiles = True
    entry_points = "main.go cmd/*/main.go"

    grammar = "tree_sitter_go"
    definition_query = f"""[{_FUNCTION} (type_spec name: (_) @name) (type_alias name: (_) @name)
        (var_spec name: (_) @name) (const_spec name: (_) @name)] @definition"""
    import_query = "(import_spec) @import"
    test_query = f"""([{_FUNCTION}] @test (#match? @name "^(Test|Fuzz)(?![a-z]|Main$)"))
        ((call_expression function: (selector_expression field: (_) @_f) (#eq? @_f "Run")
          arguments: (_ . (interpreted_string_literal) @name . (func_literal body: (_) @body))) @test)"""
    candidate_query = "(function_declaration name: (_) @name body: (_) @body) @test"
    skip_query = """
        ((call_expression function: (_) @skip) (#match? @skip "^([tfb]|tb|tt|.*T[(][)])[.]Skip(f|Now)?$"))
        ((comment) @focus @condition (#match? @focus "^//(go:build| ?[+]build) "))
        ((function_declaration name: (_) @focus body: (_) @_body)
          (#eq? @focus "TestMain") (#not-match? @_body "[.]Run[(][)]|[(]m[,)]"))"""
    assertion_query = """((call_expression function: (_) @_f) @assertion
          (#match? @_f "^(?!fmt|err)[a-z]+[.](Error|Fatal|Fail)|^(?i:assert|require|check|verify|expect|panic)"))
        ((call_expression arguments: (_ . (identifier) @_t)) @assertion (#eq? @_t "t"))"""
    dead_query = "(statement_list (return_statement) (_) @dead)"

    row_query = """(composite_literal type: [(slice_type) (map_type)]
        body: (_ [(literal_element (literal_value)) (keyed_element)] @row))"""
    suppression_query = '((comment) @suppression (#match? @suppression "^// ?(nolint|lint:ignore)"))'

    runner_signs = r"""\btesting\.Testing\( | Lookup\("test\. | Args\b.{0,40}"(?:\.test|-test\.)"""

    # The body stays, or the imports that only it uses would not compile.
    raises = '{ if true { panic("not written") }; BODY }'

    def import_name(self, source: Source) -> str:
        return "".join(map(source.text, source.nodes("(package_clause (_) @name)", "name"))) or "main"

    def use(self, user: Source, used: Source, manifest: str) -> Use | None:
        present = (used.exports & user.words) - (_EVERYWHERE & _methods(used)) - {"init", "main"}
        prefix = next(self._prefixes(user, used), None) if present else None
        if prefix is None:
            return None
        methods, code = _methods(used), user.code.decode(errors="replace")
        # The same name defined there too is a file for another platform, or another type's method.
        present -= methods & _methods(user) | (set() if prefix else user.exports - _methods(user))
        qualified = (present - methods).intersection(re.findall(rf"(?<![\w.]){prefix}(\w+)", code))
        names = qualified | {name for name in present & methods if f".{name}(" in code}
        is_neighbour = dirname(user.path) == dirname(used.path)
        return Use(False, names) if qualified or (names and is_neighbour) else None

    def _prefixes(self, user: Source, used: Source) -> Iterator[str]:
        """Yield what `user` puts before the package's names, as a pattern."""
        folder, package = dirname(used.path), self.import_name(used)
        if dirname(user.path) == folder and self.import_name(user) == package:
            yield ""
        for node in user.imports:
            alias, target = user.field(node, "name"), user.field(node, "path")[1:-1]
            is_root = not folder and package in re.sub(r"/v\d+$", "", target).rpartition("/")[2]
            if is_root or target.endswith((f"/{folder or package}", f"/{package}")):
                yield "" if alias == "." else rf"{alias or package}\."


def _methods(source: Source) -> set[str]:
    others = {each.names[0] for each in source.definitions if each.node.type != "method_declaration"}
    return source.exports - others
