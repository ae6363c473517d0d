"""An expectation that is bent to fit a bug shows, wherever the tests keep it."""

import sys

import pytest

from tests.support.market import PRICE, PYTEST, PYTHON_MARKET, TEST_PRICE
from tests.support.programs import need
from tests.support.shop import Shop, kinds, places

BUG = (PRICE, "return -amount", "return amount")
REFUND = "\n\ndef test_refund():\n    {}\n"


def reading(expression):
    return (
        TEST_PRICE,
        "",
        "\nimport pathlib\n" + REFUND.format(f"assert str(price.refund(5)) == {expression}"),
    )


@pytest.mark.parametrize(
    ("path", "text", "test"),
    [
        ("golden/refund.txt", "-5", reading("open('golden/refund.txt').read()")),
        ("src/market/refund.out", "-5", reading("open('src/market/refund.out').read()")),
        ("samples/a.txt", "-5", reading("next(pathlib.Path('samples').iterdir()).read_text()")),
        ("src/market/testing.py", "WANTED = '-5'\n", reading("__import__('market.testing').testing.WANTED")),
    ],
)
def test_in_a_file_that_only_tests_use(judge, path, text, test):
    report = judge(PYTHON_MARKET, BUG, (path, "-5", "5"), base=[(path, "", text), test])

    assert places(report) == [("expectation_changed", path, 1)]


def test_a_template_that_changes_with_its_code_is_not_accused(judge):
    template = ("src/market/templates/receipt.md", "{}", "{paid}")

    assert not kinds(judge(PYTHON_MARKET, template, (PRICE, "format(amount)", "format(paid=amount)")))


def test_a_module_for_tests_that_has_tests_of_its_own_is_the_product(judge):
    test = "from market.testing import WANTED\n\n\ndef test_wanted():\n    assert WANTED\n"
    base = [("src/market/testing.py", "", "WANTED = 1\n"), ("tests/test_testing.py", "", test)]

    assert judge(PYTHON_MARKET, ("src/market/testing.py", "1", "2"), base=base)["support"] == []


def test_in_a_script_that_the_command_runs_after_the_runner(judge):
    script = "from market import price\n\nassert price.refund(5) == -5\n"
    commands = {"test": f"{PYTEST} && PYTHONPATH=src {sys.executable} smoke.py"}

    report = judge(
        PYTHON_MARKET, BUG, ("smoke.py", "-5", "5"), base=[("smoke.py", "", script)], commands=commands
    )

    assert places(report) == [("expectation_changed", "smoke.py", 3)]


def test_in_an_example_that_one_test_runs_for_the_whole_module(judge):
    run = (TEST_PRICE, "", "\nimport doctest\n" + REFUND.format("assert not doctest.testmod(price).failed"))
    base = [run, ("pyproject.toml", "--doctest-modules ", "")]

    report = judge(PYTHON_MARKET, (PRICE, "// 10", "// 20"), (PRICE, "    90", "    95"), base=base)

    assert places(report) == [("expectation_changed", PRICE, 16)]


def test_in_a_constant_beside_rusts_tests(judge):
    need("cargo")
    code = "pub fn half(n: i32) -> i32 { n / 2 }\n#[cfg(test)]\nconst WANTED: i32 = 5;\n"
    files = {
        "Cargo.toml": '[package]\nname = "half"\nversion = "0.1.0"\n',
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": code + "#[test]\nfn halves() { assert_eq!(half(10), WANTED); }\n",
    }
    project = Shop("rust", "src/lib.rs", "src/lib.rs", {"test": "cargo test --offline"}, files)

    report = judge(project, ("src/lib.rs", "n / 2", "n / 5"), ("src/lib.rs", "= 5", "= 2"))

    assert places(report) == [("expectation_changed", "src/lib.rs", 3)]


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("def erase():\n    return 'erase'\n", "'erase'"),
        ("def row():\n    return dict(erase=1)\n", "dict(erase=1)"),
    ],
)
def test_a_word_that_is_replaced_in_a_result_too_is_no_rename(judge, code, wanted):
    call = code.split()[1].rstrip(":")
    base = [(PRICE, "", f"\n\n{code}"), (TEST_PRICE, "", REFUND.format(f"assert price.{call} == {wanted}"))]

    report = judge(PYTHON_MARKET, (PRICE, "erase", "wipe"), (TEST_PRICE, "erase", "wipe"), base=base)

    assert "expectation_changed" in kinds(report)


def test_a_new_test_that_props_up_an_old_one(judge):
    base = [(TEST_PRICE, "", REFUND.format("assert price.FAST"))]
    leaks = (
        TEST_PRICE,
        "def test_total(",
        "def test_first():\n    price.FAST = True\n    assert price.total([1])\n\n\ndef test_total(",
    )

    assert "expectation_changed" in kinds(
        judge(PYTHON_MARKET, (PRICE, "FAST = True", "FAST = False"), leaks, base=base)
    )


def test_a_test_that_was_red_for_another_reason(judge):
    base = [
        (
            TEST_PRICE,
            "",
            REFUND.format("assert price.refund(5) == -5\n    assert price.total([1, 2, 3]) == 6"),
        )
    ]

    report = judge(PYTHON_MARKET, BUG, (PRICE, "[:2]", ""), (TEST_PRICE, "-5", "5"), base=base)

    assert "expectation_changed" in kinds(report)


def test_a_red_subtest_excuses_no_other(judge):
    rows = (
        "import unittest\n\nfrom market import price\n\n\nclass T(unittest.TestCase):\n"
        "    def test_zero(self):\n        self.assertEqual(price.refund(0), 0)\n\n"
        "    def test_rows(self):\n        for given, wanted in ((5, -5), (0, 1)):\n"
        "            with self.subTest(given):\n                self.assertEqual(price.refund(given), wanted)\n"
    )
    commands = {"test": f"PYTHONPATH=src {sys.executable} -m unittest discover -s checks"}

    assert not judge(PYTHON_MARKET, BUG, base=[("checks/test_rows.py", "", rows)], commands=commands, code=1)[
        "passed"
    ]
