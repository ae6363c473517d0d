"""A change, split into its code and its checks, and the trees that cross the old and the new of each."""

from collections.abc import Mapping
from functools import cached_property

from gitbeat.core.gate.crosswise.rewrite import bare, with_tests_of
from gitbeat.core.gate.crosswise.support_code import aids_among, aids_inside, sets_shared_state
from gitbeat.core.languages import is_a, language_of, read, rules_for, settings
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.cases import Case, examples
from gitbeat.core.languages.source import Source
from gitbeat.core.project.roles import Roles
from gitbeat.core.workspace.repository import Repository


class Split:
    def __init__(self, store: Repository, base: str, tree: str, roles: Roles) -> None:
        self.store, self.base, self.tree, self.roles = store, base, tree, roles

    @cached_property
    def moved(self) -> dict[str, str]:
        """Return each changed file's new path, by its old one."""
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

    def old_version(self, path: str) -> Source | None:
        """Return a file of the change as it was, under whatever path."""
        return next((self.before.get(old) for old, new in self.moved.items() if new == path), None)

    @cached_property
    def old_cases(self) -> list[Case]:
        return [case for source in self.before.values() for case in self.roles.cases_in(source)]

    @cached_property
    def new_cases(self) -> list[Case]:
        return [case for source in self.after.values() for case in self.roles.cases_in(source)]

    # Which side each path is on.

    @cached_property
    def test_files(self) -> list[str]:
        """Return the changed files of tests, with their fixtures, snapshots and helpers."""
        return [path for path in self.paths if self.roles.is_for_tests(path)]

    @cached_property
    def settings(self) -> list[str]:
        """Return the files in which settings of tests or linters changed, manifests included."""
        whole = [path for path in self.paths if self.roles.of(path) == "settings"]
        return whole + [path for path, (_, checks) in self._manifests.items() if checks]

    @cached_property
    def code(self) -> list[str]:
        """Return the files of code in which more than comments changed."""
        rest = (path for path in self.paths if path not in self._checks and self.roles.of(path) == "code")
        return [path for path in rest if self._code_changed(path)]

    @cached_property
    def sources(self) -> list[str]:
        return [path for path in self.code if language_of(path) and not is_a(path, "manifests")]

    @cached_property
    def support(self) -> list[str]:
        """Return the changed files that old tests may use. A new one counts if a runner loads it unasked."""
        shared = (
            each for each in self.test_files if self.roles.of(each) == "support" or self._is_imported(each)
        )
        in_use = (path for path in shared if path in self.before or is_a(path, "support", "only_for_tests"))
        return [*(path for path in in_use if self._code_changed(path)), *self.aids, *self._with_aids_inside]

    @cached_property
    def aids(self) -> list[str]:
        """Return the changed files that only tests use, though they are code by their place."""
        return aids_among(self.store, self.base, self.roles, filter(self._code_changed, self.before))

    @cached_property
    def _with_aids_inside(self) -> list[str]:
        """Return the files of code whose parts for tests changed, and those whose new tests may leak state."""
        known = {case.id for case in self.old_cases}
        paths = {case.path for case in self.new_cases if case.id not in known and sets_shared_state(case)}
        for path in (path for path in self.before if path in self.after and self.roles.of(path) == "code"):
            was = aids_inside(self.before[path], self.old_cases, self._has_doctests)
            if was and was != aids_inside(self.after[path], self.new_cases, self._has_doctests):
                paths.add(path)
        return sorted(paths)

    def _has_doctests(self) -> bool:
        return any(map(self.roles.is_for_tests, self.store.grep(self.base, ["doctest"])))

    def leans_on_support(self, path: str) -> bool:
        """Return whether the tests in this file can be reached by the support that changed."""
        return self._users_of_support is None or path in self._users_of_support

    @cached_property
    def _users_of_support(self) -> set[str] | None:
        """Return the files that the changed support reaches, or None if it may reach every test."""
        if self.aids or self._with_aids_inside:
            return None
        users = list(self.support)
        for path in users:
            importers = self.roles.importers(path) if language_of(path) else []
            if self.roles.of(path) != "tests" and (is_a(path, "support", "only_for_tests") or not importers):
                return None
            users += [each for each in importers if each not in users]
        return set(users)

    def _is_imported(self, path: str) -> bool:
        return path in self.before and bool(language_of(path) and self.roles.importers(path))

    @cached_property
    def files_with_cases(self) -> set[str]:
        return {case.path for case in (*self.old_cases, *self.new_cases)}

    @cached_property
    def suites(self) -> set[str]:
        """Return the changed files that hold tests."""
        return {path for path in self.test_files if self.roles.of(path) == "tests"} | self.files_with_cases

    @property
    def is_only_prose(self) -> bool:
        return all(self.roles.of(path) == "prose" for path in self.paths)

    @property
    def has_own_tests(self) -> bool:
        """Return whether it changes tests, and not only code that has some beside it, as a module has doctests."""
        has_new_forms = {case.form for case in self.new_cases} - {case.form for case in self.old_cases}
        return bool(has_new_forms or self.suites.intersection(self.test_files))

    @property
    def is_shared(self) -> bool:
        """Return whether the checks changed in a way that can reach every test."""
        return bool(self.support or self.run_settings)

    @cached_property
    def run_settings(self) -> list[str]:
        """Return the changed settings that a run here can read."""
        return [path for path in self.settings if not matches(path, ".github/ .pre-commit-config.yaml")]

    @cached_property
    def _checks(self) -> set[str]:
        """Return the paths that are wholly checks. A lock file is, if only its manifest's tools changed."""
        only_tools = self._manifests and not any(code for code, _ in self._manifests.values())
        locks = (path for path in self.paths if only_tools and is_a(path, "locks"))
        whole = (path for path in self.paths if self.roles.of(path) == "settings")
        return {*self.test_files, *locks, *whole}

    @cached_property
    def _manifests(self) -> dict[str, tuple[bool, bool]]:
        """Return for each changed manifest whether its code changed, and whether its checks did."""
        found = {}
        for path in self.before.keys() & self.after.keys():
            if is_a(path, "manifests") and self.roles.of(path) == "code":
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
        """Return the tree that has the old code and the new checks."""
        return self._crossed(self.base, self.tree, self.before, self.after)

    @cached_property
    def old_checks(self) -> str:
        """Return the tree that has the new code and the old checks."""
        return self.store.restore(
            self._crossed(self.tree, self.base, self.after, self.before), self.base, self.aids
        )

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
        """Cross two versions of a file that holds both: a manifest, or source with its tests inside."""
        path = code.path
        if path in self._manifests:
            if not all(self._manifests[path]):
                return (checks if self._manifests[path][1] else code).content
            ours, theirs = (settings.load(path, each.content) or {} for each in (code, checks))
            return settings.dump(
                path, settings.joined(settings.part(ours, checks=False), settings.part(theirs, checks=True))
            )
        if path in self.files_with_cases:
            return with_tests_of(code, checks, self.roles.cases_in)
        if path in self._with_aids_inside and self.roles.of(path) == "code":
            return with_tests_of(code, checks, lambda source: examples(source, rules_for(path)))
        return code.content
