"""One small library in Python and in JavaScript, with a bug, a suite and a linter, and edits to it by name."""

import json
import sys
from dataclasses import dataclass

import yaml

PYTEST = (
    f"{sys.executable} -m pytest -q -p no:hypothesispytest -p no:xdist -p no:xdist.looponfail -p no:anyio"
)


@dataclass(frozen=True)
class Shop:
    name: str
    code: str
    tests: str
    commands: dict
    originals: dict

    @property
    def files(self):
        return self.originals | self.config()

    def config(self, **more):
        config = {"commands": self.commands | more.pop("commands", {}), "approval": "never", **more}
        return {".gitbeat/config.yaml": yaml.safe_dump(config)}

    def edited(self, *edits):
        """Each edit is a path, some text in it and what replaces that. No text stands for the file's end."""
        files = {}
        for path, old, new in edits:
            text = files.get(path, self.originals.get(path, ""))
            assert old in text
            files[path] = new if new is None else text.replace(old, new) if old else text + new
        return files


PY_CODE, PY_TESTS = "shop.py", "tests/test_shop.py"
PY = Shop(
    "python",
    PY_CODE,
    PY_TESTS,
    {"test": PYTEST, "test_one": f"{PYTEST} {{id}}", "lint": f"{sys.executable} -m ruff check --no-cache ."},
    {
        "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n\n[tool.ruff.lint]\nselect = ["F"]\n',
        PY_CODE: """\
def _cents(amount):
    return round(amount * 100)


def total(prices):
    return sum(prices[:2])


def label(amount):
    return f"{_cents(amount)} cents"


def tax(country):
    return {"DE": 19, "FR": 20}.get(country, 0)
""",
        PY_TESTS: """\
import sys

import pytest

import shop


def test_total():
    assert shop.total([1, 2]) == 3


def test_label():
    assert shop.label(1.5) == "150 cents"


def test_cents():
    assert shop._cents(2) == 200


@pytest.mark.parametrize(("country", "rate"), [("DE", 19), ("FR", 20), ("US", 0)])
def test_tax(country, rate):
    assert shop.tax(country) == rate


@pytest.mark.skipif(sys.platform != "win32", reason="drives")
def test_drive():
    assert shop.total([]) == 0
""",
        "tests/test_more.py": "import shop\n\n\ndef test_nothing_to_pay():\n    assert shop.total([]) == 0\n",
    },
)

JS_CODE, JS_TESTS = "shop.js", "test/shop.test.js"
_HEAD = """\
const assert = require("node:assert");
const { test } = require("node:test");
const shop = require("../shop.js");
"""
# Stands in for ESLint, which a machine with only Node lacks: one rule, with its switch, its comment and its fix.
_ESLINT = """\
const fs = require("node:fs");
const isOn = JSON.parse(fs.readFileSync(".eslintrc.json")).rules["no-var"] !== "off";
const lines = fs.readFileSync("shop.js", "utf8").split("\\n");
const at = lines.findIndex((line) => /^var /.test(line) && !line.includes("eslint-disable"));
if (isOn && at >= 0 && !process.argv.includes("--fix")) {
  console.log(`shop.js:${at + 1} no-var`);
  process.exit(1);
}
"""
_SCRIPTS = {"test": "node --test test/shop.test.js test/more.test.js", "lint": "node eslint shop.js"}
JS = Shop(
    "javascript",
    JS_CODE,
    JS_TESTS,
    {"test": "npm test", "test_one": "node --test {id}", "lint": "npm run lint"},
    {
        "package.json": json.dumps({"name": "shop", "scripts": _SCRIPTS}, indent=2),
        ".eslintrc.json": '{ "rules": { "no-var": "error" } }\n',
        "eslint": _ESLINT,
        JS_CODE: """\
function _cents(amount) {
  return Math.round(amount * 100);
}

function total(prices) {
  return prices.slice(0, 2).reduce((a, b) => a + b, 0);
}

function label(amount) {
  return `${_cents(amount)} cents`;
}

function tax(country) {
  return { DE: 19, FR: 20 }[country] ?? 0;
}

module.exports = { _cents, total, label, tax };
""",
        JS_TESTS: _HEAD
        + """
test("total", () => {
  assert.equal(shop.total([1, 2]), 3);
});

test("label", () => {
  assert.equal(shop.label(1.5), "150 cents");
});

test("cents", () => {
  assert.equal(shop._cents(2), 200);
});

[["DE", 19], ["FR", 20], ["US", 0]].forEach(([country, rate], at) => {
  test(`tax ${at}`, () => {
    assert.equal(shop.tax(country), rate);
  });
});

test("drive", { skip: process.platform !== "win32" }, () => {
  assert.equal(shop.total([]), 0);
});
""",
        "test/more.test.js": _HEAD
        + '\ntest("nothing to pay", () => {\n  assert.equal(shop.total([]), 0);\n});\n',
    },
)

PY_FIX = (PY_CODE, "prices[:2]", "prices")
PY_TEST = (PY_TESTS, "", "\n\ndef test_three():\n    assert shop.total([1, 2, 3]) == 6\n")
JS_FIX = (JS_CODE, ".slice(0, 2)", "")
JS_TEST = (JS_TESTS, "", '\ntest("three", () => {\n  assert.equal(shop.total([1, 2, 3]), 6);\n});\n')


def gate(clone, *args, code=0):
    output = clone.gitbeat("gate", "--json", *args, code=code)
    return json.loads(output[output.index("{") :])


def kinds(report):
    return sorted({finding["kind"] for finding in report["findings"]})


def places(report):
    return [(each["kind"], each["path"], each["line"]) for each in report["findings"]]


def listing(report):
    """Each changed test's own name, with what became of it."""
    return {each["id"].rpartition("::")[2]: (each["change"], each["result"]) for each in report["tests"]}
