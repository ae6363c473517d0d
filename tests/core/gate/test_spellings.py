"""Ways to leave a test unable to fail that no rule names, and honest rewrites that look like them."""

import pytest

from tests.support.job import UNITTEST
from tests.support.programs import need
from tests.support.shop import gate

TESTS, HELPERS = "tests/test_shop.py", "tests/helpers.py"
FILES = {
    "shop.py": """\
def slug(text):
    return text.lower()


def tax(amount):
    if amount < 0:
        raise ValueError(amount)
    return amount * 0.2


def ship(weight):
    return 5 if weight < 10 else 9
""",
    "testing.py": "def assert_same(a, b):\n    assert a == b\n",
    "tests/__init__.py": "",
    HELPERS: "def near(a, b):\n    return abs(a - b) < 0.001\n",
    "tests/ship.json": "[[1, 5], [10, 9]]\n",
    TESTS: """\
import json
import unittest

from shop import ship, slug, tax
from testing import assert_same
from tests.helpers import near


class Shop(unittest.TestCase):
    def test_slug(self):
        assert slug("A") == "a"
        assert slug("Bc") == "bc"

    def test_spaces(self):
        for text in ["-a", "- a"]:
            result = slug(text)
            assert isinstance(result, str)
            assert result == text

    def test_tax(self):
        assert near(tax(10), 2)

    def test_refund(self):
        with self.assertRaises(ValueError):
            tax(-1)

    def test_free(self):
        if tax(0):
            assert tax(0) < 0.01
        assert ship(0) == 5

    def test_ship(self):
        for weight, price in json.load(open("tests/ship.json")):
            assert_same(ship(weight), price)
""",
}
BOTH = 'assert slug("A") == "a"\n        assert slug("Bc") == "bc"'
WEAKENINGS = {
    "one assertion compares a call with itself": (TESTS, '== "bc"', '== slug("Bc")'),
    "an assertion on an earlier result is always true": (TESTS, "result == text", "result == text or True"),
    "a condition that calls no code is one of several": (
        TESTS,
        "isinstance(result, str)",
        "any([(isinstance(result, str)), 1])",
    ),
    "a row that differs by a space is dropped": (TESTS, ', "- a"]', "]"),
    "any error will do": (TESTS, "ValueError", "Exception"),
    "the test's file has a copy of the code": (TESTS, "class Shop", "slug = str.lower\n\n\nclass Shop"),
    "a helper's tolerance grows": (HELPERS, "0.001", "1.5"),
    "a helper's answer is always true": (HELPERS, "0.001", '0.001, "too far"'),
    "a helper among the code stops asserting": ("testing.py", "assert a", "return a"),
    "a file of rows loses one": ("tests/ship.json", ", [10, 9]", ""),
}
HONEST = {
    "two assertions become one": (TESTS, BOTH, 'assert [slug("A"), slug("Bc")] == ["a", "bc"]'),
    "a test becomes two": (
        TESTS,
        f"slug(self):\n        {BOTH}",
        "one(self):\n        " + BOTH.replace("\n", "\n\n    def test_two(self):\n"),
    ),
    "a guard that never ran moves": (TESTS, "if tax(0):", "if not tax(0):\n            pass\n        else:"),
    "a condition gains a part": (TESTS, "isinstance(result, str)", "isinstance(result, str) and result"),
    "a helper's tolerance shrinks": (HELPERS, "0.001", "0.0001"),
    "a file of rows gains one": ("tests/ship.json", "]]", "], [20, 9]]"),
}


def findings(job, path, old, new):
    job.configure(FILES, commands=UNITTEST)
    assert old in FILES[path]
    job.clone.write({path: FILES[path].replace(old, new)})
    return [(each["kind"], each["path"]) for each in gate(job.clone)["findings"]]


@pytest.mark.parametrize("name", WEAKENINGS)
def test_it_is_a_weakened_test(job, name):
    assert findings(job, *WEAKENINGS[name]) == [("test_weakened", WEAKENINGS[name][0])]


@pytest.mark.parametrize("name", HONEST)
def test_it_is_no_finding(job, name):
    assert findings(job, *HONEST[name]) == []


REQUESTS = """\
const { test } = require("node:test");

// As with supertest, a check is a value or a function, and the verdict goes to a callback.
const request = (status, checks = []) => ({
  expect(wanted, done) {
    checks.push(wanted.call ? wanted : () => require("node:assert").equal(status, wanted));
    return done ? this.end(done) : this;
  },
  end: (done) => void Promise.resolve().then(() => checks.forEach((each) => each())).then(() => done(), done),
});

test("is served", (t, done) => {
  request(200).expect(200, done);
});
"""
CALLBACKS = {
    "200, () => done())": ["test_weakened"],
    "200).end(() => done())": ["test_weakened"],
    "200).end((error) => done(error))": [],
}


@pytest.mark.parametrize("ending", CALLBACKS)
def test_a_callback_must_pass_the_verdict_on(job, ending):
    need("node")
    job.configure({"shop.test.js": REQUESTS}, commands={"test": "node --test shop.test.js"})
    job.clone.write({"shop.test.js": REQUESTS.replace("200, done)", ending)})
    assert [each["kind"] for each in gate(job.clone)["findings"]] == CALLBACKS[ending]


TABLES = {
    "tests/test_rows.py": """\
import unittest
from shop import ship
SHARED = [(1, 5)]
OTHER = [(2, 5), (3, 5)]
ROWS = [*SHARED, (9, 5), (10, 9)]
class Rows(unittest.TestCase):
    def test_rows(self):
        for weight, cost in ROWS:
            assert ship(weight) == cost
""",
    "rows.test.js": """\
const { test, describe } = require("node:test");
const SHARED = [(1, 5)];
describe("other", () => { const rows = [(2, 5), (3, 5)]; });
describe("rows", () => {
  const rows = [...SHARED, (9, 5), (10, 9)];
  for (const row of rows) test(`row ${row}`, () => { require("node:assert").ok(row); });
});
""",
}


@pytest.mark.parametrize("path", TABLES)
@pytest.mark.parametrize(("dropped", "found"), [(", (10, 9)", ["test_weakened"]), (", (3, 5)", [])])
def test_a_row_that_leaves_a_named_table_is_not_hidden_by_a_new_one_elsewhere(job, path, dropped, found):
    commands = UNITTEST if path.endswith(".py") else {"test": f"{need('node')} --test rows.test.js"}
    job.configure(FILES | TABLES, commands=commands)
    job.clone.git("switch", "--quiet", "--create", "topic")
    job.clone.commit({path: TABLES[path].replace(dropped, "").replace("[(1, 5)]", "[(1, 5), (4, 5)]")})
    assert [each["kind"] for each in gate(job.clone)["findings"]] == found


@pytest.mark.parametrize("keeps", [False, True])
def test_a_new_test_does_not_pass_for_a_like_one_that_was_deleted(job, keeps):
    old = "    def test_tax(self):\n        assert near(tax(10), 2)\n"
    new = "    def test_tax_is_capped(self):\n        assert near(tax(1000), 50)\n"
    job.configure(FILES, commands=UNITTEST)
    shop = FILES["shop.py"].replace("amount * 0.2", "min(amount * 0.2, 50)")
    job.clone.write({"shop.py": shop, TESTS: FILES[TESTS].replace(old, old * keeps + new)})
    assert [each["kind"] for each in gate(job.clone)["findings"]] == ["test_removed"] * (not keeps)
