"""What is peculiar to each of Python's runners."""

import pytest

from tests.support.downloads import cached, pip_environment
from tests.support.runner_projects import UNITTEST
from tests.support.runners import Checkout

DJANGO = ("django==5.2.20", "unittest-xml-reporting==4.0.0", "tblib==3.2.2")
DOCTESTS = {
    "pytest.ini": "",
    "shop/__init__.py": "",
    "shop/cart.py": 'class Cart:\n    def total(self):\n        ">>> 1\\n1"\ndef empty():\n    ">>> 1\\n2"\n',
    "guide.md": ">>> 1\n1\n",
}


def test_doctests_are_named_and_selected_by_their_file(tmp_path):
    checkout = Checkout(tmp_path, DOCTESTS)
    line = "pytest --doctest-modules --doctest-glob '*.md'"

    checkout.run(line, {"shop/cart.py": (), "guide.md": [("guide.md",)]})
    assert sorted(checkout.recording.results) == [
        ("guide.md", ("guide.md",), "", "passed"),
        ("shop/cart.py", ("shop.cart.Cart.total",), "", "passed"),
        ("shop/cart.py", ("shop.cart.empty",), "", "failed"),
    ]
    outcomes = checkout.run(line, {"shop/cart.py": [("shop.cart.Cart.total",)], "guide.md": ()})
    assert set(outcomes) == {"shop/cart.py::shop.cart.Cart.total", "guide.md::guide.md"}


@pytest.mark.parametrize("line", ["pytest", "pytest -n 2"])
def test_rows_come_in_the_order_of_their_table(line, tmp_path):
    files = {
        "pytest.ini": "",
        "conftest.py": "def pytest_collection_modifyitems(items): items.reverse()\n",
        "test_a.py": "import pytest\n@pytest.mark.parametrize('n', 'cadb')\ndef test_a(n): pass\n",
    }
    checkout = Checkout(tmp_path, files)

    checkout.run(line)

    assert [result.row for result in checkout.recording.results] == ["[c]", "[a]", "[d]", "[b]"]


def test_a_runner_class_of_the_projects_own_is_recorded(tmp_path):
    checkout = UNITTEST.checkout(tmp_path)
    runner = """import unittest
class Runner:
    def run(self, suite): return suite.run(unittest.TestResult())
unittest.main(None, testRunner=Runner)
"""
    checkout.write({"run.py": runner})

    assert checkout.run("python run.py", {"test_cart.py": ()}) == UNITTEST.outcomes
    assert checkout.code and checkout.recording.finished


@pytest.mark.downloads
@pytest.mark.parametrize(
    "options", ["--parallel 2", "--testrunner xmlrunner.extra.djangotestrunner.XMLTestRunner"]
)
def test_django_is_recorded_and_narrowed(options, tmp_path):
    python = cached("runners/" + "-".join(DJANGO), lambda into: pip_environment(into, *DJANGO)) / "bin/python"
    checkout = UNITTEST.checkout(tmp_path)
    page = """import unittest
class Page(unittest.TestCase):
    def test_reads(self): open("page.md").close()
    def test_left_out(self): open("unused.md").close()
"""
    checkout.write({"settings.py": "", "test_page.py": page, "page.md": "", "unused.md": ""})
    selection = {"test_cart.py": (), "test_page.py": [("Page", "test_reads")], "settings.py": ()}

    outcomes = checkout.run(f"{python} -m django test --settings settings --failfast {options}", selection)

    assert outcomes == UNITTEST.outcomes | {"test_page.py::Page::test_reads": "passed"}
    assert checkout.code and checkout.recording.finished
    assert {"settings.py", "page.md"} <= checkout.recording.loaded
    assert "unused.md" not in checkout.recording.loaded
