"""Ruby, with the conventions of Minitest and RSpec."""

from gitbeat.core.languages.base import Language


def _blocks(capture: str, methods: str) -> str:
    return f"""((call method: (_) @_f arguments: (_ . (_) @name) block: (_) @body) @{capture}
        (#match? @_f "^x?({methods})$"))"""


class Ruby(Language):
    extensions = ".rb"
    tests = "test_*.rb *_test.rb *_spec.rb"
    support = "test_helper.rb spec_helper.rb rails_helper.rb"
    manifests = "Gemfile *.gemspec"
    locks = "Gemfile.lock"
    settings = "Rakefile .rspec .rubocop.yml"
    tools = "rubocop rspec rake"

    grammar = "tree_sitter_ruby"
    definition_query = """[(method name: (_) @name body: (_) @body) (singleton_method name: (_) @name body: (_) @body)
        (class name: (_) @name) (module name: (_) @name) (assignment left: (constant) @name)] @definition"""
    import_query = '((call method: (_) @_f) @import (#any-of? @_f "require" "require_relative" "autoload"))'
    test_query = f"""((method name: (_) @name body: (_)? @body) @test (#match? @name "^test_"))
        (class name: (_) @name) @group {_blocks("test", "it|test|specify")} {_blocks("group", "describe|context")}"""
    skip_query = """([(call !receiver method: (_) @skip) (body_statement (identifier) @skip) (then (identifier) @skip)
          (if_modifier body: (identifier) @skip) (unless_modifier body: (identifier) @skip)]
        (#match? @skip "^(skip|pending|omit|xit|xspecify|xdescribe|xcontext)$"))"""
    assertion_query = """((call method: (_) @_f) @assertion
        (#match? @_f "^(assert|refute|expect|must_|wont_|should|flunk|raise|verify)"))"""
    dead_query = "(body_statement (return) (_) @dead) (if condition: [(false) (nil)] consequence: (_) @dead)"
    suppression_query = '((comment) @suppression (#match? @suppression "rubocop: *(disable|todo)"))'

    raises = 'raise("not written")'
    does_nothing = "nil"
    fails = 'raise("broken")'
