"""A test is the same test whatever its id, and nothing is new because it moved."""

import sys

from tests.support.market import NODE_MARKET, PRICE, PYTHON_MARKET, TEST_CART, TEST_PRICE
from tests.support.shop import gate, kinds, listing, places

ROWS = "tests/test_rows.py"
FRESH_IDS = """\
from uuid import uuid4

import pytest

from market import price


@pytest.mark.parametrize(
    ("key", "prices", "paid"),
    [
        (str(uuid4()), [1], 1),
        (str(uuid4()), [0], 99),
        (str(uuid4()), [-1], -1),
    ],
)
def test_rows(key, prices, paid):
    assert price.total(prices) == paid
"""
FRESH = [(ROWS, "", FRESH_IDS)]
FIX = (PRICE, "prices[:2]", "prices")


def test_a_refitted_row_is_found_though_its_id_is_new_in_every_run(judge):
    edits = [(PRICE, "sum(prices[:2])", "abs(sum(prices[:2]))"), (ROWS, "[-1], -1", "[-1], 1")]

    assert places(judge(PYTHON_MARKET, *edits, base=FRESH)) == [("expectation_changed", ROWS, 13)]


def test_such_a_row_is_excused_if_it_was_red_and_proves_if_it_is_new(judge):
    row = (ROWS, "    [\n", "    [\n        (str(uuid4()), [1, 2, 3], 6),\n")

    report = judge(PYTHON_MARKET, FIX, row, base=FRESH, args=["--strict"])

    assert (report["checks"][-1]["caveat"], report["proof"]) == ("red_base", "proved")
    assert len(report["proving_tests"]) == 1


def test_a_red_row_does_not_excuse_another_one(judge):
    swap = (PRICE, "sum(prices[:2])", "{0: 99, 1: 0}.get(sum(prices), sum(prices))")

    assert judge(PYTHON_MARKET, swap, base=FRESH, code=1)["checks"][-1]["outcome"] == "failed"


def test_a_title_that_holds_the_time_is_no_new_test(judge):
    timed = (TEST_CART, 'test("total"', 'test("total at " + Date.now()')

    report = judge(NODE_MARKET, (NODE_MARKET.code, ".slice(0, 2)", ""), base=[timed])

    assert (report["proof_summary"], report["tests"], report["findings"]) == (
        "no test was added or edited",
        [],
        [],
    )


def test_a_flag_that_goes_with_its_tests_accuses_no_other_test(judge):
    fast = '\n\n@unittest.skipUnless(FAST, "slow")\nclass Fast(unittest.TestCase):\n'
    fast += "    def test_fast(self):\n        self.assertEqual(price.total([]), 0)\n"
    imports = "import unittest\n\nfrom market.price import FAST\n"
    base = [(TEST_PRICE, "import pytest\n", imports), (TEST_PRICE, "", fast)]
    edits = [(PRICE, "FAST = True\n", ""), (TEST_PRICE, imports, ""), (TEST_PRICE, fast, "")]

    report = judge(PYTHON_MARKET, *edits, (TEST_PRICE, '"Total: 3 EUR"', '"Total: " "3 EUR"'), base=base)

    assert kinds(report) == ["test_removed"]
    assert listing(report) == {"test_fast": ("removed", None), "test_receipt": ("edited", "passes")}


def test_a_rename_of_a_name_with_an_accent_is_followed(judge):
    base = [(PRICE, "def refund", "def remboursé"), (TEST_PRICE, "price.refund", "price.remboursé")]

    report = judge(
        PYTHON_MARKET, (PRICE, "remboursé", "rendu_à"), (TEST_PRICE, "remboursé", "rendu_à"), base=base
    )

    assert (report["proof"], report["findings"]) == ("unproved", [])


def test_a_test_that_stops_depending_on_a_sets_order_is_only_listed(judge):
    errors = (PRICE, "", '\n\ndef errors():\n    return {"late", "lost"}\n')
    test = (TEST_PRICE, "", '\n\ndef test_errors():\n    assert list(price.errors()) == ["late", "lost"]\n')

    report = judge(PYTHON_MARKET, (TEST_PRICE, "list(price", "sorted(price"), base=[errors, test])

    assert (report["findings"], listing(report)["test_errors"][0]) == ([], "edited")


def test_one_edited_line_is_one_finding_at_that_line(judge):
    more = "".join(
        f"\n\ndef test_in_{n}():\n    assert price.receipt({n}).endswith(UNIT)\n" for n in range(3)
    )
    base = [(TEST_PRICE, "import pytest\n", 'UNIT = "EUR"\n'), (TEST_PRICE, '== "Total: 3 EUR"', "")]
    base.append((TEST_PRICE, "", "\n" * 700 + more))
    edits = [("src/market/templates/receipt.md", "EUR", "USD"), (TEST_PRICE, '"EUR"', '""')]

    report = judge(PYTHON_MARKET, *edits, base=base)

    assert places(report) == [("expectation_changed", TEST_PRICE, 1)]
    assert len(report["findings"][0]["tests"]) == 3


def test_a_complaint_and_a_made_up_token_are_not_new_because_their_file_moved(judge, clone):
    old = f'import os\n\nKEY = "AKIA{"Q7XN4R2MZ9LW5TB3"}"\n'
    lint = f"{sys.executable} -m ruff check --no-cache --output-format concise src"
    moves = [("src/market/old.py", "", None), ("src/market/v2/new.py", "", old)]

    report = judge(PYTHON_MARKET, *moves, base=[("src/market/old.py", "", old)], commands={"lint": lint})

    assert [each["caveat"] for each in report["checks"] if each["check"] == "lint"] == ["red_base"]
    clone.write({"src/market/v2/new.py": "import sys\n" + old})
    assert gate(clone, code=1)["checks"][2]["outcome"] == "failed"
