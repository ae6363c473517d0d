"""Java, with the conventions of JUnit and TestNG."""

from gitbeat.core.languages.base import Language


class Java(Language):
    extensions = ".java"
    tests = "Test*.java *Test.java *Tests.java *TestCase.java *IT.java"
    manifests = "pom.xml build.gradle build.gradle.kts"
    locks = "gradle.lockfile"
    settings = "checkstyle.xml junit-platform.properties"
    entry_points = "Main.java Application.java"

    grammar = "tree_sitter_java"
    comment_query = "[(line_comment) (block_comment)] @comment"
    definition_query = """[(method_declaration name: (_) @name body: (_) @body) (class_declaration name: (_) @name)
        (interface_declaration name: (_) @name) (enum_declaration name: (_) @name) (record_declaration name: (_) @name)
        (field_declaration declarator: (_ name: (_) @name))] @definition"""
    import_query = "(import_declaration) @import"
    test_query = """(class_declaration name: (_) @name) @group
        ((method_declaration (modifiers (_ name: (_) @_mark)) @table name: (_) @name body: (_) @body) @test
          (#match? @_mark "Test(Factory|Template)?$"))
        (class_declaration superclass: (_) @_base (#match? @_base "TestCase$")
          body: (_ (method_declaration name: (_) @name body: (_) @body (#match? @name "^test")) @test))"""
    skip_query = """((modifiers (_ name: (_) @_mark) @skip) (#match? @_mark "(^|[.])(Disabled|Ignore)$"))
        ((modifiers (_ name: (_) @_mark) @skip @condition) (#match? @_mark "(^|[.])(Disabled|Enabled)[A-Z]"))
        ((element_value_pair key: (_) @_key value: (false)) @skip (#eq? @_key "enabled"))
        ((method_invocation name: (_) @skip arguments: (_) @condition) (#match? @skip "^(assume[A-Z]|abort$)"))"""
    assertion_query = """[(assert_statement) (throw_statement)] @assertion
        ((method_invocation name: (_) @_f) @assertion (#match? @_f "^(assert|verify|check|expect|fail)"))"""
    dead_query = "(if_statement condition: (_ (false)) consequence: (_) @dead)"
    suppression_query = '((annotation name: (_) @_mark) @suppression (#eq? @_mark "SuppressWarnings"))'

    raises = "{ if (true) throw new UnsupportedOperationException(); BODY }"
