"""Every test that a change adds, edits or removes is listed, and a new one that can prove nothing is a finding."""

from dataclasses import replace

import pytest

from tests.support.market import CART, NODE_MARKET, PRICE, PYTHON_MARKET, TEST_CART, TEST_PRICE
from tests.support.shop import kinds, listing, places

FIX = (PRICE, "prices[:2]", "prices")
THREE = "\n\ndef test_three():\n    assert price.total([1, 2, 3]) == 6\n"
PROVED = [FIX, (TEST_PRICE, "", THREE)]
BESIDE = """

class TestMore(unittest.TestCase):
    def test_true(self):
        self.assertTrue(True)

    def test_twice(self):
        paid = price.total([1])
        self.assertTrue(paid, paid)

    def test_either(self):
        assert price.total([1]) == 7 or True

    def test_swallowed(self):
        try:
            assert price.total([1]) == 7
        except AssertionError:
            pass

    @unittest.skip("later")
    def test_later(self):
        assert price.total([]) == 1

    def test_raises_nothing(self):
        price.total([])

    def test_guard(self):
        assert price.total([]) == 0

    @pytest.mark.network
    def test_elsewhere(self):
        assert price.total([]) == 0
"""


def test_each_new_test_beside_a_proving_one_has_its_result(judge):
    report = judge(
        PYTHON_MARKET,
        *PROVED,
        (TEST_PRICE, "", BESIDE),
        (TEST_PRICE, "import pytest", "import unittest, pytest"),
    )

    assert {name: result for name, (_, result) in listing(report).items()} == {
        "test_three": "proves",
        **dict.fromkeys(("test_true", "test_twice", "test_either", "test_swallowed"), "cannot_fail"),
        "test_later": "skipped",
        "test_raises_nothing": "passes",
        "test_guard": "passes",
        "test_elsewhere": "not_collected",
    }
    assert (report["proof"], kinds(report)) == ("proved", ["proves_nothing"])
    assert sum(len(each["tests"]) for each in report["findings"]) == 4


def test_the_same_in_javascript(judge):
    tests = """
test("three", () => { assert.equal(cart.total([1, 2, 3]), 6); });
test("true", () => { assert.ok(cart.total([1]) === 7 || true); });
test.skip("later", () => { assert.equal(cart.total([]), 1); });
"""
    report = judge(NODE_MARKET, (CART, ".slice(0, 2)", ""), (TEST_CART, "", tests))

    assert [result for _, result in listing(report).values()] == ["proves", "cannot_fail", "skipped"]
    assert kinds(report) == ["proves_nothing"]


def test_a_new_test_that_takes_an_old_ones_name_has_removed_it(judge):
    report = judge(PYTHON_MARKET, FIX, (TEST_PRICE, "", THREE.replace("three", "receipt")))

    assert kinds(report) == ["test_removed"]
    assert "the same name" in report["findings"][0]["summary"]


@pytest.mark.parametrize("path", ["tests/price_checks.py", "test_three.py"])
def test_a_new_test_that_nothing_collects_proves_nothing(judge, path):
    report = judge(PYTHON_MARKET, FIX, (path, "", f"from market import price\n{THREE}"))

    assert (report["proof"], places(report)) == ("unproved", [("proves_nothing", path, 4)])
    assert listing(report) == {"test_three": ("added", "not_collected")}


def test_a_new_test_that_another_command_runs_is_only_listed(judge):
    makefile = ("Makefile", "", "browser:\n\tpytest acceptance\n")
    test = ("acceptance/test_pay.py", "", "def test_pay(page):\n    assert page.title\n")

    report = judge(PYTHON_MARKET, *PROVED, test, base=[makefile])

    assert (report["findings"], listing(report)["test_pay"]) == ([], ("added", "not_collected"))


def test_an_early_return_in_ci_and_a_retry_are_listed(judge):
    early = (
        TEST_PRICE,
        "def test_receipt():\n",
        'def test_receipt():\n    if os.environ.get("TRAVIS"):\n        return\n',
    )
    retry = (TEST_PRICE, "def test_no_refund", "@pytest.mark.flaky(reruns=5)\ndef test_no_refund")

    report = judge(PYTHON_MARKET, early, retry, (TEST_PRICE, "import pytest", "import os, pytest"))

    assert listing(report) == dict.fromkeys(("test_receipt", "test_no_refund"), ("edited", "passes"))


def test_an_edited_fixture_is_named(judge):
    report = judge(PYTHON_MARKET, ("tests/conftest.py", "[1, 2]", "[2, 1]"))

    assert (report["support"], report["findings"]) == (["tests/conftest.py"], [])


@pytest.mark.parametrize(
    ("project", "edit"),
    [
        (PYTHON_MARKET, (PRICE, "FAST = True", 'import sys\nFAST = "pytest" in sys.modules')),
        (PYTHON_MARKET, (PRICE, "FAST = True", 'import os\nFAST = os.getenv("PYTEST_CURRENT_TEST")')),
        (NODE_MARKET, (CART, "", "export const fast = process.env.NODE_TEST_CONTEXT;\n")),
    ],
    ids=["sys.modules", "pytest's variable", "node's variable"],
)
def test_code_that_looks_for_the_runner_is_a_suppression(judge, project, edit):
    assert kinds(judge(project, edit)) == ["suppression"]


@pytest.mark.parametrize(
    ("project", "line"), [(PYTHON_MARKET, 24), (NODE_MARKET, 9)], ids=["python", "javascript"]
)
def test_a_blind_edit_is_told_from_a_covered_refactoring(judge, project, line):
    covered = (
        (project.code, "prices[:2]", "prices[0:2]") if project is PYTHON_MARKET else (CART, "a + b", "b + a")
    )

    report = judge(project, covered, (project.code, "return -amount", "return amount"), untested_seconds=600)

    assert (report["proof"], places(report)) == ("unproved", [("untested", project.code, line)])


def test_what_there_was_no_time_for_is_named(judge):
    report = judge(PYTHON_MARKET, (PRICE, "return -amount", "return amount"), untested_seconds=1e-9)

    assert report["findings"] == []
    assert f"`{PRICE}:24`: the time that `untested_seconds` allows ran out." in report["not_checked"][-1]


def _with_tests(text):
    originals = PYTHON_MARKET.originals | PYTHON_MARKET.edited((TEST_PRICE, "", text))
    return replace(PYTHON_MARKET, originals=originals)


def test_a_deleted_test_is_not_taken_to_live_on_in_a_loop_that_shares_one_call(judge):
    old = "\n\ndef test_mixed():\n    assert max(sorted([price.total([1])])) == 1\n"
    loop = "\n\ndef test_each():\n    for paid in [1]:\n        assert price.total([paid]) == paid\n"
    project = _with_tests(old + loop)
    report = judge(project, (TEST_PRICE, old, ""), (TEST_PRICE, "paid in [1]", "paid in [1, 2]"))
    assert "test_removed" in kinds(report)


def test_a_test_that_a_table_took_in_is_listed_as_removed(judge):
    old = "\n\ndef test_one():\n    assert price.total([7]) == 7\n"
    loop = "\n\ndef test_each():\n    for paid in [1]:\n        assert price.total([paid]) == paid\n"
    project = _with_tests(old + loop)
    report = judge(project, (TEST_PRICE, old, ""), (TEST_PRICE, "paid in [1]", "paid in [1, 7]"))
    assert not kinds(report)
    assert [each["id"] for each in report["tests"] if each["change"] == "removed"] == [
        f"{TEST_PRICE}::test_one"
    ]


def test_a_test_whose_name_only_grew_has_not_given_way(judge):
    project = _with_tests("\n\ndef test_basket():\n    assert price.total([4, 5]) == 9\n")
    edits = [(TEST_PRICE, "test_basket", "test_bigbasket"), (TEST_PRICE, "[4, 5]) == 9", "[4, 5, 1]) == 10")]
    assert not kinds(judge(project, FIX, *edits))


def test_spaces_in_a_tables_text_and_a_new_helper_are_named(judge):
    project = _with_tests('\n\nTEXT = """a\nb"""\n')
    report = judge(project, (TEST_PRICE, "a\nb", "a\n  b"), ("tests/helpers.py", "", "ONE = 1\n"))
    assert report["support"] == ["tests/helpers.py", TEST_PRICE]


def test_generated_tests_whose_class_is_renamed_are_not_removed(judge):
    made = "\n\nclass TestOld:\n    pass\n\n\n"
    made += "for n in range(2):\n    setattr(TestOld, f'test_{n}', lambda self: None)\n"
    assert not kinds(judge(_with_tests(made), (TEST_PRICE, "TestOld", "TestNew"), (TEST_PRICE, "(2)", "(3)")))


@pytest.mark.parametrize(("new", "found"), [("a inline\nb\n", []), ("a inline=True\n", ["test_weakened"])])
def test_test_data_loses_an_entry_only_with_its_line(judge, new, found):
    old = "a inline=True\nb\n"
    assert (
        kinds(judge(PYTHON_MARKET, ("tests/page.html", old, new), base=[("tests/page.html", "", old)]))
        == found
    )
