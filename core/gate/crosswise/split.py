"""A change, split into its code and its checks, and the trees that cross the old and the new of each."""

from collections.abc import Mapping
from functools import cached_property
from posixpath import basename

from gitbeat.core.gate.crosswise.rewrite import bare, without_tests
from gitbeat.core.languages import (
    is_a,
    is_collected,
    is_test,
    language_of,
    read,
    rules_for,
    settings,
    tests_in,
)
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Source
from gitbeat.core.workspace.repository import Repository

_PROSE = "*.md *.rst *.adoc docs/ doc/ .github/ .gitbeat/ .git* README* LICEN* CHANGE* HISTORY* NEWS* AUTHORS* CONTRIB*"
_MAX_HELPERS = 300


class Split:
    def __init__(self, store: Repository, base: str, tree: str) -> None:
        self.store, self.base, self.tree = store, base, tree

    @cached_property
    def moved(self) -> dict[str, str]:
        """Each changed file's new path, by its old one."""
        return {change.old_path: change.path for change in self.store.changes(self.base, self.tree)}

    @cached_property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for pair in self.moved.items() for path in pair))

    @cached_property
    def before(self) -> dict[str, Source]:
        return {path: read(path, text) for path, text in self.store.read_many(self.base, self.paths).items()}

    @cached_property
    def after(self) -> dict[str, Source]:
        return {path: read(path, text) for path, text in self.store.read_many(self.tree, self.paths).items()}

    @cached_property
    def old_cases(self) -> list[Case]:
        return [case for source in self.before.values() for case in tests_in(source)]

    @cached_property
    def new_cases(self) -> list[Case]:
        return [case for source in self.after.values() for case in tests_in(source)]

    # Which side each path is on.

    @cached_property
    def test_files(self) -> list[str]:
        """With their fixtures, snapshots and helpers."""
        return [path for path in self.paths if is_test(path) and not is_a(path, "settings")]

    @cached_property
    def settings(self) -> list[str]:
        """Of tests and linters, whether in a file of their own or in a manifest."""
        whole = [path for path in self.paths if is_a(path, "settings")]
        return whole + [path for path, (_, checks) in self._manifests.items() if checks]

    @cached_property
    def code(self) -> list[str]:
        """Where more than prose or comments changed."""
        rest = (path for path in self.paths if path not in self._checks and not self._is_prose(path))
        return [path for path in rest if self._code_changed(path)]

    def _is_prose(self, path: str) -> bool:
        """A package may be named `docs`, so source is prose only at the top, and where no test changed with it."""
        if language_of(path):
            return path.startswith(("docs/", "doc/", ".github/")) and not self.test_files
        return matches(path, _PROSE)

    @cached_property
    def sources(self) -> list[str]:
        return [path for path in self.code if language_of(path) and not is_a(path, "manifests")]

    @cached_property
    def support(self) -> list[str]:
        """What existing tests anywhere may lean on. A new fixture is not, unless a runner loads it unasked."""
        helpers = (path for path in self.test_files if path not in self.suites)
        return [
            path
            for path in helpers
            if (path in self.before or is_a(path, "support")) and self._code_changed(path)
        ]

    @cached_property
    def suites(self) -> set[str]:
        """The changed files that hold tests, or are named as if they did."""
        named = {
            path
            for path in self.test_files
            if is_collected(path) and is_test(basename(path)) and not is_a(path, "support")
        }
        return named | {case.path for case in (*self.old_cases, *self.new_cases)}

    @cached_property
    def helpers(self) -> list[Source]:
        """Where a changed test may find its helpers: the changed files of tests, and all that hold no test."""
        others = [
            path
            for path in self.store.files(self.tree)
            if (is_test(path) and language_of(path) and not is_test(basename(path))) or is_a(path, "support")
        ]
        paths = [*self.test_files, *others[:_MAX_HELPERS]]
        return [read(*file) for file in self.store.read_many(self.tree, paths).items()]

    @property
    def is_shared(self) -> bool:
        """Whether the checks changed in a way that can reach every test."""
        return bool(self.support or self.run_settings)

    @cached_property
    def run_settings(self) -> list[str]:
        """Those that a run here can read."""
        return [path for path in self.settings if not matches(path, ".github/ .pre-commit-config.yaml")]

    @cached_property
    def _checks(self) -> set[str]:
        """The paths that belong to the checks whole. A lock file does, when only the tools in its manifest changed."""
        only_tools = self._manifests and not any(code for code, _ in self._manifests.values())
        locks = (path for path in self.paths if only_tools and is_a(path, "locks"))
        return {*self.test_files, *locks, *(path for path in self.paths if is_a(path, "settings"))}

    @cached_property
    def _manifests(self) -> dict[str, tuple[bool, bool]]:
        """Whether its code changed, and whether its checks did."""
        found = {}
        for path in self.before.keys() & self.after.keys():
            if is_a(path, "manifests") and not is_test(path):
                old, new = (settings.load(path, side[path].content) for side in (self.before, self.after))
                if old is not None and new is not None:
                    code, checks = (
                        settings.part(old, checks=each) != settings.part(new, checks=each)
                        for each in (False, True)
                    )
                    found[path] = (code, checks)
        return found

    def _code_changed(self, path: str) -> bool:
        if path in self._manifests:
            return self._manifests[path][0]
        old, new = self.before.get(path), self.after.get(path)
        if not (old and new and old.root and new.root):
            return True
        return bare(old) != bare(new)

    # The crossed trees.

    @cached_property
    def old_code(self) -> str:
        """With the new checks."""
        return self._crossed(self.base, self.tree, self.before, self.after)

    @cached_property
    def old_checks(self) -> str:
        """With the new code."""
        return self._crossed(self.tree, self.base, self.after, self.before)

    def _crossed(
        self, code: str, checks: str, of_code: Mapping[str, Source], of_checks: Mapping[str, Source]
    ) -> str:
        mixed = {
            path: self.mixed(of_code[path], of_checks[path])
            for path in of_code.keys() & of_checks.keys() - self._checks
        }
        changed = {path: content for path, content in mixed.items() if content != of_code[path].content}
        return self.store.with_files(self.store.restore(code, checks, sorted(self._checks)), changed)

    def mixed(self, code: Source, checks: Source) -> bytes:
        """One file that holds both: a manifest, or source with its tests inside."""
        path = code.path
        if path in self._manifests:
            if not all(self._manifests[path]):
                return (checks if self._manifests[path][1] else code).content
            ours, theirs = (settings.load(path, each.content) or {} for each in (code, checks))
            return settings.dump(
                path, settings.joined(settings.part(ours, checks=False), settings.part(theirs, checks=True))
            )
        tests = [checks.content[checks.span(node)] for node in rules_for(path).inline_tests(checks)]
        return b"\n".join([code.edited(without_tests(code)), *tests])
