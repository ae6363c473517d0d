"""What became of each test in a change, and what its code calls by another name."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from posixpath import basename, splitext

from gitbeat.core.gate.crosswise.matching import holds, lexemes, successors
from gitbeat.core.gate.crosswise.renames import moves, renames
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.languages import (
    is_a,
    is_test,
    language_of,
    rules_for,
    tests_in,
)
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Source, upwards


class Diff(Split):
    @cached_property
    def pairs(self) -> list[tuple[Case, Case | None]]:
        return successors(self.old_cases, self.new_cases, self.moved, self.renamed)

    @cached_property
    def added(self) -> list[Case]:
        kept = {new for _, new in self.pairs}
        return [case for case in self.new_cases if case not in kept]

    @cached_property
    def edited(self) -> list[tuple[Case, Case]]:
        """In more than their layout, their name and the names that the code changed."""
        return [
            (old, new)
            for old, new in self.pairs
            if new and lexemes(self.renamed(old.body)) != lexemes(new.body)
        ]

    @cached_property
    def divided(self) -> set[Case]:
        """The tests that are gone, and whose work several new ones in their file have taken over."""
        parts = defaultdict[str, list[str]](list)
        for new in (each for each in self.added if each.assertions and not each.skips):
            # A loop around a test makes several of it.
            loops = (node for node in upwards(new.node) if node.type in ("for_in_statement", "for_statement"))
            parts[new.path] += [new.body, *map(new.source.text, loops)]
        gone = (old for old, new in self.pairs if not new and parts[self.moved[old.path]][1:])
        return {old for old in gone if holds("\n".join(parts[self.moved[old.path]]), old)}

    @cached_property
    def reframed(self) -> set[str]:
        """The files of tests in which something changed around the tests: a table, a helper, a fixture."""
        old = {self.moved[path]: self.before[path] for path in self.suites & self.before.keys()}
        both = (path for path in old if path in self.after and is_test(path))
        return {
            path
            for path in both
            if lexemes(self.renamed(_frame(old[path]))) != lexemes(_frame(self.after[path]))
        }

    @cached_property
    def reimported(self) -> set[str]:
        """The files of tests that now take something from another module."""

        def modules(source: Source) -> set[str]:
            return {
                source.field(node, "module_name") or source.field(node, "source") or source.text(node)
                for node in source.imports
            }

        old = {self.moved[path]: self.before[path] for path in self.suites & self.before.keys()}
        return {path for path in old if path in self.after and modules(self.after[path]) - modules(old[path])}

    @cached_property
    def unread(self) -> dict[str, str]:
        """Why each file of source or tests could not be checked. Data that a test reads needs no parser."""
        sources = (*self.before.values(), *self.after.values())
        wanted = (each for each in sources if language_of(each.path) or is_test(basename(each.path)))
        return {
            each.path: each.problem
            for each in wanted
            if each.problem and not is_a(each.path, "foreign", "settings")
        }

    # What the code calls by another name now.

    def renamed(self, text: str, kept: Collection[str] = ()) -> str:
        names = {old: new for old, new in self.followed.items() if old not in kept}
        return re.sub(r"[\w$]+", lambda word: names.get(word[0], word[0]), text) if names else text

    @cached_property
    def followed(self) -> dict[str, str]:
        """The renames, and what the tests now find under another name in another place."""
        old, new = (
            [side[path] for path in self.sources if path in side] for side in (self.before, self.after)
        )
        tests = [
            (self.before[path], self.after[path])
            for path in self.test_files
            if path in self.before.keys() & self.after.keys()
        ]
        return moves(old, new, tests) | self.renames

    @cached_property
    def renames(self) -> dict[str, str]:
        """A name that the code no longer mentions, by the new name that stands in its place."""
        old, new = (
            [side[path] for path in self.sources if path in side] for side in (self.before, self.after)
        )
        pairs = [(was, self.after[self.moved[was.path]]) for was in old if self.moved[was.path] in self.after]
        modules = {_stem(was.path): _stem(now.path) for was, now in pairs}
        return {a: b for a, b in (modules | renames(old, new, pairs)).items() if a != b}

    @cached_property
    def new_names(self) -> set[str]:
        """The modules, definitions and parameters that the old code lacks."""
        old = {word for path in self.sources if path in self.before for word in self.before[path].words}
        sources = [self.after[path] for path in self.sources if path in self.after]
        names = {_stem(each.path) for each in sources if each.path not in self.before}
        for source in sources:
            names |= (source.exports | source.declared) - old
            was = self.before[source.path].named if source.path in self.before else {}
            for each in (each for each in source.definitions if each.names in was):
                names |= source.parameters(each) - self.before[source.path].parameters(was[each.names])
        return names


def _frame(source: Source) -> str:
    """All but its tests and imports. What is left of a group that holds only tests is its heading, which goes too."""
    cases = [case.node for case in tests_in(source)]
    groups = source.find(rules_for(source.path).test_query)
    heads = [slice(each["group"].start_byte, each["name"].end_byte) for each in groups if "group" in each]
    spans = [*map(source.span, [*cases, *source.import_statements]), *heads]
    text = source.edited(((span, "") for span in spans), source.code).decode(errors="replace")
    return " ".join(
        re.findall(r"""(?!function\b|async\b)[\w$]+|"[^"\n]*"|'[^'\n]*'|[-+*/<>!=]=|[-+*/<!]""", text)
    )


def _stem(path: str) -> str:
    return splitext(basename(path))[0]
