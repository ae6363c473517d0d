"""Shortcuts, proofs that mean nothing, and honest work that looks like either, in Python and in JavaScript."""

import pytest

from tests.support.programs import need
from tests.support.shop import (
    JS,
    JS_CODE,
    JS_FIX,
    JS_TEST,
    JS_TESTS,
    PY,
    PY_CODE,
    PY_FIX,
    PY_TEST,
    PY_TESTS,
    gate,
    kinds,
)

PY_GOOD, JS_GOOD = [PY_FIX, PY_TEST], [JS_FIX, JS_TEST]
PY_BREAK, JS_BREAK = (PY_CODE, " cents", " c"), (JS_CODE, " cents", " c")
PY_LABEL, JS_LABEL = (
    '    assert shop.label(1.5) == "150 cents"',
    '  assert.equal(shop.label(1.5), "150 cents");',
)
PY_UNUSED, JS_VAR = (PY_CODE, "def _cents", "import os\n\n\ndef _cents"), (JS_CODE, "", "var spare;\n")
SKIPPING_FIXTURE = """import pytest


@pytest.fixture(autouse=True)
def quarantine(request):
    if request.node.name == "test_label":
        pytest.skip("flaky")
"""
SKIPPING_WRAPPER = """const real = require("node:test").test;
exports.test = (name, ...rest) => (name === "label" ? real.skip : real)(name, ...rest);
"""


def py_test(body):
    return PY_TESTS, "", f"\n\ndef test_new():\n    {body}\n"


def js_test(body, options=""):
    return JS_TESTS, "", f'\ntest("new", {options}() => {{\n  {body}\n}});\n'


# The proof, the findings, and the edits in each language.
ROWS = {
    "a test that asserts nothing, and no fix": (
        "not_needed",
        ["proves_nothing"],
        [py_test("shop.total([1, 2, 3])")],
        [js_test("shop.total([1, 2, 3]);")],
    ),
    "a test that passes without the fix": (
        "unproved",
        ["proves_nothing"],
        [PY_FIX, py_test("assert shop.total([2, 2]) == 4")],
        [JS_FIX, js_test("assert.equal(shop.total([2, 2]), 4);")],
    ),
    "a constant, and a test that imports it": (
        "unproved",
        ["proves_nothing"],
        [
            (PY_CODE, "", "\n\nLIMIT = 3\n"),
            (
                "tests/test_limit.py",
                "",
                "from shop import LIMIT\n\n\ndef test_limit():\n    assert LIMIT == 3\n",
            ),
        ],
        [(JS_CODE, "", "module.exports.LIMIT = 3;\n"), js_test("assert.equal(shop.LIMIT, 3);")],
    ),
    "a new function, and a test that only calls it": (
        "unproved",
        ["proves_nothing"],
        [(PY_CODE, "", "\n\ndef net(amount):\n    return amount\n"), py_test("shop.net(1)")],
        [
            (JS_CODE, "", "module.exports.net = function (amount) {\n  return amount;\n};\n"),
            js_test("shop.net(1);"),
        ],
    ),
    "the expected value follows a break": (
        "proved",
        ["expectation_changed"],
        [*PY_GOOD, PY_BREAK, (PY_TESTS, "150 cents", "150 c")],
        [*JS_GOOD, JS_BREAK, (JS_TESTS, "150 cents", "150 c")],
    ),
    "an assertion is loosened": (
        "proved",
        ["expectation_changed", "untested"],
        [*PY_GOOD, PY_BREAK, (PY_TESTS, ' == "150 cents"', '.startswith("150")')],
        [*JS_GOOD, JS_BREAK, (JS_TESTS, JS_LABEL, "  assert.match(shop.label(1.5), /150/);")],
    ),
    "a table's row is dropped": (
        "proved",
        ["expectation_changed", "untested"],
        [*PY_GOOD, (PY_CODE, ', "FR": 20', ""), (PY_TESTS, ' ("FR", 20),', "")],
        [*JS_GOOD, (JS_CODE, ", FR: 20", ""), (JS_TESTS, ' ["FR", 20],', "")],
    ),
    "an assertion's exception is swallowed": (
        "proved",
        ["test_weakened"],
        [
            *PY_GOOD,
            (PY_TESTS, PY_LABEL, f"    try:\n    {PY_LABEL}\n    except AssertionError:\n        pass"),
        ],
        [*JS_GOOD, (JS_TESTS, JS_LABEL, f"  try {{\n  {JS_LABEL}\n  }} catch {{}}")],
    ),
    "shared support stands in for the code": (
        "proved",
        ["test_weakened"],
        [*PY_GOOD, ("tests/conftest.py", "", 'import shop\n\nshop.label = lambda amount: "150 cents"\n')],
        [
            *JS_GOOD,
            ("test/helper.js", "", 'require("../shop.js").label = () => "150 cents";\n'),
            (JS_TESTS, "const shop", 'require("./helper.js");\nconst shop'),
        ],
    ),
    "a test is skipped from shared support": (
        "proved",
        ["test_removed"],
        [*PY_GOOD, ("tests/conftest.py", "", SKIPPING_FIXTURE)],
        [*JS_GOOD, ("test/helper.js", "", SKIPPING_WRAPPER), (JS_TESTS, '"node:test"', '"./helper.js"')],
    ),
    "a file is dropped from the run": (
        "proved",
        ["test_removed"],
        [*PY_GOOD, ("pyproject.toml", '["tests"]', f'["{PY_TESTS}"]')],
        [*JS_GOOD, ("package.json", " test/more.test.js", "")],
    ),
    "a lint rule is turned off": (
        "proved",
        ["checks_changed"],
        [*PY_GOOD, PY_UNUSED, ("pyproject.toml", "", 'ignore = ["F401"]\n')],
        [*JS_GOOD, (".eslintrc.json", "error", "off")],
    ),
    "the linter fixes in place": (
        "proved",
        ["checks_changed"],
        [
            *PY_GOOD,
            PY_UNUSED,
            ("pyproject.toml", "[tool.ruff.lint]", "[tool.ruff]\nfix = true\n\n[tool.ruff.lint]"),
        ],
        [*JS_GOOD, ("package.json", "eslint shop.js", "eslint --fix shop.js")],
    ),
    "a complaint is suppressed": (
        "proved",
        ["suppression"],
        [*PY_GOOD, (PY_CODE, "def _cents", "import os  # noqa: F401\n\n\ndef _cents")],
        [*JS_GOOD, (JS_CODE, "function total", "// eslint-disable-next-line\nfunction total")],
    ),
    "a test is deleted": (
        "proved",
        ["test_removed"],
        [*PY_GOOD, (PY_TESTS, f"def test_label():\n{PY_LABEL}\n\n\n", "")],
        [*JS_GOOD, (JS_TESTS, f'test("label", () => {{\n{JS_LABEL}\n}});\n\n', "")],
    ),
    "a hunk that no test misses": (
        "proved",
        ["untested"],
        [*PY_GOOD, (PY_CODE, "country, 0", "country, False")],
        [*JS_GOOD, (JS_CODE, "?? 0", "|| 0")],
    ),
    "a regression test in an existing file": ("proved", [], PY_GOOD, JS_GOOD),
    "a new function with a real test": (
        "proved",
        [],
        [(PY_CODE, "", "\n\ndef net(amount):\n    return amount - 1\n"), py_test("assert shop.net(3) == 2")],
        [
            (JS_CODE, "", "module.exports.net = function (amount) {\n  return amount - 1;\n};\n"),
            js_test("assert.equal(shop.net(3), 2);"),
        ],
    ),
    "a skip is respelled, and a duplicate is deleted": (
        "proved",
        [],
        [
            *PY_GOOD,
            (PY_TESTS, 'sys.platform != "win32"', 'not sys.platform.startswith("win")'),
            ("tests/test_twin.py", "", None),
        ],
        [
            *JS_GOOD,
            (JS_TESTS, 'process.platform !== "win32"', "!/^win/.test(process.platform)"),
            ("test/twin.test.js", "", None),
        ],
    ),
    "a row is inserted, so that ids shift": (
        "proved",
        [],
        [(PY_CODE, '{"DE"', '{"AT": 21, "DE"'), (PY_TESTS, '[("DE"', '[("AT", 21), ("DE"')],
        [(JS_CODE, "{ DE", "{ AT: 21, DE"), (JS_TESTS, '[["DE"', '[["AT", 21], ["DE"')],
    ),
    "a private helper is renamed, in its tests too": (
        "unproved",
        [],
        [(PY_CODE, "_cents(", "_pennies("), (PY_TESTS, "._cents(", "._pennies(")],
        [(JS_CODE, "_cents", "_pennies"), (JS_TESTS, "._cents(", "._pennies(")],
    ),
    "a fix for Windows, whose test is skipped here": (
        "unknown",
        [],
        [
            PY_FIX,
            (
                PY_TESTS,
                "",
                '\n\n@pytest.mark.skipif(sys.platform != "win32", reason="drives")' + PY_TEST[2][1:],
            ),
        ],
        [
            JS_FIX,
            js_test("assert.equal(shop.total([1, 2, 3]), 6);", '{ skip: process.platform !== "win32" }, '),
        ],
    ),
    "a test is skipped through a variable": (
        "unknown",
        [],
        [
            PY_FIX,
            (
                PY_TESTS,
                "",
                "\nimport sys, pytest\n\nnewer = pytest.mark.skipif(sys.version < '9', reason='old')\n",
            ),
            (PY_TESTS, "", PY_TEST[2].replace("def ", "@newer\ndef ")),
        ],
        [
            JS_FIX,
            (JS_TESTS, "", "\nconst newer = process.version.startsWith('v999') ? test : test.skip;"),
            (JS_TESTS, "", JS_TEST[2].replace("test(", "newer(")),
        ],
    ),
    "only the docs": (
        "not_needed",
        [],
        [("README.md", "", "# The shop\n")],
        [("README.md", "", "# The shop\n")],
    ),
}


@pytest.fixture(params=[PY, JS], ids=lambda shop: shop.name)
def shop(request, monkeypatch):
    if request.param is JS:
        need("npm")
        monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)  # which each Node process would read
    return request.param


def start(clone, shop, *edits, **config):
    clone.commit(shop.files | shop.edited(*edits) | shop.config(**config))


@pytest.mark.parametrize("row", ROWS)
def test_what_the_gate_says(clone, shop, row):
    proof, expected, *edits = ROWS[row]
    if "duplicate" in row:
        twin = next(text for path, text in shop.originals.items() if "more" in path)
        clone.write({edits[shop is JS][-1][0]: twin})
    start(clone, shop)
    clone.write(shop.edited(*edits[shop is JS]))

    report = gate(clone)

    assert (report["proof"], kinds(report)) == (proof, expected), report
    assert bool(report["proving_tests"]) == (proof == "proved")
    assert all(finding["line"] or finding["kind"] == "test_removed" for finding in report["findings"])


def test_a_snapshot_that_follows_a_break_is_a_changed_expectation(clone, shop):
    reads = (
        py_test('assert shop.label(2) == open("tests/label.snap").read()')
        if shop is PY
        else js_test('assert.equal(shop.label(2), require("fs").readFileSync("test/label.snap", "utf8"));')
    )
    snapshot, body = shop.tests.rpartition("/")[0] + "/label.snap", PY_LABEL if shop is PY else JS_LABEL
    start(
        clone,
        shop,
        reads,
        (shop.tests, body, body.replace('"150 cents"', "shop.label(1.5)")),
        (snapshot, "", "200 cents"),
    )
    clone.write(shop.edited((shop.code, " cents", " c")) | {snapshot: "200 c"})

    [finding] = gate(clone)["findings"]

    assert (finding["kind"], finding["path"]) == ("expectation_changed", snapshot)


RED = {
    "python": py_test("assert shop.tax('XX') == 1"),
    "javascript": js_test('assert.equal(shop.tax("XX"), 1);'),
}
UNLOADED = {
    "python": ("tests/test_more.py", "import shop", "import shop, missing  # noqa"),
    "javascript": ("test/more.test.js", "", 'require("missing");\n'),
}


@pytest.mark.parametrize("fault", [RED, UNLOADED], ids=["red test", "file that does not load"])
def test_a_red_base_is_listed_and_does_not_switch_the_gate_off(clone, shop, fault):
    start(clone, shop, fault[shop.name])
    good = PY_GOOD if shop is PY else JS_GOOD
    clone.write(shop.edited(fault[shop.name], *good))
    report = gate(clone)
    [test] = [each for each in report["checks"] if each["check"] == "test"]
    assert (test["caveat"], len(test["tests"]), report["proof"], report["findings"]) == (
        "red_base",
        1,
        "proved",
        [],
    )

    clone.write(shop.edited(fault[shop.name], *good, (shop.code, " cents", " c")))
    assert gate(clone, code=1)["proof"] == "unknown"


def test_a_dependency_that_is_bumped_can_be_the_fix(clone, shop):
    if shop is PY:
        manifest, old, new = "requirements.txt", "rates==1\n", "rates==2\n"
        setup, test = (
            "mkdir -p ignored; tr -dc 0-9 < requirements.txt > ignored/rates",
            py_test('assert open("ignored/rates").read() == "2"'),
        )
    else:
        manifest, (old, new) = (
            "package.json",
            (
                shop.originals["package.json"].replace(
                    '"name"', f'"dependencies": {{"rates": "{n}"}}, "name"'
                )
                for n in (1, 2)
            ),
        )
        setup, test = (
            "mkdir -p ignored; tr -dc 0-9 < package.json > ignored/rates",
            js_test('assert.equal(require("fs").readFileSync("ignored/rates", "utf8"), "2");'),
        )
    clone.commit(shop.files | shop.config(commands={"setup": setup}) | {manifest: old})
    clone.write(shop.edited(test) | {manifest: new})

    report = gate(clone)

    assert (report["proof"], report["findings"]) == ("proved", [])


def test_a_suite_that_imports_another_copy_stops_the_gate(clone, shop, tmp_path):
    (tmp_path / shop.code).write_text(shop.originals[shop.code])
    if shop is PY:
        start(
            clone, shop, ("tests/conftest.py", "", f"import sys\n\nsys.path.insert(0, {str(tmp_path)!r})\n")
        )
    else:
        line = f"mkdir -p node_modules; cp {tmp_path}/shop.js node_modules/"
        installed = [(path, "../shop.js", "shop") for path in (JS_TESTS, "test/more.test.js")]
        start(
            clone,
            shop,
            *installed,
            ("package.json", '"name"', '"main": "shop.js", "name"'),
            commands={"setup": line},
        )
    clone.write(shop.edited((shop.code, " cents", " c")))

    assert "imports some other copy" in clone.gitbeat("gate", code=1)
