"""PHP, with the conventions of PHPUnit and Pest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitbeat.core.languages.base import Language

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitbeat.core.languages.source import Source


_CHAINED = '((member_call_expression name: (_) @mark) @call (#match? @mark "^(skip|todo$|only$)"))'


def _closures(capture: str, functions: str) -> str:
    return f"""((function_call_expression function: (name) @_f
          arguments: (_ . (argument (_) @name) . (argument (_ body: (_) @body)))) @{capture}
        (#match? @_f "^({functions})$"))"""


class Php(Language):
    extensions = ".php"
    tests = "*Test.php"
    support = "Pest.php"
    manifests = "composer.json"
    locks = "composer.lock"
    settings = """phpunit.xml* phpunit.dist.xml phpstan*.neon* psalm*.xml* phpcs.xml* .phpcs.xml* .php-cs-fixer*.php
        pint.json"""
    check_keys = "require-dev autoload-dev"
    tools = "phpunit pest phpstan psalm phpcs php-cs-fixer pint"
    entry_points = "index.php artisan"
    litter = ".phpunit.cache/ .phpunit.result.cache .php-cs-fixer.cache"

    grammar = "tree_sitter_php.language_php"
    definition_query = """[(function_definition name: (_) @name body: (_) @body)
        (method_declaration name: (_) @name body: (_) @body) (class_declaration name: (_) @name)
        (interface_declaration name: (_) @name) (trait_declaration name: (_) @name) (enum_declaration name: (_) @name)
        (const_declaration (const_element . (name) @name))] @definition"""
    import_query = """[(namespace_use_declaration) (require_expression) (require_once_expression)
        (include_expression) (include_once_expression)] @import"""
    test_query = f"""(class_declaration name: (_) @name) @group
        (method_declaration attributes: (_)? @table name: (_) @name body: (_) @body) @test
        {_closures("test", "it|test")} {_closures("group", "describe")}"""
    skip_query = """([(member_call_expression name: (_) @skip) (scoped_call_expression name: (_) @skip)]
          (#match? @skip "^markTest(Skipped|Incomplete)$"))
        ((attribute . (_) @_mark) @skip @condition (#match? @_mark "Requires[A-Z][A-Za-z]*$"))"""
    assertion_query = """(throw_expression) @assertion
        ([(member_call_expression name: (_) @_f) (scoped_call_expression name: (_) @_f)
          (function_call_expression function: (name) @_f)] @assertion
          (#match? @_f "^(assert|expect[A-Zs]|fail$|should|to[A-Z])"))"""
    dead_query = """(compound_statement (return_statement) (_) @dead)
        ((if_statement condition: (_ (boolean) @_value) body: (_) @dead) (#eq? @_value "false"))"""
    suppression_query = """((comment) @suppression
        (#match? @suppression "@phpstan-ignore|@psalm-suppress|phpcs:(ignore|disable)"))"""

    unloadable = "<?php broken on purpose }"
    raises = '{ throw new \\LogicException("not written"); }'

    def collects(self, source: Source, node: Node) -> bool:
        if node.type != "method_declaration":
            return True
        above = node.prev_named_sibling
        comment = (above.text or b"") if above and above.type == "comment" else b""
        marked = re.search(r"\bTest\b", source.field(node, "attributes")) or re.search(rb"@test\b", comment)
        hidden = any(each.text in (b"private", b"protected") for each in node.named_children)
        return bool(marked or source.field(node, "name").startswith("test")) and not hidden

    def skips(self, source: Source) -> Iterator[dict[str, Node]]:
        yield from super().skips(source)
        # Pest's come after the test, as in `it(…)->with(…)->skip()`, and so are not inside it.
        for match in source.find(_CHAINED):
            test = match["call"]
            while inner := test.child_by_field_name("object"):
                test = inner
            if source.field(test, "function") not in ("it", "test", "describe"):
                continue
            kind = "focus" if match["mark"].text == b"only" else "skip"
            yield {kind: test.child_by_field_name("function") or test}
