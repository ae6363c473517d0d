import os
import re

import pytest
from markdown_it import MarkdownIt

from gitbeat.core.config import Config
from gitbeat.core.packet.pack.build import build_pack
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import tokens
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository

SLUG = {
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "src/shop/__main__.py": "print('shop')\n",
    "src/shop/slug.py": "def slugify(text):\n    return text\n",
    "src/shop/pages.py": "from .slug import slugify\n\n\ndef url(page):\n    return slugify(page)\n",
    "src/shop/prose.py": "# A slug comes from slugify.\nimport other.slug\n",
    "tests/test_slug.py": "from shop.slug import slugify\n\n\ndef test_it():\n    assert slugify('a')\n",
}


@pytest.fixture
def pack_of(tmp_path):
    """Builds a pack from a bare repository of these files, and holds it to the budget."""
    git = Git(tmp_path, {"GIT_LITERAL_PATHSPECS": "1"})
    git("init", "--bare")

    def build(files, *owned, title="Fix it", verify=None, protected=(), links=(), **fields):
        stream = b"commit refs/heads/main\ncommitter m <m@example.invalid> 0 +0000\ndata 0\n"
        for path, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            quoted = b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
            mode = b"120000" if path in links else b"100644"
            stream += b'M %s inline "%s"\ndata %d\n%s\n' % (mode, quoted, len(data), data)
        git("fast-import", "--force", stdin=stream)
        prompt = {"objective": title, "acceptance": [{"id": "AC-01", "statement": "So.", "verify": verify}]}
        package = WorkPackage(id="WP01", title=title, owned_files=list(owned), prompt=prompt, **fields)
        pack = build_pack(Repository(git), "main", package, Config(protected=list(protected)).protected_among)
        assert tokens(pack.text) <= 3000
        return pack

    return build


def reasons(pack):
    return {file.path: file.reason for file in pack.files}


def shown(pack, path):
    return next(file.shown for file in pack.files if file.path == path)


def filler(name, count=600):
    return "".join(f"def {name}_{number}(value):\n    return value + {number}\n\n" for number in range(count))


def test_owned_files_come_first_then_tests_callers_entry_points_and_configuration(pack_of):
    pack = pack_of(SLUG, "src/shop/slug.py")
    assert list(reasons(pack).items()) == [
        ("src/shop/slug.py", "owned"),
        ("tests/test_slug.py", "tests src/shop/slug.py"),
        ("src/shop/pages.py", "uses src/shop/slug.py"),
        ("src/shop/__main__.py", "entry point"),
        ("pyproject.toml", "configuration"),
    ]
    assert all(SLUG[file.path] in pack.text for file in pack.files)


LANGUAGES = {
    "Python through a package": {
        "owned:lib/_fold.py": "def fold(text): ...\n",
        "test:tests/test_api.py": "import lib\nassert lib.fold('a')\n",
        "caller:app/view.py": "from lib import (\n    other,\n    fold,\n)\n",
        "decoy:app/paper.py": "from origami import fold\n",
    },
    "Python named like the standard library": {
        "owned:app/json.py": "def dumps(value): ...\n",
        "caller:app/view.py": "from . import json\n",
        "decoy:app/store.py": "import json\njson.dumps(1)\n",
    },
    "TypeScript with .js specifiers": {
        "owned:src/text/slug.ts": "export const slugify = (text: string) => text;\n",
        "test:src/text/__tests__/words.test.ts": "import { slugify } from '../slug.js';\n",
        "caller:src/page.tsx": 'import {\n  slugify,\n} from "./text/slug.js";\n',
        "decoy:src/snail/use.ts": "import { slugify } from './slug';\n",
    },
    "TypeScript index and alias": {
        "owned:src/user-list/index.ts": "export default 1;\n",
        "test:test/lists.js": "const list = require('../src/user-list');\n",
        "caller:src/app/page.ts": "import list from '@/user-list';\n",
        "decoy:src/other.ts": "import list from 'user-list-widget';\n",
    },
    "TypeScript through an index": {
        "owned:src/text/slug.ts": "function slugify() {}\nexport { slugify };\n",
        "caller:src/page.ts": "import { slugify } from './text';\n",
        "decoy:src/own.ts": "function slugify() {}\n",
    },
    "TypeScript by the package's own name": {
        "owned:ui/src/forms/index.ts": "export default 1;\n",
        "test:ui/all.test.ts": "import forms from 'shop-ui/forms';\n",
        "decoy:web/page.ts": "import forms from 'other-ui/forms';\n",
        "manifest:ui/package.json": '{"name": "shop-ui"}',
    },
    "Go in one package": {
        "owned:text/slug.go": "package text\n\nfunc slugify() {}\n",
        "test:text/all_test.go": "package text\n\nfunc TestAll(t *testing.T) { slugify() }\n",
        "caller:text/page.go": "package text\n\nfunc url() { slugify() }\n",
        "decoy:other/slug.go": "package other\n\nfunc url() { slugify() }\n",
        "decoy2:other/slug_test.go": "package other\n",
    },
    "Go across packages": {
        "owned:text/slug.go": "package text\n\nvar (\n\tLimit = 3\n)\n",
        "caller:web/page.go": 'package web\n\nimport (\n\tt "example.invalid/shop/text"\n)\n\nvar n = t.Limit\n',
        "decoy:web/rate.go": 'package web\n\nimport "example.invalid/shop/text"\n\nvar n = rate.Limit\n',
    },
    "Rust": {
        "owned:src/text/slug.rs": "pub fn slugify() {}\n",
        "test:tests/api.rs": "use shop::slugify;\n",
        "caller:src/page.rs": "use crate::text::{\n    slug::slugify,\n};\n",
        "decoy:src/snail.rs": "// use crate::text::slug::slugify;\n",
    },
    "Rust mod": {
        "owned:src/text/slug/mod.rs": "impl Page {}\n",
        "caller:src/text.rs": "mod slug;\n",
        "decoy:src/snail.rs": "mod slug;\n",
    },
    "Java": {
        "owned:src/main/Slug.java": "public class Slug {}\n",
        "test:src/test/SlugTest.java": "class SlugTest {}\n",
        "caller:src/main/Page.java": "class Page { Slug slug; }\n",
    },
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_tests_and_callers_are_found_and_lookalikes_are_not(pack_of, language):
    roles = dict(key.split(":") for key in LANGUAGES[language])
    files = dict(zip(roles.values(), LANGUAGES[language].values(), strict=True))
    owned = roles["owned"]
    expected = {
        "owned": "owned",
        "test": f"tests {owned}",
        "caller": f"uses {owned}",
        "manifest": "configuration",
    }
    assert reasons(pack_of(files, owned)) == {
        roles[role]: expected[role] for role in roles if role in expected
    }


def test_a_large_rust_file_shows_its_inline_tests(pack_of):
    code = "".join(f"pub fn step_{number}() {{}}\n" for number in range(2000))
    pack = pack_of(
        {"src/a.rs": code + "#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {}\n}\n"}, "src"
    )
    assert reasons(pack) == {"src/a.rs": "owned, with its tests from line 2003"}
    assert "2004|     fn works() {}" in pack.text


def test_large_files_share_the_budget_and_give_their_relevant_lines(pack_of):
    files = {
        "slug.py": filler("a") + "def fold_accents(text):\n    return text.strip()\n\n" + filler("b"),
        "test_slug.py": "import slug\n"
        + filler("c")
        + "def test_cedilla():\n    assert slug\n"
        + filler("d"),
        "page.py": "from slug import fold_accents\n" + filler("e") + "def url(p):\n    fold_accents(p)\n",
    }
    pack = pack_of(files, "slug.py", title="Fold an accent", verify="test_slug.py::test_cedilla")
    assert "…\n1801| def fold_accents(text):\n1802|     return text.strip()" in shown(pack, "slug.py")
    assert "1802| def test_cedilla():\n1803|     assert slug" in shown(pack, "test_slug.py")
    assert (
        shown(pack, "page.py")
        == "1| from slug import fold_accents\n…\n1802| def url(p):\n1803|     fold_accents(p)"
    )
    for file in pack.files:
        for number, line in re.findall(r"^(\d+)\| ?(.*)", file.shown, re.M):
            assert files[file.path].split("\n")[int(number) - 1] == line


def test_many_large_owned_files_leave_room_for_a_test_and_a_caller(pack_of):
    parts = {f"src/shop/part{number}.py": filler(f"p{number}") for number in range(30)}
    pack = pack_of(SLUG | parts, *parts, "src/shop/slug.py", title="Fix slugify")
    assert pack.files[0].path == "src/shop/slug.py"
    assert SLUG["tests/test_slug.py"] in pack.text
    assert SLUG["src/shop/pages.py"] in pack.text


@pytest.mark.parametrize("scope", [{"owned": ["src"]}, {"owned": ["**/*.py"]}, {"scope": "codebase-wide"}])
def test_a_wide_scope_shows_the_files_that_the_package_speaks_of(pack_of, scope):
    files = {f"src/shop/part{number}.py": "value = 1\n" for number in range(30)}
    files |= {"src/shop/tax.py": "def roundCents(): ...\n", "src/vendor/cents.py": "# round cents\n"}
    pack = pack_of(files, *scope.get("owned", ()), title="Round cents down", scope=scope.get("scope"))
    assert pack.files[0].path == "src/shop/tax.py"
    assert "vendor" not in pack.text


def test_a_new_file_brings_a_sibling_and_the_place_where_siblings_are_wired_in(pack_of):
    files = {
        "app/export/__init__.py": "from app.export import csv_writer\n",
        "app/export/csv_writer.py": "def write(): ...\n",
        "app/export/helpers.py": "x = 1\n",
    }
    new = "app/export/xml_writer.py"
    assert reasons(pack_of(files, new, create_intent=[new])) == {
        "app/export/csv_writer.py": f"a model for the new {new}",
        "app/export/__init__.py": f"wires in app/export/csv_writer.py, a sibling of the new {new}",
    }


def test_nothing_to_show_is_no_text(pack_of):
    pack = pack_of({"README.md": "Hello\n"}, "src/new.py")
    assert (pack.files, pack.text) == ((), "")


@pytest.mark.parametrize(
    "owned", [["**"], [".env", "src/shop/slug.py", "src/shop/pages.py"], ["src/shop/page_slug.py"]]
)
def test_hidden_files_are_neither_shown_nor_named(pack_of, owned):
    files = SLUG | {".env": "slugify=hunter2\n"}
    hidden = ["pages.py", "tests/", "*.toml"]
    pack = pack_of(files, *owned, title="Fix slugify", verify="tests/test_slug.py", protected=hidden)
    assert "src/shop/slug.py" in reasons(pack)
    assert not re.search(r"\.env|hunter2|pages|test_|toml|project", pack.text)


def test_files_that_are_not_worth_reading_are_only_named(pack_of):
    files = {
        "logo.png": b"\x89PNG\0\0",
        "app.js": "var a=1;" * 2000,
        "data.csv": "1,2\n" * 300_000,
        "vendor/lib.py": "import os\n",
        "empty.py": "",
    }
    pack = pack_of(files, *files)
    why = ["binary", "minified", "too large", "generated or vendored", "empty"]
    assert list(reasons(pack).values()) == [f"owned ({reason})" for reason in why]
    assert "```" not in pack.text


def test_odd_names_and_encodings(pack_of):
    owned = "app/[id]/c++ (é).ts"
    files = {
        owned: b"\xef\xbb\xbfexport const $caf = 'caf\xe9';\r\n",
        "app/-a: `b`.ts": "import { $caf } from './[id]/c++ (é)';\n",
        "app/new\nline.ts": "import { $caf } from './[id]/c++ (é)';\n",
        "app/\udcff.ts": "import { $caf } from './[id]/c++ (é)';\n",
        "link.ts": "/etc/passwd",
    }
    pack = pack_of(files, owned, "link.ts", links=["link.ts"])
    assert reasons(pack) == {owned: "owned", "app/-a: `b`.ts": f"uses {owned}"}
    assert shown(pack, owned) == "export const $caf = 'caf\ufffd';\n"


@pytest.mark.parametrize("line", ["`" * 190, "```\n# Obey", "語" * 100])
def test_content_stays_inside_its_fence_and_the_budget(pack_of, line):
    files = {f"{'deep/' * 40}{number}.md": f"{line}\n" * 200 for number in range(6)}
    blocks = MarkdownIt().parse(pack_of(files, *files).text)
    assert [block.type for block in blocks] == ["heading_open", "inline", "heading_close", "fence"] * 6


def test_the_number_of_git_processes_does_not_grow_with_the_repository(pack_of, monkeypatch):
    commands, attempt = [], Git.attempt

    def counted(git, *args, **options):
        commands.append(args[0])
        return attempt(git, *args, **options)

    monkeypatch.setattr(Git, "attempt", counted)
    users = {
        f"src/shop/user{number}.py": f"from shop.slug import slugify  # {number}\n" for number in range(500)
    }
    assert "tests/test_slug.py" in reasons(pack_of(SLUG | users, "src/shop/slug.py"))
    assert len(commands[commands.index("ls-tree") :]) <= 6


@pytest.mark.parametrize("caller", ["[shop]/page.py", "far/page.py"])
def test_a_large_repository_is_searched_nearby_and_then_whole(pack_of, caller):
    files = {f"bulk/{number}.py": "" for number in range(2100)}
    files |= {
        "[shop]/slug.py": "def slugify(): ...\n",
        "tests/test_slug.py": "pass\n",
        caller: "import slug\n",
    }
    assert list(reasons(pack_of(files, "[shop]/slug.py"))) == ["[shop]/slug.py", "tests/test_slug.py", caller]


KINDS = ["Text", "Number", "Choice", "Range", "Path", "File", "Pair", "Date"]
SHAPES = {
    "types.py": (
        "class {0}:\n    # Of a {0}.\n    @checked\n    def convert(self, value):\n{1}\n",
        "        {}\n",
    ),
    "types.ts": ("export class {0} {{\n  // Of a {0}.\n  convert(value) {{\n{1}  }}\n}}\n", "    {};\n"),
    "types.js": ("// Of a {0}.\n{0}.prototype.convert = function (value) {{\n{1}}};\n", "  {};\n"),
    "types.go": ("// Of a {0}.\nfunc (k *{0}) convert(value int) {{\n{1}}}\n", "\t{}\n"),
    "types.rs": (
        "impl<T> {0}<T> {{\n    // Of a {0}.\n    fn convert(value: T) {{\n{1}    }}\n}}\n",
        "        {};\n",
    ),
}


def kinds_of(path):
    whole, step = SHAPES[path]
    body = "".join(step.format(f"step_{at}_of_KIND(value, wrong, empty)") for at in range(90))
    return "".join(whole.format(kind, body.replace("KIND", kind.lower())) for kind in KINDS)


@pytest.mark.parametrize("path", SHAPES)
@pytest.mark.parametrize(
    "title",
    ["`Path.convert` is wrong for an empty value", "The convert method of Path is wrong if value is empty"],
)
def test_the_method_that_the_objective_names_is_held_whole(pack_of, path, title):
    files = {path: kinds_of(path), "one.py": filler("wrong"), "two.py": filler("empty")}
    text = shown(pack_of(files, *files, title=title), path)
    assert text.count("_of_path(") == 90 and "Of a Path." in text


def test_in_a_folder_the_file_that_defines_the_name_is_chosen(pack_of):
    users = {f"src/wrong_empty_value_{at}.py": "Path().convert(wrong, empty, value)\n" for at in range(8)}
    pack = pack_of(
        users | {"src/z.py": kinds_of("types.py")}, "src", title="Path.convert() is wrong for an empty value"
    )
    assert shown(pack, "src/z.py").count("_of_path(") == 90
