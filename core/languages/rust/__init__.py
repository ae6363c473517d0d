"""Rust, whose tests often stand inside the file that they test."""

from __future__ import annotations

import re
from posixpath import dirname
from typing import TYPE_CHECKING

from gitbeat.core.languages.base import Language, Use
from gitbeat.core.languages.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST = re.compile(r"#\[\s*(?:\w+::)*(?:\w*test|test_case|quickcheck)\b")


class Rust(Language):
    extensions = ".rs"
    tests = "*.rs"
    manifests = "Cargo.toml"
    locks = "Cargo.lock"
    settings = "clippy.toml .clippy.toml"
    check_keys = "dev-dependencies lints workspace.lints test package.autotests lib.test lib.doctest"
    tools = "clippy"
    entry_points = "main.rs lib.rs"
    index = "mod"
    compiles = True
    builds = "target"

    grammar = "tree_sitter_rust"
    attached = ("attribute_item",)
    comment_query = "[(line_comment) (block_comment)] @comment"
    definition_query = """[(function_item name: (_) @name body: (_) @body) (impl_item type: (_) @name)
        (mod_item name: (_) @name body: (_)) (struct_item name: (_) @name) (enum_item name: (_) @name)
        (trait_item name: (_) @name) (type_item name: (_) @name) (const_item name: (_) @name)
        (static_item name: (_) @name) (macro_definition name: (_) @name)] @definition"""
    export_query = """(macro_definition name: (_) @name)
        (source_file (_ (visibility_modifier) name: (_) @name) @_item (#not-match? @_item "^pub[^ ]* mod "))"""
    import_query = "[(use_declaration) (mod_item !body)] @import"
    test_query = """(function_item name: (_) @name body: (_) @body) @test
        (mod_item name: (_) @name body: (_)) @group"""
    skip_query = """([(attribute_item (_) @condition) (inner_attribute_item (_) @condition)] @skip
        (#match? @condition "^cfg[(](?!test[)])|^cfg_attr[(].*, *ignore"))
        ((attribute_item (attribute . (identifier) @_name)) @skip (#eq? @_name "ignore"))"""
    assertion_query = """(try_expression) @assertion
        ((macro_invocation macro: (_) @_f) @assertion (#match? @_f "assert|panic|unreachable|check|expect"))
        ((call_expression function: [(identifier) @_f (field_expression field: (_) @_f)]) @assertion
          (#match? @_f "^(assert|check|verify|expect|unwrap(_err)?$)"))"""
    dead_query = "(block (expression_statement (return_expression)) (_) @dead)"

    row_query = "(for_expression value: [(array_expression (_) @row) (_ (array_expression (_) @row))])"
    suppression_query = """([(attribute_item) (inner_attribute_item)] @suppression
        (#match? @suppression "^#!?.(allow|expect)[(]"))"""

    runner_signs = r"\bcfg!\(test\) | \bcfg\(not\(test\)\)"
    example_mark = "```"

    raises = "{ if true { todo!() } BODY }"
    fails = "{ panic!(); }"

    def inline_tests(self, source: Source) -> list[Node]:
        items = source.root.named_children if source.root else []
        found = []
        for item in items:
            if not item.is_extra and item.type not in self.attached:
                marks = map(source.text, source.attachments(item))
                if any(_TEST.match(mark) or "cfg(test)" in mark for mark in marks):
                    found.append(item)
        return found

    def documentation(self, source: Source) -> dict[tuple[str, ...], slice]:
        found = {}
        for each in source.definitions:
            start = end = source.span(each.node).start
            node = [*source.attachments(each.node), each.node][0]
            while (above := node.prev_named_sibling) and (above.text or b"").startswith(b"///"):
                start, node = above.start_byte, above
            found[each.names] = slice(start, end)
        return found

    def collects(self, source: Source, node: Node) -> bool:
        marks = map(source.text, source.attachments(node))
        return node.type == "mod_item" or any(map(_TEST.match, marks))

    def use(self, user: Source, used: Source, manifest: str) -> Use | None:
        name, parent = self.import_name(used), dirname(self.module(used.path))
        imports = [user.text(node) for node in user.imports]
        ours = " ".join(each for each in imports if re.search("use (?!(std|core|alloc)::)", each))
        code, present = user.code.decode(errors="replace"), used.exports & user.words
        word = rf"\b{re.escape(name)}\b"
        named = re.search(word, ours) or re.search(rf"(?<!std::)(?<!core::){word}::", code)
        # Modules of one name are common, so something else must point to this one.
        if named and (present or parent in (dirname(user.path), self.module(user.path))):
            return Use(True, present)
        names = present - user.exports
        if "*" not in ours:
            names = {each for each in names if each in ours or f"::{each}" in code or f"{each}!" in code}
        is_root = user.path.rpartition("/")[2] in self.entry_points.split()
        is_parent = parent == (dirname(user.path) if is_root else self.module(user.path))
        declares_it = is_parent and any(each.endswith(f"mod {name};") for each in imports)
        return Use(False, names) if names or declares_it else None
