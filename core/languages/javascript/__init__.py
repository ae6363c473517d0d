"""JavaScript and TypeScript, with the conventions of node's runner, Jest, Vitest and Mocha."""

import re
from posixpath import dirname, join, normpath
from typing import TYPE_CHECKING

from gitbeat.core.languages.base import Language, Use
from gitbeat.core.languages.source import Definition, Source, span_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ENDINGS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
_FUNCTION = "[(arrow_function body: (_) @body) (function_expression body: (_) @body)]"
_TEST, _GROUP = "([xf]?it|x?test|specify|t[.]test)", "([xf]?describe|x?context|suite|test[.]describe)"
_MARKS = "([.](skip|only|todo|each|for|concurrent|serial|sequential|fails|failing|fixme|skipIf|runIf))*"
_EITHER = f"({_TEST}|{_GROUP}){_MARKS}"
_ASSERTS = (
    "^([a-z]+[.])?(assert|expect|should|verify|check(?!out))|^(strict|deep)*equal$|^(ok|throws|rejects)$"
)
_SLIGHTLY_WRONG = """{ let $v; try { $v = (() => BODY)() } catch { throw new Error() }
  return typeof $v === "boolean" ? !$v : typeof $v === "number" ? $v + 1 : typeof $v === "string" ? $v + "x"
    : Array.isArray($v) ? [...$v].reverse().concat($v) : $v }"""


def _calls(capture: str, callee: str) -> str:
    """Return a query for a function that is called at once, or after a table or a condition."""
    return f"""((call_expression
        function: [(identifier) @_f (member_expression) @_f (call_expression function: (_) @_f arguments: (_) @table)]
          @_callee arguments: (arguments . (_) @name (_)? @body .)) @{capture}
        (#match? @_f "^{callee}{_MARKS}$") (#not-match? @_callee "[.](each|for|skipIf|runIf)$"))"""


class JavaScript(Language):
    extensions = ".js .jsx .mjs .cjs .vue .svelte"
    family = f"{_ENDINGS} .vue .svelte"
    tests = (
        "*.test.* *-test.* *_test.* *.spec.* *-spec.* *_spec.* test.* test-* __tests__/ test/ tests/ spec/"
    )
    support = "__fixtures__/ __mocks__/ __snapshots__/ *.snap jest.setup.* vitest.setup.* setupTests.*"
    support += " test-utils.* test-helpers.* testUtils.* testHelpers.* test-setup.*"
    manifests = "package.json"
    locks = "pnpm-lock.yaml yarn.lock package-lock.json npm-shrinkwrap.json bun.lock bun.lockb"
    settings = """tsconfig.json jest.config.* vitest.config.* vitest.workspace.* vite.config.* .mocharc.* mocha.opts
        ava.config.* eslint.config.* .eslintrc* .eslintignore biome.json* .oxlintrc.json .nycrc* .c8rc* xo.config.*"""
    check_keys = """scripts.*test* scripts.*lint* scripts.*check* scripts.*type* scripts.ci* scripts.verify*
        devDependencies jest mocha ava tap c8 nyc eslintConfig eslintIgnore xo standard"""
    tools = "eslint xo standard biome oxlint tsc tsd prettier ava tap tape"
    entry_points = " ".join(
        f"{name}.{end}" for name in ("main", "cli", "server", "index") for end in ("ts", "tsx", "js")
    )
    index = "index"
    foreign = "node_modules/ .yarn/ dist/ __snapshots__/ *.min.* *-min.* *.map *.snap"
    litter = "node_modules/"
    setup_inputs = ".npmrc .nvmrc .node-version .yarnrc* pnpm-workspace.yaml bunfig.toml binding.gyp patches/"
    downloads = ".npm/_cacache .npm/_logs .cache/yarn"
    binaries = "*.node"

    grammar = "tree_sitter_javascript"
    definition_query = f"""
        [(function_declaration name: (_) @name body: (_) @body) (method_definition name: (_) @name body: (_) @body)
          (generator_function_declaration name: (_) @name body: (_) @body) (class_declaration name: (_) @name)
          (variable_declarator name: (identifier) @name value: {_FUNCTION}) (pair key: (_) @name value: {_FUNCTION})
          (assignment_expression left: (_) @name right: {_FUNCTION})] @definition
        (program [(_ (variable_declarator name: (identifier) @name) @definition)
          (export_statement (_ (variable_declarator name: (identifier) @name) @definition))
          (expression_statement (assignment_expression left: (_) @name) @definition)])"""
    export_query = """
        (export_statement [(_ name: (_) @name) (_ (variable_declarator name: (identifier) @name))
          (export_clause (export_specifier (identifier) @name .)) (namespace_export (identifier) @name)]
          (#not-eq? @name "default"))
        (assignment_expression left: (member_expression object: (_) @_to property: (_) @name)
          (#match? @_to "exports$"))
        (assignment_expression left: (_) @_to (#eq? @_to "module.exports")
          right: [(identifier) @name (_ name: (_) @name) (new_expression constructor: (identifier) @name)
            (object [(shorthand_property_identifier) @name (pair key: (_) @name)])])"""
    import_query = """[(import_statement source: (_) @from) (export_statement source: (_) @from)] @import
        ((call_expression function: (_) @_f arguments: (arguments . (string) @from)) @import
          (#match? @_f "^(require|import)$|[.]mock$"))"""
    test_query = _calls("test", _TEST) + _calls("group", _GROUP)
    candidate_query = """(call_expression arguments: (arguments . [(string) (template_string)] @name
        [(arrow_function) (function_expression)] @body .)) @test"""
    skip_query = f"""
        ((call_expression function: (_) @skip arguments: (_ . (_) @condition))
          (#match? @skip "^{_EITHER}[.](skipIf|runIf)$"))
        ((call_expression function: [(identifier) (member_expression)] @skip)
          (#match? @skip "^x(it|test|describe|context)$|^({_EITHER}|t|this|ctx)[.](skip|todo|fail(s|ing)){_MARKS}$"))
        ((call_expression function: [(identifier) (member_expression)] @focus)
          (#match? @focus "^f(it|describe)$|^{_EITHER}[.]only{_MARKS}$"))
        (call_expression function: (_) @_f arguments: (_ (object (pair key: (_) @_key value: [(true) (string)]) @skip))
          (#match? @_f "^{_EITHER}$") (#any-of? @_key "skip" "todo"))
        (call_expression function: (_) @_f arguments: (_ (object (pair key: (_) @_key value: (_) @condition) @skip))
          (#match? @_f "^{_EITHER}$") (#any-of? @_key "skip" "todo")
          (#not-match? @condition "^(true|false)$|^[\\"']"))"""
    assertion_query = f"""(throw_statement) @assertion
        ((call_expression function: [(identifier) @_f (member_expression object: (identifier)) @_f]) @assertion
          (#match? @_f "(?i){_ASSERTS}|^t[.](?!skip|todo|test|log|plan|diagnostic|end)"))
        (call_expression function: (member_expression object: [(call_expression) (member_expression)] property: (_) @_f)
          arguments: (_) @assertion (#match? @_f "^(expect|assert|should)"))
        ((member_expression property: (_) @_f) @assertion (#eq? @_f "should"))"""
    dead_query = """(if_statement condition: (_ (false)) consequence: (_) @dead)
        (statement_block (return_statement) [(expression_statement) (if_statement) (for_in_statement)] @dead)"""

    row_query = """(for_in_statement right: (array (_) @row))
        (call_expression function: (member_expression object: (array (_) @row)))
        (call_expression function: (_) @_f arguments: (_ (array (_) @row)) (#match? @_f "[.](each|for)$"))"""
    named_table_query = """(for_in_statement right: (identifier) @use)
        (call_expression function: (member_expression object: (identifier) @use property: (_) @_p) (#eq? @_p "forEach"))
        (call_expression function: (_) @_f arguments: (_ (identifier) @use) (#match? @_f "[.](each|for)$"))
        (variable_declarator name: (identifier) value: [(array (_) @row) (_ . (array (_) @row))])"""
    suppression_query = """((comment) @suppression (#match? @suppression
        "lint-disable|^/[*] *eslint |@ts-(ignore|nocheck|expect-error)|(biome-|istanbul |[cv]8 )ignore"))"""

    runner_signs = r"""\b(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)\b
        | \b(?:NODE_ENV|MODE|npm_lifecycle_event)\W{0,2}\ *[!=]==?\ *["'`]test["'`]
        | typeof\ (?:\w+\.)?(?:jest|vi|describe|it|expect)\b | \bglobal(?:This)?\.(?:jest|describe|it)\b
        | \b(?:exec)?[aA]rgv\b.{0,60}(?:jest|mocha|vitest|--test)\b"""

    unloadable = 'throw new Error("broken on purpose");\n'
    raises = '{ throw new Error("not written") }'
    does_nothing = "{}"
    fails = "(() => { throw new Error() })()"

    def grammar_for(self, path: str) -> str:
        return "" if path.endswith((".vue", ".svelte")) else self.grammar

    def slightly_wrong(self, source: Source, function: Definition) -> tuple[slice, str] | None:
        if not function.body or re.search(r"\b(await|yield|super)\b", body := source.text(function.body)):
            return None
        return span_of(function.body), _SLIGHTLY_WRONG.replace("BODY", body)

    def fails_later(self, source: Source, assertion: "Node") -> tuple[slice, str] | None:
        """Add a failing check to a chain of `.expect(…)`, as on a request, which takes a function as one more."""
        callee = assertion.prev_named_sibling if assertion.type == "arguments" else None
        if not (callee and source.text(callee).endswith(".expect")):
            return None
        return slice(callee.end_byte, callee.end_byte), "(() => { throw new Error() }).expect"

    def module(self, path: str) -> str:
        return re.sub(r"(^|/)index$|^\.$", "", re.sub(r"(\.d)?\.([cm]?[jt]sx?|vue|svelte)$", "", path))

    def use(self, user: Source, used: Source, manifest: str) -> Use | None:
        module, names = self.module(used.path), used.exports & user.words
        package = named[1] if (named := re.search(r'"name"\s*:\s*"([^"]+)"', manifest)) else "\0"
        specifiers = [user.text(node)[1:-1] for node in user.nodes(self.import_query, "from")]

        def reaches(target: str) -> bool:
            return any(self._leads_to(target, user.path, each, package) for each in specifiers)

        if reaches(module) or (not user.root and self.import_name(used) in user.words):
            return Use(True, names)
        # An index above it may pass its names on. Tests and other workspaces use the published name.
        parts = module.split("/")
        is_published = any(f"{each}/".startswith(f"{package}/") for each in specifiers)
        folders = ("/".join(parts[:depth]) for depth in range(len(parts)))
        if not (names and (is_published or any(map(reaches, folders)))):
            return None
        return Use(any(f".{parts[-1]}.{name}".encode() in user.code for name in names), names)

    def _leads_to(self, module: str, importer: str, specifier: str, package: str) -> bool:
        if specifier.startswith("."):
            return self.module(normpath(join(dirname(importer), specifier))) == module
        if f"{specifier}/".startswith(f"{package}/"):
            alias = specifier.removeprefix(package)[1:] or "src"
        else:
            # An alias such as `@/` or `~/` stands for some folder. One bare word is another package.
            alias = re.sub(r"^(?:[@~$][^/]*/|#/?)", "", specifier)
        return (alias != specifier or "/" in alias) and f"/{module}".endswith(f"/{self.module(alias)}")


class TypeScript(JavaScript):
    extensions = ".ts .tsx .mts .cts"
    definition_query = (
        JavaScript.definition_query
        + """[(interface_declaration name: (_) @name) (type_alias_declaration name: (_) @name)
          (enum_declaration name: (_) @name) (abstract_class_declaration name: (_) @name)] @definition"""
    )
    type_query = "[(type_annotation) (type_arguments) (interface_declaration) (type_alias_declaration)] @type"

    def grammar_for(self, path: str) -> str:
        return f"tree_sitter_typescript.language_{'tsx' if path.endswith('x') else 'typescript'}"
