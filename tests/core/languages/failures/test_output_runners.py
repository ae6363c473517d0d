"""Real runners on tiny projects, with noise before and after the one failure."""

import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from gitbeat.core.languages.failures.excerpt import failure_excerpt
from gitbeat.core.languages.failures.signature import signature
from gitbeat.core.languages.runners import ran_no_test
from tests.support.programs import need

PYTHON = """\
import os, sys, tempfile, time, unittest

def noise():
    for n in range(300):
        print(f"chatter {n} from {os.getpid()} at {time.time()} in {tempfile.gettempdir()}", file=sys.stderr)

class Cart(unittest.TestCase):
    def test_before(self):
        noise()

    def test_total(self):
        noise()
        self.assertEqual(GOT, 42)

    def test_trailing(self):
        noise()

    @unittest.skip("later")
    def test_skipped(self):
        self.fail()
"""
NODE = """\
const { test, describe } = require("node:test");
const assert = require("node:assert");
function noise() {
  for (let n = 0; n < 300; n++) console.log(`chatter ${n} from ${process.pid} at ${Date.now()}`);
}
test("before", noise);
describe("cart", () => {
  test("adds up the total", () => {
    assert.strictEqual(GOT, 42);
  });
});
test("trailing", noise);
test("skipped", { skip: true }, () => {});
for (let n = 0; n < 40; n++) test(`passes ${n}`, () => {});
"""
RUST = """\
#[cfg(test)]
mod tests {
    fn noise() {
        for n in 0..300 { println!("chatter {n} from {}", std::process::id()); }
    }
    #[test]
    fn before() { noise() }
    #[test]
    fn total() {
        noise();
        assert_eq!(GOT, 42);
    }
    #[test]
    fn trailing() { noise() }
    #[test]
    #[ignore]
    fn skipped() {}
}
"""
GO = """\
package cart

import ("fmt"; "os"; "testing"; "time")

func noise() {
	for n := 0; n < 300; n++ { fmt.Println("chatter", n, "from", os.Getpid(), "at", time.Now()) }
}
func TestBefore(t *testing.T) { noise() }
func TestTotal(t *testing.T) {
	if got := GOT; got != 42 {
		t.Errorf("got %d, want 42", got)
	}
}
func TestTrailing(t *testing.T) { noise() }
func TestSkipped(t *testing.T) { t.Skip("later") }
"""


@dataclass
class Runner:
    command: list[str]
    files: dict[str, str]
    test: str
    place: str
    one: str  # the arguments that select one test
    ran: str
    none: list[str]


def node(*options):
    files = {"cart.test.js": NODE, "other.test.js": 'require("node:test")("other", () => {});\n'}
    command = ["node", "--test", *options]
    return Runner(
        command,
        files,
        "adds up the total",
        "cart.test.js:9",
        "--test-name-pattern={}",
        "before",
        ["absent", "skipped"],
    )


RUNNERS = {
    "pytest": Runner(
        [sys.executable, "-m", "pytest", "-s"],
        {"test_cart.py": PYTHON},
        "test_total",
        "test_cart.py:13",
        "test_cart.py::Cart::{}",
        "test_before",
        ["test_skipped"],
    ),
    "unittest": Runner(
        [sys.executable, "-m", "unittest"],
        {"test_cart.py": PYTHON},
        "test_total",
        'test_cart.py", line 13',
        "test_cart.Cart.{}",
        "test_before",
        ["test_skipped"],
    ),
    "node-tap": node("--test-reporter=tap"),
    "node-spec": node("--test-reporter=spec"),
    "cargo": Runner(
        ["cargo", "test", "--offline"],
        {
            "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": RUST,
            "tests/other.rs": "#[test]\nfn other() {}\n",
        },
        "tests::total",
        "src/lib.rs:11",
        "{}",
        "before",
        ["absent", "skipped"],
    ),
    "go": Runner(
        ["go", "test", "-v", "./..."],
        {
            "go.mod": "module cart\n\ngo 1.18\n",
            "cart_test.go": GO,
            "bare/bare.go": "package bare\n",
            "other/other_test.go": 'package other\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n',
        },
        "TestTotal",
        "cart_test.go:11",
        "-run={}",
        "TestBefore",
        ["TestAbsent", "TestSkipped"],
    ),
}


class Project:
    def __init__(self, runner, folder, got="41", above=""):
        self.runner, self.folder = runner, folder
        for name, text in runner.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text((above if "GOT" in text else "") + text.replace("GOT", got))

    def run(self, *args, passes=False):
        program, *rest = self.runner.command
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        env |= {"CI": "1", "NO_COLOR": "1", "TERM": "dumb", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        env["RUST_BACKTRACE"] = "1"
        done = subprocess.run(
            [need(program), *rest, *args],
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert (done.returncode == 0) == passes, done.stdout
        return done.stdout


@pytest.fixture(scope="module", params=RUNNERS)
def project(request, tmp_path_factory):
    return Project(RUNNERS[request.param], tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def failure(project):
    return project.run()


@pytest.mark.parametrize("limit", [3000, 800])
def test_the_excerpt_has_the_test_its_values_and_its_place(project, failure, limit):
    part = failure_excerpt(failure, limit)

    assert len(part) <= limit < len(failure)
    assert project.runner.test in part
    assert project.runner.place in part
    assert any("41" in line and "/" not in line for line in part.splitlines())
    assert any("42" in line and "/" not in line for line in part.splitlines())
    assert not [
        noise for noise in ("chatter", "node:internal", "/rustc/", "core::", "passes 3") if noise in part
    ]


def test_the_signature_follows_the_failure_and_not_the_run(project, failure, tmp_path_factory):
    moved = Project(project.runner, tmp_path_factory.mktemp("second"), above="\n\n\n").run()
    changed = Project(project.runner, tmp_path_factory.mktemp("third"), got="40").run()

    assert moved != failure
    assert signature(moved) == signature(failure) != signature(changed)
    # The log keeps only the excerpt, so that must be enough to compare.
    assert (
        signature(failure_excerpt(moved))
        == signature(failure_excerpt(failure))
        != signature(failure_excerpt(changed))
    )


def test_running_nothing_is_told_from_running_one_test(project):
    runner = project.runner
    outputs = {name: project.run(runner.one.format(name), passes=True) for name in [runner.ran, *runner.none]}

    assert [name for name, output in outputs.items() if ran_no_test(output)] == runner.none


@pytest.mark.parametrize(
    ("name", "got", "told"),
    [
        ("pytest", "41 41", ["test_cart.py", "line 13", "SyntaxError"]),
        ("unittest", "41 41", ["test_cart.py", "line 13", "SyntaxError"]),
        ("node-tap", "41 41", ["cart.test.js:9", "SyntaxError"]),
        ("node-spec", "41 41", ["cart.test.js:9", "SyntaxError"]),
        ("cargo", "missing", ["src/lib.rs:11", "cannot find value `missing`"]),
        ("go", "missing", ["cart_test.go:10", "undefined: missing"]),
    ],
)
def test_code_that_does_not_compile_is_told_by_its_error(tmp_path, name, got, told):
    part = failure_excerpt(Project(RUNNERS[name], tmp_path, got).run())

    assert [words for words in told if words not in part] == [], part
    assert not [noise for noise in ("node:internal", "_pytest", "importlib", "unittest/") if noise in part]
