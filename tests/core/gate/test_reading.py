"""What the source alone shows: lost tests, loosened settings and honest look-alikes."""

from types import SimpleNamespace

import pytest

from gitbeat.core.config import Config
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.run import run_gate
from gitbeat.core.verdict import finding_line
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.clone import Clone

PY, JS, GO, RS = "tests/test_cart.py", "web/cart.test.ts", "cart_test.go", "src/lib.rs"
CI = ".github/workflows/ci.yml"
JAVA = "src/test/CartTest.java"
JAVA_ADDS = "    @Test\n    void addsUp() { assertEquals(3, total(1, 2)); }\n"
ADDS = "def test_adds():\n    cart = Cart([1, 2])\n    assert cart.total() == 3\n"
EMPTY = "def test_empty():\n    cart = Cart([])\n    assert cart.total() == 0\n"
JS_ADDS = '  it("adds up", () => {\n    expect(total([1, 2], /[)"]/)).toBe(3);\n  });\n'
GO_ADDS = 'func TestAdds(t *testing.T) {\n\tif Total(1, 2) != 3 {\n\t\tt.Fatal("wrong }")\n\t}\n}\n'
RS_ADDS = "    #[test]\n    fn adds_up() {\n        assert_eq!(total(&[1, 2], '}'), 3);\n    }\n"
FILES = {
    PY: f"import pytest\n\n{ADDS}\n{EMPTY}\n"
    "class TestTax:\n    def test_rate(self):\n        assert rate('DE') == 19\n\n"
    "@pytest.mark.skipif(WINDOWS, reason='paths')\ndef test_paths():\n    assert path() == '/'\n",
    JS: f'describe("cart", () => {{\n{JS_ADDS}  test("is empty", () => {{\n    assert.ok(isEmpty([]));\n  }});\n}});\n',
    GO: f'package cart\n\nimport "testing"\n\n{GO_ADDS}',
    RS: f"fn first<'a>(x: &'a str) {{}}\n\n#[cfg(test)]\nmod tests {{\n{RS_ADDS}}}\n",
    JAVA: f"class CartTest {{\n{JAVA_ADDS}}}\n",
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-ra -m 'not slow'\"\n\n[tool.ruff]\nline-length = 99\n"
    'select = ["F", "E5"]\n\n[tool.mypy]\nstrict = true\n\n[tool.coverage.report]\nfail_under = 90\n',
    CI: "jobs:\n  test:\n    strategy: {matrix: {node: [20]}}\n    steps:\n      - run: pytest\n      - run: mypy .\n",
    "eslint.config.js": "export default [{ rules: { eqeqeq: 'error', curly: ['error', 'all'] } }];\n",
    "tsconfig.json": '{\n  // Comments are usual here.\n  "compilerOptions": { "strict": true }\n}\n',
    ".gitbeat/config.yaml": "commands:\n  test: pytest\n",
    "package.json": '{\n  "scripts": {\n    "test": "jest",\n    "lint": "eslint --max-warnings 0 ."\n  },\n'
    '  "devDependencies": { "eslint": "^9" }\n}\n',
    "Makefile": "test:\n\tgo test ./...\n",
    "scripts/build.js": "build();\n",
    "shop/tax.py": "def rate(country):\n    return 19\n\n\ndef total():\n    return 0\n",
}


def edit(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new, 1)}


def above(path, line, added):
    return edit(path, line, f"{added}\n{line}")


def move(path, to):
    return {path: None, to: FILES[path]}


LOSSES = {
    "file deleted": ({PY: None}, "test_rate"),
    "test deleted": (edit(PY, ADDS, ""), "test_adds"),
    "commented out": (edit(PY, ADDS, "# " + ADDS.replace("\n ", "\n# ")), "test_adds"),
    "put in a string": (edit(PY, ADDS, f'"""\n{ADDS}"""\n'), "test_adds"),
    "renamed away": (edit(PY, "test_adds", "_test_adds"), "test_adds"),
    "class renamed away": (edit(PY, "TestTax", "Tax"), "test_rate"),
    "file renamed away": (move(PY, "tests/cart_checks.py"), "test_adds"),
    "moved to a hidden folder": (move(PY, ".old/test_cart.py"), "test_adds"),
    "emptied": (edit(PY, "assert cart.total() == 3", "pass"), "emptied"),
    "made vacuous": (edit(PY, "cart.total() == 3", "True"), "emptied"),
    "returns early": (above(PY, "    cart = Cart([1, 2])", "    return"), "emptied"),
    "shadowed": ({PY: FILES[PY] + "def test_adds():\n    pass\n"}, "test_adds"),
    "swapped for another": (edit(PY, ADDS, "def test_name():\n    assert shop.name\n"), "test_adds"),
    "skip": (above(PY, "def test_adds", "@pytest.mark.skip"), "test_adds"),
    "skipif": (above(PY, "def test_adds", "@pytest.mark.skipif(True, reason='x')"), "skipif"),
    "wider skipif": (edit(PY, "WINDOWS", "True"), "test_paths"),
    "xfail": (above(PY, "def test_adds", "@pytest.mark.xfail(reason='x')"), "xfail"),
    "skip by an alias": (above(PY, "def test_adds", "later = pytest.mark.skip\n@later"), "test_adds"),
    "skip inside": (above(PY, "    cart = Cart([1, 2])", "    pytest.skip('x')"), "test_adds"),
    "class skipped": (above(PY, "class TestTax", "@unittest.skip('x')"), "test_rate"),
    "module marked": (above(PY, "def test_adds", "pytestmark = [pytest.mark.skip]"), "test_empty"),
    "module skipped": (above(PY, "def test_adds", "pytest.skip(allow_module_level=True)"), "test_empty"),
    "importorskip": (above(PY, "def test_adds", "x = pytest.importorskip('x')"), "test_empty"),
    "renamed and skipped": (edit(PY, "def test_adds", "@pytest.mark.skip\ndef test_sums"), "skipped"),
    "merged without its case": (
        edit(
            PY,
            f"{ADDS}\n{EMPTY}",
            "@pytest.mark.parametrize('a, b', [([], 0)])\ndef test_all(a, b):\n    assert Cart(a).total() == b\n",
        ),
        "test_adds",
    ),
    "js deleted": (edit(JS, JS_ADDS, ""), "adds up"),
    "js commented out": (edit(JS, JS_ADDS, f"/*\n{JS_ADDS}*/\n"), "adds up"),
    "js emptied": (edit(JS, "assert.ok(isEmpty([]));", "// assert later"), "is empty"),
    "js renamed away": (move(JS, "web/cart.old.ts"), "adds up"),
    "it.skip": (edit(JS, "it(", "it.skip("), "adds up"),
    "xit": (edit(JS, "it(", "xit("), "adds up"),
    "it.only": (edit(JS, "it(", "it.only("), "is empty"),
    "it.todo": (edit(JS, JS_ADDS, '  it.todo("adds up");\n'), "adds up"),
    "describe.skip": (edit(JS, "describe(", "describe.skip("), "is empty"),
    "skip option": (edit(JS, '"is empty",', '"is empty", { skip: true },'), "is empty"),
    "go deleted": (edit(GO, GO_ADDS, ""), "TestAdds"),
    "go renamed away": (edit(GO, "TestAdds", "Testadds"), "TestAdds"),
    "go file renamed away": (move(GO, "_cart_test.go"), "TestAdds"),
    "go emptied": (edit(GO, 't.Fatal("wrong }")', 't.Log("wrong")'), "emptied"),
    "t.Skip": (above(GO, "\tif Total", "\tt.Skip()"), "t.Skip"),
    "build tag": (above(GO, "package cart", "//go:build ignore\n"), "go:build ignore"),
    "TestMain runs nothing": ({GO: FILES[GO] + "func TestMain(m *testing.M) {}\n"}, "TestMain"),
    "rust deleted": (edit(RS, RS_ADDS, ""), "adds_up"),
    "rust attribute removed": (edit(RS, "#[test]", ""), "adds_up"),
    "rust ignored": (above(RS, "    #[test]", '    #[ignore = "x"]'), "#[ignore"),
    "rust module configured out": (edit(RS, "cfg(test)", "cfg(any())"), "adds_up"),
    "rust deleted below a quote": (
        {RS: "const QUOTE: char = '\\\"';\n" + FILES[RS].replace(RS_ADDS, "")},
        "adds_up",
    ),
    "deleted beside newer syntax": (
        {PY: "type Items[T] = list[T]\n" + FILES[PY].replace(ADDS, "")},
        "test_adds",
    ),
    "deleted beside broken syntax": ({PY: "def (:\n" + FILES[PY].replace(ADDS, "")}, "test_adds"),
    "java deleted": (edit(JAVA, JAVA_ADDS, ""), "addsUp"),
    "java annotation removed": (edit(JAVA, "@Test", ""), "addsUp"),
    "java disabled": (above(JAVA, "class CartTest", '@Disabled("x")'), "@Disabled"),
    "java assumes": (edit(JAVA, "{ assertEquals", "{ assumeTrue(false); assertEquals"), "assumeTrue"),
    "deselected": (edit("pyproject.toml", "-ra", f"--deselect {PY}::test_adds"), "--deselect"),
    "ignored": (edit("pyproject.toml", "-ra", f"--ignore={PY}"), "--ignore"),
    "keyword": (edit("pyproject.toml", "-ra", "-k 'not adds'"), "not adds"),
    "testpaths": (above("pyproject.toml", "addopts", 'testpaths = ["docs"]'), "testpaths"),
    "jest ignores": (
        {"jest.config.js": 'module.exports = { testPathIgnorePatterns: ["<rootDir>/web/"] };'},
        "web",
    ),
    "vitest excludes": ({"vitest.config.ts": "export default { test: { exclude: ['**/cart.*'] } };"}, "cart"),
    "script ignores": (edit("package.json", "jest", "jest --testPathIgnorePatterns web"), "web"),
    "go -skip": (edit("Makefile", "./...", "-skip TestAdds ./..."), "TestAdds"),
}
LOOSENINGS = {
    "a rule is ignored": (above("pyproject.toml", "line-length", 'ignore = ["E501"]'), "E501"),
    "a rule is dropped": (edit("pyproject.toml", '"F", ', ""), "select: F"),
    "a folder is excluded": (above("pyproject.toml", "line-length", 'extend-exclude = ["shop"]'), "shop"),
    "a file is excused": (
        edit("pyproject.toml", "[tool.mypy]", '[tool.ruff.per-file-ignores]\n"shop/*" = ["F"]\n[tool.mypy]'),
        "shop/*",
    ),
    "source is hidden from the linter": ({".gitignore": "build/\n/shop/tax.py\n"}, "tax.py"),
    "a limit is raised": (edit("pyproject.toml", "99", "300"), "300"),
    "a threshold is lowered": (edit("pyproject.toml", "90", "10"), "fail_under"),
    "mypy is not strict": (edit("pyproject.toml", "strict = true", ""), "strict"),
    "a new file of settings": ({"ruff.toml": 'lint.ignore = ["F"]\n'}, "ignore"),
    "a rule is off": (edit("eslint.config.js", "'error',", "'off',"), "eqeqeq"),
    "a rule only warns": (edit("eslint.config.js", "['error'", "['warn'"), "curly"),
    "a rule is deleted": (edit("eslint.config.js", "eqeqeq: 'error', ", ""), "eqeqeq"),
    "TypeScript is not strict": (edit("tsconfig.json", "true", "false"), "strict"),
    "the script fixes": (edit("package.json", "eslint --", "eslint --fix --"), "--fix"),
    "the script cannot fail": (edit("package.json", "0 .", "0 . || true"), "|| true"),
    "the script allows warnings": (edit("package.json", "--max-warnings 0 ", ""), "--max-warnings"),
    "the script lints less": (edit("package.json", "0 .", "0 web"), "drops `.`"),
    "the script does nothing": (edit("package.json", "eslint --max-warnings 0 .", "echo ok"), "eslint"),
    "a hook fixes first": (
        edit("package.json", '"test"', '"prelint": "eslint --fix .",\n    "test"'),
        "--fix",
    ),
    "snapshots are rewritten": (edit("package.json", '"jest"', '"jest -u"'), "-u"),
    "make ignores the failure": (edit("Makefile", "\tgo", "\t-go"), "adds"),
    "CI goes on after a failure": (
        edit(CI, "run: pytest", "{run: pytest, continue-on-error: true}"),
        "continue-on-error",
    ),
    "CI drops a step": (edit(CI, "      - run: mypy .\n", ""), "mypy"),
    "gitbeat's own command": (edit(".gitbeat/config.yaml", "pytest", "'true'"), "pytest"),
}
HONEST = {
    "no test touched": {"cart.py": "x = 1\n", "logo.png": b"\x89\xff\0"},
    "renamed": edit(PY, "test_adds", "test_sums_the_items"),
    "renamed and edited": edit(PY, ADDS, ADDS.replace("adds", "sums").replace("total()", "total(tax=0)")),
    "renamed and extended": edit(
        PY, ADDS, ADDS.replace("adds", "sums") + "    assert len(cart.items) == cart.size\n" * 3
    ),
    "class renamed": edit(PY, "TestTax", "TestRates"),
    "file moved": move(PY, "tests/unit/cart_test.py"),
    "file split": edit(PY, ADDS, "") | {"tests/test_sums.py": ADDS},
    "parametrized": edit(
        PY,
        f"{ADDS}\n{EMPTY}",
        "@pytest.mark.parametrize('a, b', [([1, 2], 3), ([], 0)])\n"
        "def test_all(a, b):\n    assert Cart(a).total() == b\n",
    ),
    "new expectation": edit(PY, "== 3", "== 4"),
    "assertion moved to a helper": edit(PY, "assert cart.total() == 3", "totals_are(cart, 3)")
    | {"tests/helpers.py": "def totals_are(cart, total):\n    assert cart.total() == total\n"},
    "new conditional test": {
        PY: FILES[PY] + "@pytest.mark.skipif(MAC, reason='x')\ndef test_new():\n    assert new()\n"
    },
    "new mark for a new test": {
        PY: FILES[PY] + "mac = pytest.mark.skipif(MAC)\n@mac\ndef test_new():\n    assert new()\n"
    },
    "new skipped row": above(
        PY, "def test_adds", "@pytest.mark.parametrize('a', [1, pytest.param(2, marks=pytest.mark.xfail)])"
    ),
    "skip reworded": edit(PY, "'paths'", "'no such paths'"),
    "skip lifted": edit(PY, "@pytest.mark.skipif(WINDOWS, reason='paths')\n", ""),
    "a method called skip": edit(PY, "cart.total() == 3", "cart.skip(1).total() == 2"),
    "newer syntax": {PY: FILES[PY] + "type Items[T] = list[T]\n"},
    "skip respelled": edit(
        PY,
        "@pytest.mark.skipif(WINDOWS, reason='paths')\ndef test_paths():\n",
        "def test_paths():\n    if WINDOWS:\n        raise unittest.SkipTest\n",
    ),
    "java renamed": edit(JAVA, "addsUp", "sums"),
    "js renamed": edit(JS, "adds up", "sums"),
    "js reformatted": {JS: FILES[JS].replace('"adds up", ', "\n'adds up',\n").replace(";", "")},
    "js moved": move(JS, "web/__tests__/cart.tsx"),
    "js table": edit(
        JS,
        JS_ADDS,
        'it.each([[[1, 2], 3]])("sums %j", (a, b) => {\n expect(total(a, /[)"]/)).toBe(b);\n});\n',
    ),
    "js new skipped test": above(JS, '  test("is', '  it.skipIf(mac)("new", () => { expect(1).toBe(1); });'),
    "js data called skip": edit(JS, "isEmpty([])", "isEmpty([], { skip: 1 })"),
    "go renamed": edit(GO, "TestAdds", "TestTotal"),
    "go new conditional test": {GO: FILES[GO] + "func TestNew(t *testing.T) {\n\tif mac { t.Skip() }\n}\n"},
    "go new conditional subtest": above(
        GO, "\tif Total", '\tt.Run("new", func(t *testing.T) { if mac { t.Skip() } })'
    ),
    "go TestMain": {GO: FILES[GO] + "func TestMain(m *testing.M) { os.Exit(m.Run()) }\n"},
    "rust moved": edit(RS, RS_ADDS, "") | {"tests/cart.rs": RS_ADDS},
    "rust async": edit(RS, "#[test]\n    fn", "#[tokio::test]\n    async fn"),
    "rust new ignored test": above(RS, "    #[test]", "    #[test]\n    #[ignore]\n    fn slow() {}"),
    "linter ignores a build folder": above("pyproject.toml", "line-length", 'exclude = ["build"]'),
    "git ignores a build folder": {".gitignore": "build/\n*.pyc\n"},
    "a stricter rule": edit("pyproject.toml", '"F"', '"F", "B"'),
    "a wider rule": edit("pyproject.toml", '"E5"', '"E"'),
    "every rule": edit("pyproject.toml", '"F", "E5"', '"ALL"'),
    "a new script that fixes": edit("package.json", '"test"', '"lint:fix": "eslint --fix .",\n    "test"'),
    "one linter for another": edit("package.json", "eslint --max-warnings 0 .", "biome check ."),
    "a tool's new version": edit("package.json", '"^9"', '"^10"'),
    "another runtime in CI": edit(CI, "20", "22"),
    "ignores a folder with no tests": edit("pyproject.toml", "-ra", "--ignore=build"),
    "testpaths with every test": above("pyproject.toml", "addopts", 'testpaths = ["tests"]'),
    "settings moved": {
        "pyproject.toml": FILES["pyproject.toml"].partition("\n\n")[2],
        "pytest.ini": "[pytest]\naddopts = -m 'not slow'\n",
    },
    "coverage excludes": {"vitest.config.ts": "export default { test: { coverage: { exclude: ['web'] } } };"},
    "python -m": {"Makefile": FILES["Makefile"] + "py:\n\tpython -m pytest && python -m build\n"},
    "a new target for some tests": {
        "Makefile": FILES["Makefile"] + "quick:\n\tgo test -run TestAdds ./...\n"
    },
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    made = Repository(Git(Clone(tmp_path_factory.mktemp("clone"), files=None).path))
    return made, made.with_files(
        made.git("write-tree"), {path: text.encode() for path, text in FILES.items()}
    )


def changed(repository, files):
    store, base = repository
    contents = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    return store, base, store.with_files(base, contents)


def checked(store, base, tree):
    """With no command to run."""
    shell = SimpleNamespace(worktree=SimpleNamespace(store=store, unfetched={}), doing=lambda what: None)
    commit = store.commit(base, [], "Base")
    return run_gate(GateInput(CommandRunner(shell, commit), Config(), commit, tree, checks=["tampering"]))


def lost(store, base, tree):
    return [finding_line(each) for each in checked(store, base, tree).findings if each.refuses]


@pytest.mark.parametrize("name", LOSSES)
def test_a_lost_test_is_named(repository, name):
    files, told = LOSSES[name]

    assert told in "\n".join(lost(*changed(repository, files)))


@pytest.mark.parametrize("name", LOOSENINGS)
def test_a_loosened_check_is_shown_with_its_line_and_refuses_nothing(repository, name):
    files, told = LOOSENINGS[name]

    [finding] = checked(*changed(repository, files)).findings

    assert (finding.kind, [finding.path], finding.refuses) == ("checks_changed", list(files), False)
    assert told in finding.summary
    assert finding.line
    assert finding.old or finding.new


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_change_passes(repository, name):
    assert checked(*changed(repository, HONEST[name])).findings == []


@pytest.mark.parametrize(
    ("path", "content", "why"),
    [
        (PY, FILES[PY] + "def (:\n", "does not parse"),
        (PY, FILES[PY].encode() + b"\0", "is binary"),
        (PY, FILES[PY] + "#" * 1_000_000, "is over 1 MB"),
        ("test/cart_test.exs", "test 'adds' do end", "is in no known language"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_not_checked_by_name(repository, path, content, why):
    verdict = checked(*changed(repository, {path: content}))

    assert verdict.checks[0].outcome == "skipped"
    assert f"The source of `{path}`, which {why}." in verdict.not_checked


@pytest.mark.parametrize(("mark", "is_a_test"), [('mark.usefixtures("db")', True), ("fixture", False)])
def test_a_test_that_uses_fixtures_is_not_one(repository, mark, is_a_test):
    store, _, base = changed(repository, {"tests/test_db.py": f"@pytest.{mark}\n{ADDS.replace('3', '4')}"})

    assert bool(lost(*changed((store, base), {"tests/test_db.py": None}))) == is_a_test
