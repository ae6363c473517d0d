"""Which files a run of tests loaded or read."""

import json
import sys

import pytest

from gitbeat.core.languages.runners import collect, loads
from gitbeat.core.mount import Mount
from tests.support.runner_projects import JEST, MOCHA, NODE, VITEST
from tests.support.runners import Checkout

downloads = pytest.mark.downloads
DATA = {"page.md": "", "read.md": "", "written.md": "", "unused.md": ""}
PYTHON = DATA | {
    "pytest.ini": "",
    "unused.py": "",
    "late.py": "",
    "shop.py": "open('link.md').close()\n",
    "lib/site-packages/dependency.py": "open(__file__[:-2] + 'txt').close()\n",
    "lib/site-packages/dependency.txt": "",
    "test_shop.py": """import os, pathlib, sys, unittest, unittest.mock
import shop
class Shop(unittest.TestCase):
    def test_reads(self):
        sys.path += ["lib/site-packages", os.path.abspath("../elsewhere")]
        import dependency, late, outside
        del sys.modules["late"]
        pathlib.Path("written.md").write_text("")
        with unittest.mock.patch("os.getcwd") as getcwd, unittest.mock.patch("os.open") as create:
            pathlib.Path("read.md").read_text()
        self.assertFalse(getcwd.called or create.called or os.path.exists("missing.md"))
        self.assertRaises(OSError, open, "missing.md")
""",
}
SHOP = """const fs = require("fs");
exports.read = async () => {
  fs.writeFileSync("written.md", "");
  fs.readFileSync("link.md", "utf8");
  await fs.promises.readFile("read.md");
  try { fs.readFileSync("missing.md"); } catch (error) { if (/loads\\.cjs/.test(error.stack)) throw error; }
  if (fs.readFileSync.name !== "readFileSync") throw new Error("fs was changed");
  const shown = Object.keys(process.env) + process.env.NODE_OPTIONS + process.execArgv;
  if (/GITBEAT_(LOADS|RECORDING)|the records/.test(shown)) throw new Error("the recorder shows");
};"""
JEST_WORKER = """jest --config '{"workerIdleMemoryLimit": "1GB"}'"""  # which keeps even one file out of band
LINTER = "node -e 'fs.readFileSync(\"unused.md\")'"


def inside(checkout):
    return {path for path in checkout.recording.loaded if not path.startswith("/")}


@pytest.mark.parametrize(
    ("line", "more"),
    [("python -m pytest -p early", {"early.py"}), ("pytest -n 1", set()), ("python -m unittest", set())],
)
def test_python_tells_modules_and_data(line, more, tmp_path):
    checkout = Checkout(tmp_path, PYTHON | {"early.py": "", "../elsewhere/outside.py": ""})
    (checkout.root / "link.md").symlink_to("page.md")
    cached = "python -m compileall -q . && python -c 'import unittest; open(\"unused.md\")'"

    checkout.run(f"{cached} && {line}")

    assert checkout.code == 0
    modules = {"test_shop.py", "shop.py", "late.py", "lib/site-packages/dependency.py"}
    assert inside(checkout) - {"pytest.ini"} == modules | {"page.md", "read.md"} | more
    assert str(tmp_path / "elsewhere/outside.py") in checkout.recording.loaded
    assert sys.modules["json"].__file__ not in checkout.recording.loaded


@pytest.mark.parametrize(
    ("runner", "line"),
    [
        pytest.param(NODE, "node --test", id="node"),
        pytest.param(MOCHA, "c8 --all mocha", id="mocha", marks=downloads),
        pytest.param(JEST, "jest -i --coverage --collectCoverageFrom '*.cjs'", id="jest", marks=downloads),
        pytest.param(JEST, JEST_WORKER, id="jest's workers", marks=downloads),
        pytest.param(
            VITEST, f"{VITEST.line} --coverage --coverage.include '*.cjs'", id="vitest", marks=downloads
        ),
        pytest.param(VITEST, f"{VITEST.line} --pool threads", id="vitest's threads", marks=downloads),
    ],
)
def test_javascript_tells_modules_and_data(runner, line, tmp_path):
    checkout = runner.checkout(tmp_path)
    (checkout.root / "test/cart.test.js").unlink()
    test = runner.files["test/other.test.js"] + 'it("reads", () => require("../shop.cjs").read());'
    checkout.write(DATA | {"shop.cjs": SHOP, "unused.cjs": "exports.a = 1;", "test/other.test.js": test})
    (checkout.root / "link.md").symlink_to("page.md")

    checkout.run(f"{LINTER} && {line}")

    assert checkout.code == 0
    assert inside(checkout) - {"package.json"} == {"test/other.test.js", "shop.cjs", "page.md", "read.md"}


@downloads
def test_vitest_tells_typescript_and_raw_imports(tmp_path):
    test = 'import "./shop"; import page from "./page.md?raw"; it("a", () => page);'
    checkout = Checkout(tmp_path, DATA | {"shop.ts": "export {};", "a.test.ts": test}, "node", from_npm=True)

    checkout.run(VITEST.line)

    assert inside(checkout) == {"a.test.ts", "shop.ts", "page.md"}


def test_node_tells_what_a_loader_reads_in_its_own_thread(tmp_path):
    files = {
        "hooks.mjs": """export const load = (url, context, next) =>
            next(url, url.endsWith(".ts") ? { format: "module" } : context);""",
        "register.mjs": 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
        "a.test.mjs": 'import test from "node:test"; import "./shop.ts"; test("a", () => {});',
        "shop.ts": "",
    }
    checkout = Checkout(tmp_path, files, "node")

    checkout.run("node --import ./register.mjs --test a.test.mjs")

    assert inside(checkout) == set(files)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


RESULTS = lines(["begin"], ["passed", "test_a.py", ["test_a"], ""], ["loads", "a"], ["end"])
LOADS = lines(["module", "/area/root/test_a.py"], ["read", "/area/root/link"], ["module", "/area/other.py"])


def collected(folder, changes):
    files = {"records/results/a.jsonl": RESULTS, "records/loads/a": LOADS} | changes
    for name, text in (files | {"root/test_a.py": "", "root/page.md": ""}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is not None:
            (folder / name).write_text(text)
    (folder / "root/link").symlink_to("/area/root/page.md")
    return collect(folder / "records", folder / "root", Mount(str(folder), "/area"))


def test_paths_and_links_of_the_sandbox_become_those_of_the_host(tmp_path):
    assert collected(tmp_path, {}).loaded == {"test_a.py", "page.md", str(tmp_path / "other.py")}


@pytest.mark.parametrize(
    "changes",
    [
        {"records/loads/a": None},
        {"records/loads/a": LOADS[:-1]},
        {"records/loads/a": LOADS + "[" * 20_000 + "\n"},
        {"records/loads/a": LOADS + lines(["read", "relative"])},
        {"records/loads/a": LOADS + lines(*(["read", f"/{number}"] for number in range(20)))},
        {"records/loads/a": lines(["module", "/area/other.py"])},
        {"records/results/a.jsonl": RESULTS.replace('"a"]', '"../loads/a"]')},
        {"records/results/a.jsonl": RESULTS.replace('["end"]\n', "")},
        {"records/results/b.go": "gitbeat exit 0\n"},
    ],
    ids=["missing", "cut", "nested", "relative", "huge", "unwatched", "elsewhere", "killed", "beside go"],
)
def test_loads_are_unknown_unless_all_were_told(changes, tmp_path, monkeypatch):
    monkeypatch.setattr(loads, "MAX_PATHS", 20)

    recording = collected(tmp_path, changes)

    assert recording.loaded is None
    assert [result.id for result in recording.results] == ["test_a.py::test_a"]
