"""What each language's queries read from valid source, however it is spelt."""

import subprocess
import sys

import pytest

from gitbeat.core import languages
from gitbeat.core.config import Config
from gitbeat.core.packet.risk import high_risk
from tests.support.project import plan

TESTS = {
    "test_new.py": (
        "type Pair[T] = tuple[T, T]\n\nclass TestBox[T]:\n    def test_a(self):\n"
        '        assert f"{d["k"]}"\n\n        def test_local(): ...\n',
        [("TestBox", "test_a")],
    ),
    "lib.rs": (
        'const Q: char = \'\\"\';\n/* a /* nested */ " */\nconst R: &str = r#"#[test] fn no() {}"#;\n'
        "mod tests { #[test]\n// why\nfn a() {} fn helper() {} }\n",
        [("tests", "a")],
    ),
    "a.test.js": (
        "const s = `${`it('no', f)`}`, r = x / 2 / '/';\ndescribe('b', () => { it('a', () => <p>don't</p>) })\n",
        [("b", "a")],
    ),
    "a.test.ts": (
        "const n = <number>x;\ntest.each<Row>([1])('a %d', async (x: number) => {});\n",
        [("a %d",)],
    ),
    "a_test.go": (
        "package a\nvar s = `\nfunc TestNo(t *testing.T) {}`\n"
        'func TestA(t *testing.T) { t.Run("b", func(t *testing.T) {}) }\n',
        [("TestA",), ("TestA", "b")],
    ),
    "CartTest.java": (
        'class CartTest { String s = """\n @Test void no() {}""";\n'
        "@Nested class B { @Test void a() {} void helper() {} } }",
        [("CartTest", "B", "a")],
    ),
}


@pytest.mark.parametrize("path", TESTS)
@pytest.mark.parametrize(
    "saved",
    [str.encode, lambda text: text.encode("utf-8-sig"), lambda text: text.replace("\n", "\r\n").encode()],
)
def test_tests_are_found_and_lookalikes_are_not(path, saved):
    text, expected = TESTS[path]
    source = languages.read(path, saved(text))

    assert source.problem is None
    assert [(*case.groups, case.name) for case in languages.tests_in(source)] == expected


def test_latin_1_in_a_string_or_a_comment_is_read():
    source = languages.read("test_a.py", "# é\ndef test_a():\n    assert f('é')\n".encode("latin-1"))

    assert (source.problem, len(languages.tests_in(source))) == (None, 1)


def test_deep_nesting_is_no_crash():
    source = languages.read("test_a.py", b"def test_a():\n    assert " + b"[" * 5000 + b"]" * 5000 + b"\n")

    assert [len(case.assertions) for case in languages.tests_in(source)] == [1]


@pytest.mark.parametrize("name", [each.replace("*", "") for each in languages.patterns("manifests").split()])
def test_there_is_one_list_of_manifests(name):
    assert "a list of dependencies" in high_risk([f"service/{name}"], Config())


@pytest.mark.parametrize("command", [["--help"], ["status", "job"], ["hooks", "run", "pre-commit"]])
def test_quick_commands_load_no_grammar(clone, monkeypatch, command):
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo hello > greeting.txt")
    clone.gitbeat("run", "--plan", clone.write_plan(plan()))
    clone.gitbeat("render")
    clone.git("add", "--all")
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gitbeat.bot.cli", *command],
        capture_output=True,
        text=True,
    )

    assert (ran.returncode, "click" in ran.stderr, "tree_sitter" in ran.stderr) == (0, True, False)
