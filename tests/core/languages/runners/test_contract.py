"""What every known runner must record, by running the real one."""

import json
from dataclasses import dataclass, field

import pytest

from gitbeat.core import languages
from tests.support.programs import need
from tests.support.runners import Checkout


@dataclass
class Runner:
    line: str  # stops at the first failure, where the runner can
    program: str | None
    files: dict[str, str]
    outcomes: dict[str, str]  # of `files`, by id
    other: tuple[str, str]  # the path and the name of a test that passes, alone in its file
    broken: dict[str, str]  # a file that cannot be loaded
    custom: str  # in place of the other file: its test runs the shell line in $INNER
    from_npm: bool = False
    not_inner: str = ""  # the arguments that keep it out of another project below it
    unloads_all: bool = False
    settings: dict[str, str] = field(default_factory=dict)

    def checkout(self, folder):
        return Checkout(folder, self.settings | self.files, self.program, self.from_npm)


def under(path, outcomes):
    return {f"{path}::{name}": outcome for name, outcome in outcomes.items()}


PYTEST = Runner(
    "pytest -x",
    None,
    {
        "test_cart.py": """import pytest
class TestCart:
    def test_fails(self): assert 0
    def test_passes(self): pass
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_expected(): assert 0
@pytest.mark.parametrize("n", [1, 2])
def test_row(n): assert n == 1
""",
        "test_other.py": "def test_other(): pass\n",
    },
    under("test_cart.py", {"TestCart::test_fails": "failed", "TestCart::test_passes": "passed"})
    | under("test_cart.py", {"test_skipped": "skipped", "test_expected": "skipped"})
    | under("test_cart.py", {"test_row[1]": "passed", "test_row[2]": "failed"}),
    ("test_other.py", "test_other"),
    {"test_broken.py": "import missing\n"},
    "import os\ndef test_other(): assert not os.system(os.environ['INNER'])\n",
    settings={"pytest.ini": ""},
)
UNITTEST = Runner(
    "python -m unittest -f",
    None,
    {
        "test_cart.py": """import unittest
class Cart(unittest.TestCase):
    def test_fails(self): self.fail()
    def test_passes(self): pass
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_row(self):
        for n in (2, 1):
            with self.subTest(n): self.assertEqual(n, 1)
""",
        "test_other.py": "import unittest\nclass Other(unittest.TestCase):\n    def test_other(self): pass\n",
    },
    under("test_cart.py::Cart", {"test_fails": "failed", "test_passes": "passed", "test_row": "failed"})
    | under("test_cart.py::Cart", {"test_skipped": "skipped", "test_expected": "skipped"}),
    ("test_other.py", "Other::test_other"),
    {"test_broken.py": "import missing\n"},
    """import os, unittest
class Other(unittest.TestCase):
    def test_other(self): assert not os.system(os.environ["INNER"])
""",
)


def javascript(line, header, expected, rows, title, not_inner, from_npm=True):
    cart = f"""{header}
describe("cart", () => {{
  it("fails", () => {{ throw new Error("no"); }});
  it('doesn\\'t fail', () => {{}});
}});
it.skip("skipped", () => {{}});
{expected}("expected", () => {{ throw new Error("no"); }});
{rows} => {{ if (n !== 1) throw new Error("no"); }});
"""
    inner = 'require("child_process").execSync(process.env.INNER)'
    return Runner(
        line,
        "node",
        {"test/cart.test.js": cart, "test/other.test.js": f'{header}\nit("other", () => {{}});'},
        under("test/cart.test.js", {"cart::fails": "failed", r"cart::doesn\'t fail": "passed"})
        | under("test/cart.test.js", {"skipped": "skipped", "expected": "skipped"})
        | under("test/cart.test.js", {f"{title}[row 1]": "passed", f"{title}[row 2]": "failed"}),
        ("test/other.test.js", "other"),
        {"test/broken.test.js": f'{header}\ndescribe("open", () => {{ require("./missing"); }});'},
        f"""{header}
it("other", async () => {{ await new Promise((go) => setTimeout(go, 200)); {inner}; }});""",
        from_npm,
        not_inner,
        settings={"package.json": "{}"},
    )


LOOP = ("for (const n of [1, 2]) it(`row ${n}`, ()", "row ${n}")
TABLE = ('it.each([1, 2])("row %i", (n)', "row %i")
NODE = javascript(
    "node --test", 'const { describe, it } = require("node:test");', "it.todo", *LOOP, " test/*", False
)
MOCHA = javascript("mocha --bail --timeout 0", "", "it.skip", *LOOP, "")
JEST = javascript("jest --bail -i --testTimeout 99000", "", "it.failing", *TABLE, " --roots test")
VITEST = javascript("vitest run --globals --bail 1 --testTimeout 0", "", "it.fails", *TABLE, " --dir test")
RUNNERS = {
    "pytest": PYTEST,
    "unittest": UNITTEST,
    "node": NODE,
    "mocha": MOCHA,
    "jest": JEST,
    "vitest": VITEST,
}


@pytest.fixture(
    params=[
        pytest.param(runner, id=name, marks=[pytest.mark.downloads] * runner.from_npm)
        for name, runner in RUNNERS.items()
    ]
)
def runner(request):
    return request.param


@pytest.fixture
def checkout(runner, tmp_path):
    return runner.checkout(tmp_path)


def test_each_test_is_recorded_past_a_failure_behind_make_under_the_name_in_its_source(runner, checkout):
    need("make")
    checkout.write({"Makefile": f".PHONY: test\ntest:\n\t{runner.line}\n"})
    before = checkout.files()

    assert checkout.run("make test") == runner.outcomes | {"::".join(runner.other): "passed"}
    assert checkout.code and checkout.recording.finished
    assert checkout.files() == before
    written = {
        (path, (*case.groups, case.name))
        for path, text in runner.files.items()
        for case in languages.tests_in(languages.read(path, text.encode()))
    }
    assert {result[:2] for result in checkout.recording.results} == written


def test_a_file_that_does_not_load_is_named_and_stops_no_other(runner, checkout):
    checkout.write(runner.broken)
    others = {} if runner.unloads_all else runner.outcomes | {"::".join(runner.other): "passed"}

    assert checkout.run(runner.line) == others | dict.fromkeys(runner.broken, "unloaded")
    assert checkout.code and checkout.recording.finished
    assert "missing" in checkout.output


def test_a_selection_is_honoured_behind_npm(runner, checkout):
    need("npm")
    checkout.write({"package.json": json.dumps({"scripts": {"test": runner.line}})})
    path, name = runner.other

    assert checkout.run("npm test", {path: [tuple(name.split("::"))]}) == {f"{path}::{name}": "passed"}
    assert checkout.code == 0 and checkout.recording.finished


def test_a_selection_that_is_all_for_another_runner_does_not_fail(runner, checkout):
    assert checkout.run(runner.line, {"spec/elsewhere_spec.rb": [("elsewhere",)]}) == {}
    assert checkout.code == 0 and checkout.recording.finished


def test_a_runner_that_a_test_starts_is_neither_recorded_nor_narrowed(runner, checkout):
    path, name = runner.other
    checkout.write({path: runner.custom})
    checkout.write({f"_inner/{file}": text for file, text in (runner.settings | runner.files).items()})
    # It fails only if the tests that were not selected are run.
    checkout.env["INNER"] = (
        f"cd '{checkout.root}/_inner' && unset NODE_TEST_CONTEXT CARGO_TARGET_DIR"
        f" && ! {runner.line} >../inner.log 2>&1"
    )
    line = runner.line + runner.not_inner

    assert checkout.run(line, {path: [tuple(name.split("::"))]}) == {f"{path}::{name}": "passed"}
    assert len(checkout.recording.results) == 1
    assert "fail" in (checkout.root / "inner.log").read_text().lower()


def test_a_killed_run_is_not_finished(runner, checkout):
    path, name = runner.other
    checkout.write({path: runner.custom})
    checkout.env["INNER"] = f"sleep 1; touch '{checkout.root}/hanging'; sleep 200"

    recording = checkout.kill(runner.line, once="hanging")

    assert not recording.finished
    assert f"{path}::{name}" not in {result.id for result in recording.results}
