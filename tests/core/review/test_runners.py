"""The review's tests run under every runner that gitbeat knows. The reviewer is scripted."""

import sys

import pytest
import yaml

from tests.support.programs import need
from tests.support.review import point, review, shown
from tests.support.runners import node_modules

_JS = {"sum.js": "exports.total = (a, b) => a + b;\n", "package.json": "{}"}
_NEEDS = 'const assert = require("node:assert");\nconst { total } = require("../sum.js");\n'
_EXPECT = 'test("it", () => {\n  expect(CALL(2, 3)).toBe(VALUE);\n});\n'
_MODULE = {"sum.js": "export const total = (a, b) => a + b;\n", "package.json": '{"type": "module"}'}

# Each has its program, its command, its code, the path of a test, and the text of one.
RUNNERS = {
    "unittest": (
        None,
        f"{sys.executable} -m unittest",
        {"sum.py": "def total(a, b):\n    return a + b\n", "tests/__init__.py": ""},
        "tests/test_NAME.py",
        "import unittest\n\nfrom sum import total\n\n\nclass T(unittest.TestCase):\n"
        "    def test_it(self):\n        self.assertEqual(CALL(2, 3), VALUE)\n",
    ),
    "node": (
        "node",
        "node --test",
        _JS,
        "test/NAME.test.js",
        _NEEDS + 'require("node:test").test("it", () => {\n  assert.strictEqual(CALL(2, 3), VALUE);\n});\n',
    ),
    "mocha": (
        "node",
        "BIN/mocha",
        _JS,
        "test/NAME.js",
        _NEEDS + 'it("it", () => {\n  assert.strictEqual(CALL(2, 3), VALUE);\n});\n',
    ),
    "jest": ("node", "BIN/jest", _JS, "test/NAME.test.js", _NEEDS + _EXPECT),
    "vitest": (
        "node",
        "BIN/vitest run --globals",
        _MODULE,
        "test/NAME.test.js",
        'import { total } from "../sum.js";\n' + _EXPECT,
    ),
    "go": (
        "go",
        "go test ./...",
        {"sum.go": "package sum\n\nfunc total(a, b int) int { return a + b }\n", "go.mod": "module sum\n"},
        "NAME_test.go",
        'package sum\n\nimport "testing"\n\nfunc Test_NAME(t *testing.T) {\n'
        '\tif got := CALL(2, 3); got != VALUE { t.Errorf("got %d", got) }\n}\n',
    ),
    "cargo": (
        "cargo",
        "cargo test --offline",
        {
            "src/lib.rs": "pub fn total(a: i32, b: i32) -> i32 { a + b }\n",
            "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
            ".gitignore": "target\nCargo.lock\n",
        },
        "tests/NAME.rs",
        "use sum::total;\n\n#[test]\nfn it() {\n    assert_eq!(CALL(2, 3), VALUE);\n}\n",
    ),
}
_DOWNLOADED = ("mocha", "jest", "vitest")


@pytest.mark.parametrize(
    "name", [pytest.param(each, marks=[pytest.mark.downloads] * (each in _DOWNLOADED)) for each in RUNNERS]
)
def test_true_claims_are_told_from_false_ones(clone, models, name):
    program, line, code, path, text = RUNNERS[name]
    if program:
        need(program)
    if name in _DOWNLOADED:
        line = line.replace("BIN", str(node_modules() / ".bin"))

    def a_test(name, call, value):
        source = text.replace("NAME", name).replace("CALL", call).replace("VALUE", value)
        return path.replace("NAME", name), source

    config = {".gitbeat/config.yaml": yaml.safe_dump({"commands": {"test": line}, "untested_seconds": 0})}
    old, source = a_test("old", "total", "2")
    clone.commit(code | config | {old: source.replace("(2, 3)", "(2, 0)")})
    file = next(iter(code))
    clone.write({file: code[file].replace("a + b", "a + b * b")})
    claims = [
        point("related", *a_test("mistaken", "totl", "7")),
        point("regression", *a_test("broken", "total", "5")),
        point("regression", *a_test("holds", "total", "11")),
        point("regression", *a_test("never", "total", "7")),
        point("related", *a_test("sibling", "total", "7")),
    ]

    report = review(clone, models, *claims)

    assert shown(report) == {claims[1]["test"]["path"]: "regression", claims[4]["test"]["path"]: "related"}, (
        report["review"]
    )
    finding = next(each for each in report["findings"] if each["kind"] == "regression")
    assert "total(2, 3)" in finding["input"], finding["output"]
    assert "11" in finding["new"], finding["output"]


def test_a_runner_that_shows_only_its_exit_code_bears_out_no_claim(clone, models):
    clone.write({"greeting.txt": "hello\n"})

    report = review(clone, models, point("regression", "tests/new.sh", "grep -q helo greeting.txt\n"))

    assert not shown(report)
    assert "gives no result" in report["review"]["dropped"][0]
