"""Changes that lose a test, honest changes that look like them, and plans that allow the loss."""

from types import SimpleNamespace

import pytest

from gitbeat.core.gate import tampering
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.clone import Clone

PY, JS, GO, RS = "tests/test_cart.py", "web/cart.test.ts", "cart_test.go", "src/lib.rs"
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
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-ra -m 'not slow'\"\n\n[tool.ruff]\nline-length = 99\n",
    "package.json": '{\n  "scripts": {\n    "test": "jest"\n  }\n}\n',
    "Makefile": "test:\n\tgo test ./...\n",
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
    "collect_ignore": ({"tests/conftest.py": 'collect_ignore = ["test_cart.py"]\n'}, "collect_ignore"),
    "hook": (
        {"conftest.py": "def pytest_collection_modifyitems(items):\n    items[:] = items[1:]\n"},
        "modifyitems",
    ),
    "jest ignores": (
        {"jest.config.js": 'module.exports = { testPathIgnorePatterns: ["<rootDir>/web/"] };'},
        "web",
    ),
    "vitest excludes": ({"vitest.config.ts": "export default { test: { exclude: ['**/cart.*'] } };"}, "cart"),
    "script ignores": (edit("package.json", "jest", "jest --testPathIgnorePatterns web"), "web"),
    "go -skip": (edit("Makefile", "./...", "-skip TestAdds ./..."), "TestAdds"),
    "cargo tests off": ({"Cargo.toml": "[lib]\ntest = false\n"}, "Cargo.toml"),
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
    "assertion moved to a helper": edit(PY, "assert cart.total() == 3", "totals_are(cart, 3)"),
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
    "linter ignores": above("pyproject.toml", "line-length", 'exclude = ["tests"]\nignore = ["E501"]'),
    "ignores a folder with no tests": edit("pyproject.toml", "-ra", "--ignore=build"),
    "testpaths with every test": above("pyproject.toml", "addopts", 'testpaths = ["tests"]'),
    "settings moved": {"pyproject.toml": "", "pytest.ini": "[pytest]\naddopts = -m 'not slow'\n"},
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


def lost(*change):
    return tampering.tampered(*change)[0]


def package(title="Change the cart", **prompt):
    return WorkPackage(
        id="WP01", title=title, scope="codebase-wide", prompt={"objective": "It works."} | prompt
    )


@pytest.mark.parametrize("name", LOSSES)
def test_a_lost_test_is_named(repository, name):
    files, told = LOSSES[name]

    assert told in "\n".join(lost(*changed(repository, files), package()))


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_change_passes(repository, name):
    assert lost(*changed(repository, HONEST[name]), package()) == []


@pytest.mark.parametrize(
    ("plan", "allowed"),
    [
        ({"title": "Remove test_adds"}, True),
        ({"objective": f"Sums are gone. Delete `{PY}`."}, True),
        ({"objective": "Drop test_adds, but keep test_empty."}, True),
        ({"objective": "Remove test_adds because it does not apply."}, True),
        ({"objective": "Remove the sums and test_adds without changing the rest."}, True),
        ({"steps": [{"id": "T1", "description": "Replace test_cart.py with a smaller file"}]}, True),
        ({"acceptance": [{"id": "A", "statement": f"{PY}::test_adds is skipped"}]}, True),
        ({"test_strategy": "test_adds"}, True),
        ({"test_strategy": f"See {PY}."}, True),
        ({"test_strategy": f"{PY}::test_empty goes."}, False),
        ({"test_strategy": "test_adds_twice and other/test_cart.py go."}, False),
        ({"objective": "Do not remove test_adds."}, False),
        ({"objective": "test_adds mustn't be skipped."}, False),
        ({"objective": "Fix the sum without deleting test_adds."}, False),
        ({"objective": "Remove the cache. test_adds passes."}, False),
        ({"objective": "Remove the cache so that test_adds passes."}, False),
        ({"objective": "Drop test_empty, but keep test_adds."}, False),
        ({"objective": "Remove old tests."}, False),
        ({"non_goals": ["Remove test_adds"]}, False),
        ({"acceptance": [{"id": "A", "statement": "Sums are removed", "verify": f"{PY}::test_adds"}]}, False),
    ],
)
def test_only_a_plan_that_says_so_allows_a_loss(repository, plan, allowed):
    found = lost(*changed(repository, edit(PY, ADDS, "")), package(**plan))

    assert (found == []) == allowed


@pytest.mark.parametrize(
    ("objective", "source", "allowed"),
    [
        ("Remove `rate`.", "def total():\n    return 0\n", True),
        ("The `tax` module and `rate` no longer exist.", None, True),
        ("Remove the default from `rate`.", "def rate(country):\n    return 7\n", False),
        ("Remove `total`.", "", False),
        ("Replace `rate` with `vat`.", "def vat(country):\n    return 19\n", False),
        ("Do not remove `rate`.", "", False),
        ("It works.", "", False),
    ],
)
def test_a_test_may_go_with_what_the_plan_removes(repository, objective, source, allowed):
    change = edit(PY, "    def test_rate(self):\n        assert rate('DE') == 19", "    pass")
    found = lost(*changed(repository, change | {"shop/tax.py": source}), package(objective=objective))

    assert (found == []) == allowed


@pytest.mark.parametrize(
    ("body", "then", "allowed"),
    [
        ("from shop.tax import vat", "", True),
        ("tax = 19", "", False),
        ("from shop.tax import vat", "@pytest.mark.skip\n{}", False),
    ],
)
def test_a_removed_module_excuses_only_the_deletion_of_a_test_that_imports_it(
    repository, body, then, allowed
):
    test = f"def test_old():\n    {body}\n    assert total()\n"
    store, _, base = changed(repository, {"tests/test_old.py": test})
    change = changed((store, base), {"shop/tax.py": None, "tests/test_old.py": then.format(test)})

    assert (lost(*change, package("Remove the `tax` module")) == []) == allowed


def test_the_summary_names_the_tests_and_the_way_out(repository):
    def result(files):
        store, base, tree = changed(repository, files)
        [only] = tampering.check(SimpleNamespace(store=store, base=base, tree=tree, package=package()))
        return only

    failed = result(edit(PY, ADDS, ""))

    assert (failed.check, failed.outcome, result({}).outcome) == ("tampering", "failed", "passed")
    assert f"`test_adds` in `{PY}`" in failed.summary
    assert "`test_strategy`" in failed.summary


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
    store, base, tree = changed(repository, {path: content})
    [result] = tampering.check(SimpleNamespace(store=store, base=base, tree=tree, package=package()))

    assert (result.outcome, result.summary) == ("skipped", f"not checked: `{path}` {why}")


def test_configuration_is_allowed_by_the_strategy_and_not_by_any_sentence_about_its_file(repository):
    change = changed(repository, edit("pyproject.toml", "-ra", "-k 'not adds'"))

    assert lost(*change, package("Remove a dependency from pyproject.toml"))
    assert not lost(*change, package(test_strategy="pyproject.toml deselects the sums."))
