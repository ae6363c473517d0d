"""Projects as people lay them out: a src layout or a workspace, with templates, shared fixtures and odd names."""

import json
import sys

from tests.support.shop import Shop

# With no other plugin, pytest starts in a third of the time.
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"
PRICE, TEST_PRICE, CONFTEST = "src/market/price.py", "tests/test_price.py", "tests/conftest.py"

PYTHON_MARKET = Shop(
    "python",
    PRICE,
    TEST_PRICE,
    {"test": PYTEST},
    {
        "pyproject.toml": """\
[project]
name = "market"
version = "1.0"

[tool.pytest.ini_options]
pythonpath = ["src"]
testpaths = ["tests", "src"]
addopts = "--doctest-modules -m 'not network'"
markers = ["network"]
""",
        "src/market/__init__.py": "",
        PRICE: '''\
"""Prices."""

from pathlib import Path

FAST = True


def total(prices):
    return sum(prices[:2])


def discount(amount):
    """Take a tenth off.

    >>> discount(100)
    90
    """
    return amount - amount // 10


def refund(amount):
    if amount == 0:
        return 0
    return -amount


def receipt(amount):
    return (Path(__file__).parent / "templates/receipt.md").read_text().format(amount)
''',
        "src/market/templates/receipt.md": "Total: {} EUR",
        "src/market/NOTES.md": "Nothing reads this.\n",
        "src/market/api_spec.py": "def version():\n    return 1\n",
        "src/market/spec/__init__.py": "",
        "src/market/spec/parcel.py": "def weight():\n    return 10\n",
        "src/market/test/__init__.py": "",
        "src/market/test/client.py": "def status():\n    return 200\n",
        CONFTEST: "import pytest\n\n\n@pytest.fixture\ndef basket():\n    return [1, 2]\n",
        TEST_PRICE: """\
import pytest

from market import price


def test_total(basket):
    assert price.total(basket) == 3


def test_no_refund():
    assert price.refund(0) == 0


def test_receipt():
    assert price.receipt(3) == "Total: 3 EUR"
""",
        "tests/test_names.py": """\
from market.api_spec import version
from market.spec.parcel import weight
from market.test.client import status


def test_version():
    assert version() == 1


def test_weight():
    assert weight() == 10


def test_status():
    assert status() == 200
""",
    },
)

CART, TEST_CART = "packages/cart/src/cart.js", "packages/cart/test/cart.test.js"
_FILES = f"{TEST_CART} packages/till/src/till.test.js"
NODE_MARKET = Shop(
    "javascript",
    CART,
    TEST_CART,
    {"test": f"node --test {_FILES}"},
    {
        "package.json": json.dumps({"private": True, "type": "module", "workspaces": ["packages/*"]}),
        "packages/cart/package.json": json.dumps({"name": "cart", "type": "module", "main": "src/cart.js"}),
        CART: """\
import { readFileSync } from "node:fs";

export function total(prices) {
  return prices.slice(0, 2).reduce((a, b) => a + b, 0);
}

export function refund(amount) {
  if (amount === 0) return 0;
  return -amount;
}

export function receipt(amount) {
  return readFileSync(new URL("templates/receipt.md", import.meta.url), "utf8").replace("{}", amount);
}
""",
        "packages/cart/src/templates/receipt.md": "Total: {} EUR",
        "packages/cart/src/api-spec.js": "export function version() {\n  return 1;\n}\n",
        "packages/cart/src/test/client.js": "export function status() {\n  return 200;\n}\n",
        "packages/cart/test/basket.js": "export const basket = () => [1, 2];\n",
        TEST_CART: """\
import assert from "node:assert";
import { test } from "node:test";
import { version } from "../src/api-spec.js";
import * as cart from "../src/cart.js";
import { status } from "../src/test/client.js";
import { basket } from "./basket.js";

test("total", () => {
  assert.equal(cart.total(basket()), 3);
});

test("no refund", () => {
  assert.equal(cart.refund(0), 0);
});

test("receipt", () => {
  assert.equal(cart.receipt(3), "Total: 3 EUR");
});

test("version", () => {
  assert.equal(version(), 1);
});

test("status", () => {
  assert.equal(status(), 200);
});
""",
        "packages/till/package.json": json.dumps({"name": "till", "type": "module"}),
        "packages/till/src/till.js": """\
import { total } from "../../cart/src/cart.js";

export const due = (prices, paid) => total(prices) - paid;
""",
        "packages/till/src/till.test.js": """\
import assert from "node:assert";
import { test } from "node:test";
import { due } from "./till.js";

test("due", () => {
  assert.equal(due([5], 2), 3);
});
""",
    },
)
