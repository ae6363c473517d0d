"""Imported in place of unittest. It puts the real one there, with its loader, suites and runner wrapped."""

from __future__ import annotations

import contextlib
import fnmatch
import functools
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from gitbeat_loads import loads
from gitbeat_recorder import VARIABLE, Recorder, offered


def _real() -> Any:
    before = sys.path[:]
    sys.path[:] = [part for part in before if not __file__.startswith(os.path.join(part or ".", "unittest"))]
    del sys.modules["unittest"]
    try:
        return importlib.import_module("unittest")
    finally:
        sys.path[:] = before


unittest = _real()
_find = unittest.TestLoader._find_test_path
_load = unittest.TestLoader.loadTestsFromName
_offered = functools.lru_cache(None)(offered)
_finished: list[tuple[Recorder, Any]] = []  # the last recorded run, with its result
_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "skipped",
}


def _cases(suite: Any) -> Iterator[Any]:
    if hasattr(suite, "_tests"):
        for test in getattr(suite, "subsuites", suite._tests):
            yield from _cases(test)
    elif isinstance(suite, unittest.TestCase):
        yield suite


def _mark(suite: Any, file: str) -> None:
    """The loader stands a made-up test in for a file that fails or skips, and forgets which file it was."""
    for test in _cases(suite):
        if type(test).__module__ == "unittest.loader":
            vars(test).setdefault("_gitbeat_file", file)


def find(self: Any, full_path: str, pattern: str, *rest: Any, **options: Any) -> Any:
    recorder = _offered() if VARIABLE in os.environ else None
    if recorder and recorder.narrowed and os.path.isfile(full_path):
        # A file that discovery does not match can be reached only through another.
        names = (os.path.basename(path) for path in recorder.wanted if path.endswith(".py"))
        if not recorder.wants(recorder.path(full_path)) and all(
            fnmatch.fnmatch(name, pattern) for name in names
        ):
            return None, False
    found = _find(self, full_path, pattern, *rest, **options)
    _mark(found[0], os.path.join(full_path, "__init__.py") if os.path.isdir(full_path) else full_path)
    return found


def load(self: Any, name: str, module: Any = None) -> Any:
    if module or VARIABLE not in os.environ:
        return _load(self, name, module)
    try:
        suite = _load(self, name, module)
    except unittest.SkipTest as skip:
        suite = unittest.loader._make_skipped_test(name, skip, self.suiteClass)
    except Exception:  # the loader itself goes on only after an ImportError
        suite = unittest.loader._make_failed_import_test(name, self.suiteClass)[0]
    parts = name.split(".")
    files = (os.path.join(top, *parts[:end]) + ".py" for end in range(len(parts), 0, -1) for top in sys.path)
    _mark(suite, next(filter(os.path.isfile, files), ""))
    return suite


class UnittestReporter:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.current: Any = None
        self.parallel = False
        self.outcome = ""
        self.listed: list[tuple[str, list[str]]] = []
        self.groups: dict[str, list[tuple[str, list[str]]]] = {}

    def path(self, file: str | None) -> str:
        return self.recorder.path(file) if file else ""

    def module(self, name: str) -> str:
        return self.path(getattr(sys.modules.get(name), "__file__", None))

    def describe(self, test: Any) -> tuple[str, list[str]]:
        kind = type(test)
        if kind.__module__ == "unittest.loader":
            return self.path(vars(test).get("_gitbeat_file")), []
        if hasattr(test, "_dt_test"):
            return self.path(test._dt_test.filename), [test._dt_test.name]
        if hasattr(test, "_testFunc"):
            return self.module(test._testFunc.__module__), [test._testFunc.__name__]
        return self.module(kind.__module__), [kind.__name__, getattr(test, "_testMethodName", "")]

    def prepare(self, suite: Any) -> None:
        if isinstance(getattr(suite, "_tests", None), list):
            suite._tests[:] = [test for test in suite._tests if self.keeps(test)]
        if isinstance(getattr(suite, "subsuites", None), list):  # Django's parallel suite
            for part in suite.subsuites:
                self.prepare(part)
            suite.subsuites[:] = [part for part in suite.subsuites if part.countTestCases()]
            suite.failfast = False
            self.parallel = True

    def keeps(self, test: Any) -> bool:
        if not isinstance(test, unittest.TestCase):
            self.prepare(test)
            return True
        path, names = self.describe(test)
        if names and not self.recorder.wants(path, names):
            return False
        if names and self.recorder.listing:
            self.listed.append((path, names))
            return False
        kind = type(test)
        self.groups.setdefault(f"setUpClass ({kind.__module__}.{kind.__qualname__})", []).append(
            (path, names)
        )
        self.groups.setdefault(f"setUpModule ({kind.__module__})", []).append((path, names))
        return True

    def hear(self, event: str, test: Any, *details: Any) -> None:
        outcome = _OUTCOMES.get(event, "")
        if event == "startTest":
            self.current, self.outcome, self.test = test, "", self.describe(test)
            self.recorder.write("running", *self.test, "")
        elif event == "stopTest":
            if self.current is not None:
                self.record(self.outcome or "passed", *self.test)
            self.current = None
        elif self.current is not None:
            if self.outcome != "failed" and not (event == "addSubTest" and details[-1] is None):
                self.outcome = outcome if test is self.current or outcome == "failed" else self.outcome
        elif isinstance(test, unittest.TestCase):  # Python 3.12.1 does not start a test that it skips
            self.record(outcome, *self.describe(test))
        else:
            for path, names in self.groups.get(str(test)) or [self.hook(str(test))]:
                self.record(outcome, path, names)

    def hook(self, description: str) -> tuple[str, list[str]]:
        hook, _, owner = description.rstrip(")").partition(" (")
        if hook.endswith("Module"):
            return self.module(owner), [hook]
        module, _, name = owner.rpartition(".")
        return self.module(module), [name, hook]

    def record(self, outcome: str, path: str, names: list[str]) -> None:
        self.recorder.write("unloaded" if outcome == "failed" and not names else outcome, path, names, "")

    @contextlib.contextmanager
    def listening(self, result: Any) -> Iterator[None]:
        def wrap(event: str, method: Any) -> Any:
            def heard(*arguments: Any, **named: Any) -> Any:
                self.hear(event, *arguments, *named.values())
                return method(*arguments, **named)

            return heard

        events = [event for event in ("startTest", "stopTest", *_OUTCOMES) if hasattr(result, event)]
        methods = {event: getattr(result, event) for event in events}
        for event, method in methods.items():
            setattr(result, event, wrap(event, method))
        try:
            yield
        finally:
            for event, method in methods.items():
                setattr(result, event, method)


def _workers_are_forked() -> bool:
    """Tell whether parallel workers inherit the hook that sees their loads."""
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.get_start_method(allow_none=True) == "fork")


def _recorded(original: Any) -> Any:
    """Wrap a method that runs a suite. Every runner class comes to one of these, whatever its own `run` does."""

    def run(self: Any, result: Any, *rest: Any, **options: Any) -> Any:
        recorder = offered() if VARIABLE in os.environ else None
        if not recorder:
            return original(self, result, *rest, **options)
        reporter = UnittestReporter(recorder)
        reporter.prepare(self)
        result.failfast = False
        recorder.hide()
        recorder.begin()
        for path, names in reporter.listed:
            reporter.record("skipped", path, names)
        _set_suite_methods(_PLAIN)
        try:
            with reporter.listening(result):
                returned = original(self, result, *rest, **options)
        finally:
            _set_suite_methods(_RECORDED)
            recorder.reveal()
        if not reporter.parallel or _workers_are_forked():
            recorder.tell_loads()
        if not getattr(result, "shouldStop", False):
            recorder.write("end")
        _finished[:] = [(recorder, result)]
        return returned

    return run


def _set_suite_methods(methods: list[Any]) -> None:
    unittest.BaseTestSuite.__call__, unittest.TestSuite.run = methods


def _excusing(original: Any) -> Any:
    """Wrap a runner's `run`, to change its verdict after it has printed the true one."""

    @functools.wraps(original)
    def run(self: Any, test: Any, *rest: Any, **options: Any) -> Any:
        if isinstance(test, unittest.TestCase) and VARIABLE in os.environ:
            test = unittest.BaseTestSuite([test])
        returned = original(self, test, *rest, **options)
        if _finished:
            _excuse(*_finished.pop())
        return returned

    return run


def _excuse(recorder: Recorder, result: Any) -> None:
    if recorder.lenient:
        result.wasSuccessful = lambda: True
    # Since 3.12 a run of no test fails, which would stop the rest of the command.
    if recorder.narrowed or recorder.listing:
        result.testsRun = result.testsRun or 1


def _subclassed(cls: Any, **options: Any) -> None:
    super(unittest.TextTestRunner, cls).__init_subclass__(**options)
    if "run" in vars(cls):
        cls.run = _excusing(cls.run)


_PLAIN = [unittest.BaseTestSuite.__call__, unittest.TestSuite.run]
_RECORDED = [_recorded(method) for method in _PLAIN]
_set_suite_methods(_RECORDED)
unittest.TextTestRunner.run = _excusing(unittest.TextTestRunner.run)
unittest.TextTestRunner.__init_subclass__ = classmethod(_subclassed)  # type: ignore[arg-type]
unittest.TestLoader._find_test_path = find
unittest.TestLoader.loadTestsFromName = load
if VARIABLE in os.environ:
    loads.watch()
