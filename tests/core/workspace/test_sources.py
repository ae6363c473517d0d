"""What setup copied or built follows the tree, and an ordinary install is made once."""

import json
import sys
import threading
from dataclasses import replace

import pytest

from gitbeat.bot import sandboxing
from gitbeat.bot.settings import Settings
from gitbeat.core.config import Commands
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.reads import keeps_access_times
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Remote, Store
from gitbeat.core.workspace.worktree import Worktrees
from tests.support.programs import need
from tests.support.shop import gate

PARTS = {"parts/a": "a\n", "parts/b": "b\n", "tests/test_parts.py": ""}
JOIN = "mkdir -p ignored; cat parts/* > ignored/all"


class Bench:
    """Prepares edits of a project's first commit, and counts the runs of setup."""

    def __init__(self, shell):
        self.setups = 0
        self.shell = replace(shell, doing=self._count)

    def _count(self, what):
        self.setups += "commands.setup" in what

    def run(self, line, edits, **changes):
        shell = replace(self.shell, **changes)
        files = {path: text if text is None else text.encode() for path, text in edits.items()}
        failure = prepare(shell, shell.trusted, shell.worktree.store.with_files(shell.trusted, files))
        assert not failure, failure.output
        return shell.run(line).output.split()


@pytest.fixture
def bench(clone, tmp_path):
    if not keeps_access_times(tmp_path):
        pytest.skip("The temporary folder keeps no access times.")
    store = Store(tmp_path / "store", Remote(str(clone.path / ".git")))

    def make(files, **commands):
        store.fetch_commits(head=(head := clone.commit(files)))
        sandbox = sandboxing.sandbox(Settings())
        worktree = Worktrees(store, sandbox).take()
        return Bench(Shell(worktree, sandbox, Commands(**commands), threading.Event(), head, "one"))

    return make


@pytest.mark.parametrize("mode", ["none", "bubblewrap", "no access times"])
def test_a_product_follows_edited_added_and_deleted_sources(bench, request, monkeypatch, mode):
    if mode == "bubblewrap":
        request.getfixturevalue("walled")
    if mode == "no access times":
        monkeypatch.setattr("gitbeat.core.workspace.reads.keeps_access_times", lambda place: False)
    project = bench(PARTS, setup=f"git status; git describe --always --dirty; {JOIN}")
    for edits, parts in [({"parts/a": "x\n"}, "xb"), ({"parts/c": "c\n"}, "abc"), ({"parts/a": None}, "b")]:
        assert project.run("cat ignored/all", edits) == list(parts)
    others = {"greeting.txt": "", "tests/test_parts.py": "edited", "tests/test_new.py": ""}
    assert project.run("cat ignored/all", others) == ["a", "b"]
    assert project.setups == (5 if mode == "no access times" else 4)


def test_a_changes_product_serves_only_its_own_scope(bench):
    project = bench(PARTS, setup=JOIN)
    for scope, setups in [("one", 2), ("one", 2), ("other", 3)]:
        project.run("true", {"parts/a": "x"}, scope=scope)
        assert project.setups == setups


@pytest.mark.parametrize(("copy", "setups"), [("true", 1), ("cp ignored/all ignored/copy", 2)])
def test_an_edit_needs_no_setup_if_the_build_makes_every_product_again(bench, copy, setups):
    project = bench(PARTS, setup=f"{JOIN}; {copy}", build=JOIN)
    assert set(project.run("cat ignored/*", {"parts/a": "x\n"})) == {"x", "b"}
    assert project.setups == setups


def test_what_a_generator_writes_among_packages_follows_the_tree(bench):
    project = bench(PARTS, setup="mkdir node_modules; cat parts/* > node_modules/client")
    assert project.run("cat node_modules/client", {"parts/b": "x"}) == ["a", "x"]
    assert project.run("cat node_modules/client", {"parts/c": "c"}) == ["a", "b", "c"]


PACKAGE = {
    "pyproject.toml": """
        [project]
        name = "shop"
        readme = "README.md"
        dynamic = ["version"]
        [tool.setuptools]
        dynamic.version.attr = "shop.__version__"
        packages.find.include = ["shop*"]
    """,
    "shop/__init__.py": "__version__ = '1'\nRATE = 1\n",
}
SHOW = ".venv/bin/python -I -c 'import shop, importlib.metadata as m; print(shop.RATE, m.version(\"shop\"))'"


@pytest.mark.parametrize(("flag", "setups"), [("--editable", 1), ("", 2)])
def test_pip_installs_again_only_what_it_copies(bench, flag, setups):
    install = f"pip install --no-index --no-build-isolation --ignore-installed --prefix .venv {flag} ."
    setup = f"{sys.executable} -m venv --without-pip .venv && {sys.executable} -m {install}"
    project = bench(PACKAGE, setup=setup)
    edits = {"shop/__init__.py": "__version__ = '1'\nRATE = 2\n", "shop/new.py": "", "README.md": "New"}
    assert project.run(SHOW, edits) == ["2", "1"]
    assert project.run(SHOW, {"tests/test_new.py": ""}) == ["1", "1"]
    assert project.setups == setups
    if flag:
        assert project.run(SHOW, {"shop/__init__.py": "__version__ = '2'\nRATE = 1\n"}) == ["1", "2"]


def workspace(**library):
    return {
        ".gitignore": "node_modules\ndist\n",
        "package.json": json.dumps({"name": "shop", "workspaces": ["packages/*"]}),
        "packages/rate/package.json": json.dumps({"name": "rate", "version": "1.0.0", **library}),
        "packages/rate/src/index.js": "#!/usr/bin/env node\nexports.rate = (n) => n * 2;\n",
        "test/rate.test.js": rate_test(2, 4),
    }


def rate_test(given, expected):
    check = f"require('node:assert').equal(require('rate').rate({given}), {expected})"
    return f"require('node:test').test('rate of {given}', () => {{ {check}; }});\n"


NPM = "npm install --offline --no-audit --no-fund"


def test_a_workspace_that_is_only_linked_is_installed_once(bench):
    need("npm")
    project = bench(workspace(main="src/index.js", bin="src/index.js"), setup=NPM)
    edits = {"packages/rate/src/index.js": "exports.rate = 3", "packages/rate/new.js": "", "new.js": ""}
    assert project.run("node -p 'require(\"rate\").rate'", edits) == ["3"]
    assert project.setups == 1


def test_the_gate_tests_what_a_workspace_builds(clone):
    need("npm")
    files = workspace(
        main="dist/index.js", scripts={"prepare": "mkdir -p dist; sed 1d src/*.js > dist/index.js"}
    )
    config = {"commands": {"setup": NPM, "test": "node --test test/*.js"}}
    clone.commit(files | {".gitbeat/config.yaml": json.dumps(config)})
    clone.git("switch", "--create", "work")
    clone.write({"packages/rate/src/index.js": "\nexports.rate = (n) => n * 3;\n"})
    checks = gate(clone, code=1)["checks"]
    assert [each["check"] for each in checks if each["outcome"] == "failed"] == ["test"]
    fixed = "\nexports.rate = (n) => Math.abs(n) * 2;\n"
    clone.write({"packages/rate/src/index.js": fixed, "test/sign.test.js": rate_test(-1, 2)})
    assert gate(clone)["proof"] == "proved"
