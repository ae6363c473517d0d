"""What became of each test in a change, and what its code calls by another name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from gitbeat.core.gate.crosswise.matching import holds, lexemes, successors
from gitbeat.core.gate.crosswise.places import stem
from gitbeat.core.gate.crosswise.renames import moves, renames, with_names
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.languages import is_a, language_of, rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Source, upwards

# What is left of a file once its layout, and the syntax that only holds tests, is taken away.
_TELLING = re.compile(
    r"""\b(?!function\b|async\b)[\w$]+|"{3}[^"]*"{3}|`[^`]*`|"[^"\n]*"|[-+*/<>!=]=|[-+*/<!]"""
)


class Diff(Split):
    @cached_property
    def pairs(self) -> list[tuple[Case, Case | None]]:
        return successors(self.old_cases, self.new_cases, self.moved, self.renamed)

    @cached_property
    def added(self) -> list[Case]:
        kept = {new for _, new in self.pairs}
        return [case for case in self.new_cases if case not in kept]

    @cached_property
    def divided(self) -> set[Case]:
        """Return the tests that are gone, and whose work several new ones in their file have taken over."""
        parts = defaultdict[str, list[str]](list)
        for new in (each for each in self.added if each.assertions and not each.skips):
            # A loop around a test makes several of it.
            loops = (node for node in upwards(new.node) if node.type in ("for_in_statement", "for_statement"))
            parts[new.path] += [new.body, *map(new.source.text, loops)]
        gone = (old for old, new in self.pairs if not new and parts[self.moved[old.path]][1:])
        return {old for old in gone if holds("\n".join(parts[self.moved[old.path]]), old)}

    @cached_property
    def reframed(self) -> set[str]:
        """Return the files in which something changed around the tests: a table, a helper, a fixture."""
        old = {self.moved[path]: self.before[path] for path in self.suites & self.before.keys()}
        both = (path for path in old if path in self.after and path in self.test_files)
        frames = {path: (self._frame(old[path]), self._frame(self.after[path])) for path in both}
        # A test may use a word for its own ends that the code has renamed.
        return {path for path, (was, now) in frames.items() if now not in (was, self.renamed(was))}

    def _frame(self, source: Source) -> str:
        """Return all but its tests and imports. The heading of a group of tests goes too."""
        cases = [case.span for case in (*self.old_cases, *self.new_cases) if case.source is source]
        groups = source.find(rules_for(source.path).test_query)
        heads = [slice(each["group"].start_byte, each["name"].end_byte) for each in groups if "group" in each]
        spans = [*cases, *map(source.span, source.import_statements), *heads]
        text = source.edited(((span, "") for span in spans), source.code).decode(errors="replace")
        return " ".join(_TELLING.findall(text.replace("'", '"')) if source.root else text.split())

    @cached_property
    def reimported(self) -> set[str]:
        """Return the files of tests that now take something from another module."""

        def modules(source: Source) -> set[str]:
            return set(map(source.imported_module, source.imports))

        old = {self.moved[path]: self.before[path] for path in self.suites & self.before.keys()}
        return {path for path in old if path in self.after and modules(self.after[path]) - modules(old[path])}

    @cached_property
    def unread(self) -> dict[str, str]:
        """Return why each file of source could not be parsed. Data that a test reads needs no parser."""
        sources = (*self.before.values(), *self.after.values())
        wanted = (each for each in sources if language_of(each.path) and self.roles.of(each.path) != "prose")
        return {
            each.path: each.problem
            for each in wanted
            if each.problem and not is_a(each.path, "foreign", "settings")
        }

    # What became of the assertions, each of which is known by its words.

    def assertions_of(self, case: Case) -> list[tuple[str, ...]]:
        return [lexemes(self.renamed(case.source.text(node))) for node in case.assertions]

    @cached_property
    def made_less_often(self) -> set[tuple[str, ...]]:
        before, after = (
            Counter(key for case in cases for key in self.assertions_of(case))
            for cases in (self.old_cases, self.new_cases)
        )
        return set(before - after)

    @cached_property
    def made_outside_tests(self) -> set[tuple[str, ...]]:
        tests = {case.node for case in self.new_cases}
        return {
            lexemes(source.text(node))
            for source in self.after.values()
            for node in source.nodes(rules_for(source.path).assertion_query, "assertion")
            if tests.isdisjoint(upwards(node))
        }

    # What the code calls by another name now.

    def renamed(self, text: str, kept: Collection[str] = ()) -> str:
        names = {old: new for old, new in self.followed.items() if old not in kept}
        return with_names(text, names) if names else text

    def following(self, content: bytes, kept: Collection[str] = ()) -> bytes:
        """Return a file with the names that the code has now."""
        return self.renamed(content.decode(errors="surrogateescape"), kept).encode(errors="surrogateescape")

    @cached_property
    def followed(self) -> dict[str, str]:
        """Return the renames, and what the tests now find under another name in another place."""
        edited = (path for path in self.test_files if path in self.before and path in self.after)
        tests = [(self.before[path], self.after[path]) for path in edited]
        return moves(self._code_in(self.before), self._code_in(self.after), tests) | self.renames

    @cached_property
    def renames(self) -> dict[str, str]:
        """Map each name that the code no longer mentions to the new name that stands in its place."""
        old, new = self._code_in(self.before), self._code_in(self.after)
        pairs = [(was, self.after[self.moved[was.path]]) for was in old if self.moved[was.path] in self.after]
        modules = {stem(was.path): stem(now.path) for was, now in pairs}
        return {a: b for a, b in (modules | renames(old, new, pairs)).items() if a != b}

    @cached_property
    def new_names(self) -> set[str]:
        """Return the modules, definitions and parameters that the old code lacks."""
        old = {word for source in self._code_in(self.before) for word in source.words}
        sources = self._code_in(self.after)
        names = {stem(each.path) for each in sources if each.path not in self.before}
        for source in sources:
            names |= (source.exports | source.declared) - old
            was = self.before[source.path].named if source.path in self.before else {}
            for each in (each for each in source.definitions if each.names in was):
                names |= source.parameters(each) - self.before[source.path].parameters(was[each.names])
        return names

    def _code_in(self, side: dict[str, Source]) -> list[Source]:
        return [side[path] for path in self.sources if path in side]
