import os

import pytest

from gitbeat.core.errors import GitbeatError
from gitbeat.core.languages.runners import junit
from gitbeat.core.languages.runners.junit import read_junit
from gitbeat.core.mount import Mount
from tests.support.runner_projects import PYTEST

REPORT = """<testsuites><testsuite name="all"><testsuite name="shop.CartTest">
<testcase classname="shop.CartTest" name="adds"/>
<testcase classname="shop.CartTest$Empty" name="totals[2]"><error message="no"/></testcase>
<testcase classname="Unknown" name="waits"><skipped/></testcase>
</testsuite></testsuite></testsuites>"""
ENTITIES = '<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite name="&b;"/>'


def test_pytests_report_says_what_its_reporter_says(tmp_path):
    checkout = PYTEST.checkout(tmp_path)
    checkout.write(PYTEST.broken)
    checkout.run("pytest --junitxml report.xml")

    reported = read_junit([checkout.root / "report.xml"], checkout.root, Mount())

    assert reported.results == checkout.recording.results
    assert reported.finished and reported.loaded is None


def test_a_java_class_is_traced_to_its_file(tmp_path):
    path = "src/test/java/shop/CartTest.java"
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).touch()
    (tmp_path / "report.xml").write_text(REPORT)

    assert read_junit([tmp_path / "report.xml"], tmp_path, Mount()).results == [
        (path, ("CartTest", "adds"), "", "passed"),
        (path, ("CartTest", "Empty", "totals"), "[2]", "failed"),
        ("", ("Unknown", "waits"), "", "skipped"),
    ]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        pytest.param(lambda path: None, "cannot be read: No such file", id="missing"),
        pytest.param(lambda path: path.touch(), "cut off or malformed", id="empty"),
        pytest.param(lambda path: path.write_text(REPORT[:-30]), "cut off or malformed", id="cut off"),
        pytest.param(lambda path: path.write_text("<html/>"), "cut off or malformed", id="other XML"),
        pytest.param(lambda path: path.write_text(ENTITIES), "declares XML entities", id="entities"),
        pytest.param(lambda path: path.write_text(ENTITIES, "utf-16"), "declares XML entities", id="UTF-16"),
        pytest.param(lambda path: path.symlink_to("other.xml"), "symbolic link", id="link"),
        pytest.param(os.mkfifo, "Not a regular file", id="pipe"),
    ],
)
def test_a_bad_report_is_refused_by_name(make, reason, tmp_path):
    make(tmp_path / "report.xml")

    with pytest.raises(GitbeatError, match=f"report.xml .*{reason}"):
        read_junit([tmp_path / "report.xml"], tmp_path, Mount())


def test_no_report_names_the_setting(tmp_path):
    with pytest.raises(GitbeatError, match=r"commands\.test_report"):
        read_junit([], tmp_path, Mount())


def test_the_limit_is_on_all_reports_together(tmp_path, monkeypatch):
    monkeypatch.setattr(junit, "MAX_BYTES", len(REPORT) + 1)
    (report := tmp_path / "report.xml").write_text(REPORT)

    assert read_junit([report], tmp_path, Mount()).finished
    with pytest.raises(GitbeatError, match="reports are over"):
        read_junit([report, report], tmp_path, Mount())
