"""A plugin that pytest finds by its entry point. Under xdist each worker keeps its own record."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest
from gitbeat_loads import loads
from gitbeat_recorder import Recorder, offered


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    recorder = offered()
    loads.watch()  # a worker of xdist learns only later that it is recorded
    if recorder:
        loads.forget()  # pytest's own search for its settings
        recorder.hide()
        early_config.add_cleanup(recorder.reveal)
        early_config.pluginmanager.register(PytestReporter(recorder), "gitbeat-reporter")
    outcome = yield
    conftest = _conftest(outcome.excinfo[1]) if outcome.excinfo else None
    if recorder and conftest:
        recorder.begin()
        recorder.write("unloaded", recorder.path(conftest), [], "")
        recorder.tell_loads()
        recorder.write("end")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    folder = getattr(config, "workerinput", {}).get("gitbeat")
    if folder:
        recorder = Recorder(folder)
        recorder.hide()
        config.pluginmanager.register(PytestReporter(recorder), "gitbeat-reporter")


def _conftest(error: Any) -> Any:
    return error.path if type(error).__name__ == "ConftestImportFailure" else None


class PytestReporter:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.tests: dict[str, tuple[str, list[str], str]] = {}
        self.collected: dict[int, int] = {}
        self.places: dict[str, int] = {}
        self.outcome = ""
        self.ended = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        config.option.maxfail = 0
        config.option.stepwise = False
        config.option.continue_on_collection_errors = True
        coverage = config.pluginmanager.getplugin("_cov")
        if coverage and self.recorder.narrowed:  # a part of the suite cannot reach the whole's threshold
            coverage.options.cov_fail_under = 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["gitbeat"] = self.recorder.folder

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        if not session.config.option.collectonly:
            self.recorder.begin()

    def ignores(self, file: str) -> bool | None:
        """Return True or None. False would overrule the project's own reasons to ignore the file."""
        source = file.endswith(".py") and not file.endswith("/__init__.py")
        return (source and not self.recorder.wants(self.recorder.path(file))) or None

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            return self.ignores(str(collection_path))

    else:

        def pytest_ignore_collect(self, path: Any) -> bool | None:  # type: ignore[misc]
            return self.ignores(str(path))

    def file(self, node: Any) -> str:
        return str(self.recorder.path(getattr(node, "path", None) or node.fspath))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        report = None if outcome.excinfo else outcome.get_result()
        if report and not report.passed:
            raised = getattr(getattr(report, "call", None), "excinfo", None)
            conftest = raised and _conftest(raised.value)
            path = self.recorder.path(conftest) if conftest else self.file(collector)
            self.recorder.write("unloaded" if report.failed else "skipped", path, [], "")

    def describe(self, item: Any) -> tuple[str, list[str], str]:
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        name, bracket, row = item.name.partition("[")
        return self.file(item), [*classes, name], bracket + row

    def pytest_itemcollected(self, item: Any) -> None:
        """Note each test's place before a plugin can shuffle them."""
        self.collected[id(item)] = len(self.collected)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.recorder.narrowed:
            items[:] = [item for item in items if self.recorder.wants(*self.describe(item)[:2])]

    def pytest_collection_finish(self, session: Any) -> None:
        self.tests = {item.nodeid: self.describe(item) for item in session.items}
        self.places = {item.nodeid: self.collected.get(id(item), 0) for item in session.items}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> bool | None:
        """In a listing, record the test and tell pytest that it is done. A real skip costs as much as a quick test."""
        if not self.recorder.listing:
            return None
        self.recorder.write("skipped", *self.describe(item))
        return True

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid in self.tests:
            self.outcome = ""
            self.recorder.write("running", *self.tests[nodeid])

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome not in ("passed", "failed", "skipped"):  # a plugin will run it again
            self.outcome = ""
        elif report.failed or self.outcome == "failed":
            self.outcome = "failed"
        elif hasattr(report, "context"):  # a subtest decides only by failing
            pass
        elif report.skipped or hasattr(report, "wasxfail"):
            self.outcome = "skipped"
        elif report.when == "call":
            self.outcome = "passed"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if self.outcome and nodeid in self.tests:
            self.recorder.write(self.outcome, *self.tests[nodeid], self.places[nodeid])

    # As the innermost wrapper, since pytest-cov reads every source in its own.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, Any, None]:
        self.ended = not (yield).excinfo
        if self.recorder.file:
            self.recorder.tell_loads()

    def pytest_sessionfinish(self, session: Any) -> None:
        # This code says that no test ran, and would stop `pytest a && pytest b`.
        if self.recorder.narrowed and session.exitstatus == 5:
            session.exitstatus = 0
        if self.ended and self.recorder.lenient:
            session.exitstatus = 0
        if self.ended:
            self.recorder.write("end")
