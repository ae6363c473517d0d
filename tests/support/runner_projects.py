"""One tiny project for each known runner, with what must be recorded of it."""

from dataclasses import dataclass, field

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
GO = Runner(
    "go test -failfast ./...",
    "go",
    {
        "cart/cart_test.go": """package cart
import "testing"
func TestCart(t *testing.T) {
    t.Run("it fails", func(t *testing.T) { t.Error("no") })
    t.Run("it passes", func(t *testing.T) { t.Log("chatter"); print("no newline") })
}
func TestSkipped(t *testing.T) { t.Skip("later") }
func TestRow(t *testing.T) {
    for _, n := range []string{"1", "2"} {
        t.Run(n, func(t *testing.T) { if n != "1" { t.Fatal("not\\none") } })
    }
}
""",
        "cart/other_test.go": 'package cart\nimport "testing"\nfunc TestOther(t *testing.T) {}\n',
    },
    under("cart/cart_test.go", {"TestCart::it fails": "failed", "TestCart::it passes": "passed"})
    | under("cart/cart_test.go", {"TestCart": "failed", "TestSkipped": "skipped", "TestRow": "failed"})
    | under("cart/cart_test.go", {"TestRow/1": "passed", "TestRow/2": "failed"}),
    ("cart/other_test.go", "TestOther"),
    {"broken/broken_test.go": "package broken\nvar _ = missing\n"},
    """package cart
import ("os"; "os/exec"; "testing")
func TestOther(t *testing.T) { if exec.Command("sh", "-c", os.Getenv("INNER")).Run() != nil { t.Fail() } }
""",
    settings={"go.mod": "module example.invalid/shop\n\ngo 1.18\n"},
)
CARGO = Runner(
    "cargo test --offline",
    "cargo",
    {
        "src/lib.rs": "mod cart;\n#[test]\n#[ignore]\nfn skipped() {}\n",
        "src/cart.rs": """#[cfg(test)]
mod tests {
    #[test]
    fn fails() { println!("test printed ... ok"); panic!() }
    #[test]
    #[should_panic]
    fn passes() { panic!() }
}
""",
        "tests/other.rs": "#[test]\nfn other() {}\n",
    },
    under("src/cart.rs", {"tests::fails": "failed", "tests::passes": "passed"})
    | {"src/lib.rs::skipped": "skipped"},
    ("tests/other.rs", "other"),
    {"tests/broken.rs": "#[test]\nfn broken() { missing() }\n"},
    """#[test]
fn other() {
    let line = std::env::var("INNER").unwrap();
    assert!(std::process::Command::new("sh").args(["-c", &line]).status().unwrap().success());
}
""",
    settings={
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n',
        "Cargo.lock": 'version = 3\n[[package]]\nname = "shop"\nversion = "0.1.0"\n',
    },
)
RUNNERS = {
    "pytest": PYTEST,
    "unittest": UNITTEST,
    "node": NODE,
    "mocha": MOCHA,
    "jest": JEST,
    "vitest": VITEST,
    "go": GO,
    "cargo": CARGO,
}
