"""What each language says about its syntax. Paths are patterns with spaces between, and the rest are queries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from posixpath import basename, dirname, splitext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitbeat.core.languages.source import Definition, Source


def matches(path: str, patterns: str) -> bool:
    """Return whether a pattern fits, in any folder. `*` stays within one name, and a final `/` takes a folder."""
    return bool(_compiled(patterns).search(path))


@cache
def _compiled(patterns: str) -> re.Pattern[str]:
    parts = (re.escape(each) if each.endswith("/") else f"{re.escape(each)}$" for each in patterns.split())
    return re.compile(f"(?:^|/)(?:{'|'.join(parts) or '(?!)'})".replace(r"\*", "[^/]*"))


@dataclass(frozen=True)
class Use:
    """How one file uses another."""

    imports: bool  # It names that very file.
    names: set[str]


class Language:
    """By itself it stands for source that has no grammar here: the pack finds it by name, and no check reads it."""

    extensions = ".c .h .cc .cpp .hpp .kt .scala .sh .swift .ex .exs .dart .lua .pl .zig"
    family = ""  # the extensions of the files that can use it, if not only its own
    tests = ""  # the files that its runners collect by default
    passed_over = ""  # and those among them that they leave alone
    support = ""
    only_for_tests = ""  # the files that the toolchain never ships, whatever they hold
    manifests = "CMakeLists.txt"
    locks = ""
    # These are the files that set up its test runners and linters.
    settings = "Makefile makefile GNUmakefile justfile Justfile .pre-commit-config.yaml .github/workflows/"
    check_keys = ""  # the dotted keys in a manifest that belong to the checks; the rest of it is code
    tools = ""  # the linters and type checkers that a script may run
    entry_points = ""
    index = ""  # the stem of a file that stands for its folder
    foreign = ""  # vendored or built
    litter = ""  # what a run leaves behind, which never joins a commit
    setup_inputs = ".tool-versions mise.toml"  # besides manifests and locks, what decides what gets installed
    downloads = ""  # caches under HOME that nothing needs once setup has run
    compiles = False  # Its tests are slow without the compiler's cache.
    builds = ""  # that cache, where it is a folder beside the manifest
    binaries = ""  # compiled modules, which go stale when a native source changes
    native_sources = "*.c *.h *.cc *.cpp *.cxx *.hpp *.rs *.pyx *.pxd *.f90 *.m *.zig"

    grammar = ""  # its module, and the function in it
    attached: tuple[str, ...] = ()  # the types of the nodes that belong to the definition below them
    comment_query = "(comment) @comment"
    definition_query = ""  # @definition and @name, and @body for a function
    export_query = ""  # @name, where other files cannot use every top-level definition
    import_query = ""  # @import
    test_query = ""  # @test or @group, with @name and @body
    candidate_query = ""  # the same, for what is a test only if a runner reports its name
    skip_query = ""  # @skip with any @condition, or @focus for what skips all others
    assertion_query = ""  # @assertion
    dead_query = ""  # @dead, for code that can never run
    row_query = ""  # @row, in a test's table
    # @use, a name that is gone through as a table, and @row, in a list that is given a name
    named_table_query = ""
    suppression_query = ""  # @suppression, which silences a linter or a type checker
    runner_signs = ""  # a regular expression for code that asks whether a test runner is running it
    example_mark = ""  # what shows that documentation holds examples which a runner can run
    type_query = ""  # @type, which no test can miss

    # These rewrite code, to see what tests notice. BODY stands for the function's own body.
    unloadable = "broken on purpose }"  # a whole file that fails whoever loads it
    raises = ""  # a body that fails
    does_nothing = ""  # a body that returns nothing, where every function may
    fails = ""  # an expression that fails a test
    nothing = ""  # what takes the place of a test that is left out

    def grammar_for(self, path: str) -> str:
        return self.grammar

    def module(self, path: str) -> str:
        """Return the path by which the file is imported."""
        bare = splitext(path)[0]
        return dirname(path) if basename(bare) == self.index else bare

    def import_name(self, source: Source) -> str:
        """Return the word that an import of the file holds."""
        return basename(self.module(source.path)) or self.index

    def collects(self, source: Source, node: Node) -> bool:
        """Return whether a runner takes this @test or @group, where the query cannot say."""
        return True

    def hidden(self, source: Source, node: Node) -> str:
        """Say why a runner with its default settings never reaches this test. Empty if it does."""
        return ""

    def documentation(self, source: Source) -> dict[tuple[str, ...], slice]:
        """Return where each definition's documentation stands, or would stand, by the definition's names."""
        return {}

    def slightly_wrong(self, source: Source, function: Definition) -> tuple[slice, str] | None:
        """Return an edit after which the function gives nearly the right value, or another kind of error."""
        return None

    def fails_later(self, source: Source, assertion: Node) -> tuple[slice, str] | None:
        """Return an edit that fails an assertion which hands its verdict to a callback or a promise."""
        return None

    def inline_tests(self, source: Source) -> list[Node]:
        """Return what is there only for testing, in a file of code."""
        return []

    def skips(self, source: Source) -> Iterator[dict[str, Node]]:
        return iter(source.find(self.skip_query))

    def use(self, user: Source, used: Source, manifest: str) -> Use | None:
        """Return how one file uses another, if it does. `manifest` is the text of the one nearest to `used`."""
        names, name = used.exports & user.words, self.import_name(used)
        imports = any(name in re.findall(r"[\w-]+", user.text(each)) for each in user.imports)
        return Use(imports, names) if imports or names or (not self.grammar and name in user.words) else None
