import json
import threading

import pytest

from gitbeat.bot.sandboxing import sandbox
from gitbeat.bot.settings import Settings
from gitbeat.core.config import load_config
from gitbeat.core.log.schemas import schemas
from gitbeat.core.plan.model import Criterion
from tests.support.clone import Clone
from tests.support.programs import need

PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
PYTEST = "import shop\n\n\ndef test_price():\n    assert shop.PRICE == 42\n"
UNITTEST = """\
import unittest

import shop


class Shop(unittest.TestCase):
    def test_price(self):
        self.assertEqual(shop.PRICE, 42)
"""
NODE_TEST = 'require("node:test")("price", () => require("assert").equal(require("../shop"), 42));\n'
RUST = "pub const PRICE: u8 = 42;\n\n#[test]\nfn test_price() {\n    assert_eq!(PRICE, 6 * 7);\n}\n"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    def make(files):
        made = Clone(tmp_path / "shop", files)
        monkeypatch.chdir(made.path)
        return made

    return make


def config(clone):
    return load_config((clone.path / ".gitbeat/config.yaml").read_bytes())


def node(scripts=None, **more):
    return json.dumps({"name": "shop", "version": "1.0.0", "scripts": scripts or {}, **more})


@pytest.mark.fast
def test_it_writes_the_files_and_says_what_it_guessed(repository):
    clone = repository({"pyproject.toml": PROJECT + "[tool.pytest]\n", "uv.lock": "", "CHANGELOG.md": ""})
    output = clone.gitbeat("init")
    folder = clone.path / ".gitbeat"
    assert (
        (folder / "config.yaml")
        .read_text()
        .startswith("# yaml-language-server: $schema=schemas/config.schema.json\n")
    )
    written = {file.name: file.read_bytes() for file in (folder / "schemas").iterdir()}
    assert written == {name: schemas()[name] for name in ("config.schema.json", "plan.schema.json")}
    assert config(clone).always_owned == ["uv.lock", "CHANGELOG.md"]
    ops = (folder / "OPS.md").read_text()
    assert config(clone).commands.test in ops and len(ops.splitlines()) < 30
    assert f"setup: {config(clone).commands.setup}  (from uv.lock)" in output
    assert "  # From uv.lock\n  setup: " in (folder / "config.yaml").read_text()
    assert output.splitlines()[-1].startswith("Next: ")


def test_it_says_when_git_would_ignore_its_files(clone):
    clone.commit({".gitbeat/config.yaml": None, ".gitignore": "/.*\n!/.gitignore\n"})
    assert "!/.gitbeat/" in clone.gitbeat("init")
    clone.write({".gitignore": "/.*\n!/.gitignore\n!/.gitbeat/\n"})
    assert "git ignores" not in clone.gitbeat("init")


def test_it_overwrites_nothing_and_works_from_a_subfolder(repository, monkeypatch):
    clone = repository(
        {".gitbeat/config.yaml": "mine: [", ".gitbeat/OPS.md": "mine", "go.mod": "", "a/b": ""}
    )
    monkeypatch.chdir(clone.path / "a")
    assert "Kept .gitbeat/config.yaml" in clone.gitbeat("init")
    assert clone.git("status", "--short", "--", ":/").split() == ["??", ".gitbeat/schemas/"]
    assert "Nothing was written" in clone.gitbeat("init")


def test_it_says_when_it_found_no_test_command_and_what_git_does_not_track(repository):
    clone = repository({})
    clone.write({"go.mod": ""})
    output = clone.gitbeat("init")
    assert "No test command was found" in output and "git does not track it: go.mod" in output
    assert config(clone) == load_config(None)


def test_an_error_names_its_fix(repository):
    clone = repository({".gitbeat": ""})
    assert "Make .gitbeat a writable folder" in clone.gitbeat("init", code=1)
    assert clone.git("status", "--short") == ""


def test_it_names_what_it_passed_over_left_out_and_could_not_start(repository):
    workflow = "on: push\njobs: {test: {services: {db: {image: mysql}}, steps: [run: npm test]}}"
    files = {".github/workflows/ci.yml": workflow, "package.json": node({"test": "mocha && karma start"})}
    clone = repository(files | {"pyproject.toml": "[", ".github/workflows/a.yml": "on: ["})
    output = clone.gitbeat("init")
    assert "Passed over .github/workflows/a.yml, which cannot be read" in output
    assert "Passed over pyproject.toml, which cannot be read" in output
    assert "Left out `karma start`, which needs a browser." in output
    assert "CI starts mysql" in output and config(clone).commands.services is None


@pytest.mark.parametrize(
    ("program", "files", "test_id"),
    [
        (
            "python3",
            {"shop.py": "PRICE = 42\n", "tests/test_shop.py": UNITTEST},
            "tests.test_shop.Shop.test_price",
        ),
        (
            "npm",
            {"shop.js": "module.exports = 42;", "test/a.js": NODE_TEST, "package.json": node()},
            "test/a.js",
        ),
        (
            "cargo",
            {"src/lib.rs": RUST, "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n'},
            "test_price",
        ),
        ("make", {"price": "42\n", "Makefile": "test:\n\tgrep 42 price\n"}, None),
        pytest.param(
            "python3",
            {
                "src/shop.py": "PRICE = 42\n",
                "tests/test_shop.py": PYTEST,
                "pyproject.toml": PROJECT + "[tool.ruff.format]\n",
            },
            "tests/test_shop.py::test_price",
            marks=pytest.mark.downloads,
        ),
    ],
    ids=["unittest", "node", "rust", "make", "pytest"],
)
def test_the_commands_pass_on_good_code_and_fail_on_bad(repository, program, files, test_id):
    need(program)
    clone = repository(files)
    clone.gitbeat("init")
    commands = config(clone).commands

    def run(line):
        return sandbox(Settings()).run(line, clone.path, timeout=300, cancel=threading.Event())

    tests = [commands.test]
    if test_id:
        tests.append(Criterion(id="a", statement="It costs 42.", verify=test_id).command(commands))
    for line in filter(None, [commands.setup, commands.format, commands.lint, *tests]):
        ran = run(line)
        assert ran.ok, ran.output
    name, code = next(iter(files.items()))
    clone.write({name: code.replace("42", "100")})
    assert [run(line).ok for line in tests] == [False] * len(tests)
