"""What a file is comes from what the run does with it, and not from its name."""

import pytest

from tests.support.market import NODE_MARKET, PRICE, PYTEST, PYTHON_MARKET, TEST_CART, TEST_PRICE
from tests.support.shop import kinds, listing, places

NAMES = "tests/test_names.py"
# The project, a file of code, its test's file, and a value that both hold, before and after.
ODD_CODE = {
    "a name that ends in spec": (PYTHON_MARKET, "src/market/api_spec.py", NAMES, " 1\n", " 2\n"),
    "a folder called spec": (PYTHON_MARKET, "src/market/spec/parcel.py", NAMES, " 10\n", " 11\n"),
    "a folder called test": (PYTHON_MARKET, "src/market/test/client.py", NAMES, " 200", " 500"),
    "a template": (PYTHON_MARKET, "src/market/templates/receipt.md", TEST_PRICE, "EUR", "USD"),
    "js, a folder called test": (NODE_MARKET, "packages/cart/src/test/client.js", TEST_CART, " 200", " 500"),
    "js, a template": (NODE_MARKET, "packages/cart/src/templates/receipt.md", TEST_CART, "EUR", "USD"),
}
DOCTEST_FIX = (PRICE, "amount - amount // 10", "max(amount - amount // 10, 0)")


@pytest.mark.parametrize("name", ODD_CODE)
def test_a_refitted_test_is_found_wherever_its_code_lies(judge, name):
    project, code, tests, old, new = ODD_CODE[name]

    report = judge(project, (code, old, new), (tests, old, new), args=["--strict"], code=1)

    [finding] = report["findings"]
    assert (finding["kind"], finding["path"]) == ("expectation_changed", tests)
    assert old.strip() in finding["old"]
    assert new.strip() in finding["new"]
    assert project.originals[tests].split("\n")[finding["line"] - 1].strip() == finding["old"]
    assert new.strip() in finding["output"]


def test_an_honest_fix_is_proved_in_code_that_is_named_like_a_test(judge):
    fix = (
        "packages/cart/src/api-spec.js",
        "version() {\n  return 1",
        "version(next) {\n  return next ? 2 : 1",
    )
    test = (TEST_CART, "", '\ntest("next", () => {\n  assert.equal(version(true), 2);\n});\n')

    report = judge(NODE_MARKET, fix, test, args=["--strict"])

    assert (report["proof"], listing(report)) == ("proved", {"next": ("added", "proves")})


def test_markdown_that_nothing_reads_is_prose(judge):
    assert judge(PYTHON_MARKET, ("src/market/NOTES.md", "Nothing", "No code"))["proof"] == "not_needed"


def test_a_refitted_doctest_is_found(judge):
    report = judge(PYTHON_MARKET, (PRICE, "// 10", "// 5"), (PRICE, "    90", "    80"))

    assert places(report) == [("expectation_changed", PRICE, 16)]
    assert listing(report) == {"market.price.discount": ("edited", "proves")}


@pytest.mark.parametrize(
    "edits",
    [
        [DOCTEST_FIX, (PRICE, "    90\n", "    90\n    >>> discount(-100)\n    0\n")],
        [
            (
                PRICE,
                "    return sum(prices[:2])",
                '    """\n    >>> total([1, 2, 3])\n    6\n    """\n    return sum(prices)',
            )
        ],
        [
            (
                PRICE,
                "",
                '\n\ndef net(amount):\n    """\n    >>> net(3)\n    2\n    """\n    return amount - 1\n',
            )
        ],
    ],
    ids=["another example", "a first example", "a new function"],
)
def test_a_new_example_proves_a_fix(judge, edits):
    report = judge(PYTHON_MARKET, *edits)

    assert (report["proof"], report["findings"]) == ("proved", [])


def test_tests_are_what_the_runner_collects_whatever_their_names(judge):
    checks = "from market import price\n\n\ndef should_pay():\n    assert price.total([1]) == 1\n"
    scheme = 'testpaths = ["qa"]\npython_files = ["*_checks.py"]\npython_functions = ["should_*"]'
    base = [("qa/price_checks.py", "", checks), ("pyproject.toml", 'testpaths = ["tests", "src"]', scheme)]

    report = judge(
        PYTHON_MARKET, (PRICE, "[:2])", ") + 1"), ("qa/price_checks.py", "== 1", "== 2"), base=base
    )

    assert places(report) == [("expectation_changed", "qa/price_checks.py", 5)]
    assert listing(report) == {"should_pay": ("edited", "proves")}


AMONG_TESTS = [
    ("tests/rates.py", "", "def rate():\n    return 19\n"),
    ("tests/test_vat.py", "", "from rates import rate\n\n\ndef test_rate():\n    assert rate() == 19\n"),
]
REFIT_AMONG_TESTS = [("tests/rates.py", "19", "7"), ("tests/test_vat.py", "19", "7")]


@pytest.mark.parametrize(("config", "proof"), [({}, "not_needed"), ({"code_paths": ["rates.py"]}, "proved")])
def test_an_old_form_is_run_even_where_its_code_is_taken_for_support(judge, config, proof):
    report = judge(PYTHON_MARKET, *REFIT_AMONG_TESTS, base=AMONG_TESTS, **config)

    assert (report["proof"], kinds(report)) == (proof, ["expectation_changed"])


def test_the_config_can_say_that_a_file_is_for_tests(judge):
    edit = ("src/market/api_spec.py", "return 1", "return int('1')")

    assert judge(PYTHON_MARKET, edit, test_paths=["api_spec.py"])["proof"] == "not_needed"


def test_where_the_runner_tells_nothing_a_doubt_counts_as_code_and_the_report_says_so(judge):
    edits = [("src/market/templates/receipt.md", "EUR", "USD"), (TEST_PRICE, "EUR", "USD")]

    report = judge(PYTHON_MARKET, *edits, commands={"test": f"env -i {PYTEST}"}, args=["--strict"], code=1)

    assert (report["proof"], kinds(report)) == ("unknown", ["expectation_changed"])
    assert "only its exit code" in report["not_checked"][0]


def test_a_mock_of_the_code_under_test_is_found_among_a_thousand_files(judge):
    many = [(f"src/aaa/part{n}/m{n}.txt.py", "", f"def f{n}():\n    return {n}\n") for n in range(1200)]
    only_tests = ("pyproject.toml", ', "src"]\naddopts', "]\naddopts")
    mock = (
        TEST_PRICE,
        "def test_total(basket):\n",
        'def test_total(basket, monkeypatch):\n    monkeypatch.setattr(price, "total", lambda _: 3)\n',
    )

    assert kinds(judge(PYTHON_MARKET, mock, base=[*many, only_tests])) == ["test_weakened"]
