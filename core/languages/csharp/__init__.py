"""C#, with the conventions of xUnit, NUnit and MSTest."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitbeat.core.languages.base import Language

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitbeat.core.languages.source import Source

_MARK = re.compile(r"(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod)(?:Attribute)?$")


class CSharp(Language):
    extensions = ".cs"
    tests = "*.cs"  # An attribute makes a test, in a file of any name.
    manifests = "*.csproj *.sln *.slnx Directory.Build.props Directory.Packages.props global.json"
    locks = "packages.lock.json"
    settings = "*.runsettings xunit.runner.json stylecop.json *.ruleset .globalconfig"
    entry_points = "Program.cs Startup.cs"
    foreign = "*.Designer.cs *.g.cs"
    litter = "TestResults/"

    grammar = "tree_sitter_c_sharp"
    definition_query = """[(method_declaration name: (_) @name body: (block) @body) (method_declaration name: (_) @name)
        (constructor_declaration name: (_) @name body: (block) @body) (class_declaration name: (_) @name)
        (struct_declaration name: (_) @name) (interface_declaration name: (_) @name) (enum_declaration name: (_) @name)
        (record_declaration name: (_) @name) (property_declaration name: (_) @name)
        (field_declaration (_ (variable_declarator name: (_) @name)))] @definition"""
    import_query = "(using_directive) @import"
    test_query = """(class_declaration name: (_) @name) @group
        (method_declaration name: (_) @name body: (_) @body) @test"""
    skip_query = """((attribute name: (_) @_mark) @skip (#match? @_mark "(^|[.])(Ignore|Explicit)(Attribute)?$"))
        ((attribute_argument) @skip (#match? @skip "^(Skip|Ignore|Explicit) *[=:]"))
        ((invocation_expression function: (_) @skip) (#match? @skip "^Assert[.](Ignore|Inconclusive|Skip)$"))
        ((invocation_expression function: (_) @skip arguments: (_) @condition)
          (#match? @skip "^(Skip[.]If|Assume[.]|Assert[.]Skip[A-Z])"))"""
    assertion_query = """(throw_statement) @assertion
        ((invocation_expression function: (member_access_expression expression: (_) @_on)) @assertion
          (#match? @_on "^[A-Za-z.]*Assert$"))
        ((invocation_expression function: [(identifier) @_f (member_access_expression name: (_) @_f)]) @assertion
          (#match? @_f "^(Assert|Should|Verify|Received)"))"""
    dead_query = """(block (return_statement) (_) @dead)
        ((if_statement condition: (boolean_literal) @_value consequence: (_) @dead) (#eq? @_value "false"))"""
    suppression_query = """((preproc_pragma) @suppression (#match? @suppression "warning +disable"))
        ((attribute name: (_) @_mark) @suppression (#match? @_mark "SuppressMessage"))"""

    raises = "{ if (true) throw new System.NotImplementedException(); BODY }"

    def collects(self, source: Source, node: Node) -> bool:
        lists = (each for each in node.named_children if each.type == "attribute_list")
        names = (source.field(mark, "name") for each in lists for mark in each.named_children)
        return node.type != "method_declaration" or any(map(_MARK.search, names))
