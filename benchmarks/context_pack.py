"""How often the context pack holds a file's test and one of its callers: `python -m benchmarks.context_pack`.

Who uses whom is worked out by parsers that share no code with the pack: Python's `ast`, the TypeScript
compiler's checker, and walks of its own over the syntax trees of Go and Rust, which use none of the pack's
queries. Each package owns one file and says nothing else.
Needs npm and apt-get. Name projects as arguments to measure only those.
"""

import ast
import importlib
import json
import random
import re
import statistics
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from gitbeat.core.config import Config
from gitbeat.core.packet.pack.build import build_pack
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import tokens
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.downloads import cached, npm_tarball, source_release, succeed

SAMPLE, SEED, TARGET = 20, 1, 0.85
TYPESCRIPT = ("typescript", "5.6.3")
TEST = re.compile(r"(^|/)(tests?|__tests__)/|(^|/)test\.rs$|(^|/)tests\.rs$|_test\.go$|\.test\.[jt]sx?$")


def kept(name, fill):
    """The folder that `fill` returned, when it was given an empty one."""
    return cached(f"context-pack/{name}", lambda folder: fill(folder).replace(folder / "kept")) / "kept"


def write(files, folder):
    for path, content in files:
        if ".." not in path.split("/"):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
    return folder


def from_pypi(name, version, sha256):
    def fill(scratch):
        return write(source_release(name, version, sha256).items(), scratch / "files")

    return kept(f"{name}-{version}", fill), version


def from_npm(name, version):
    def fill(scratch):
        with tarfile.open(npm_tarball(f"{name}@{version}", scratch)) as archive:
            files = ((m.name.partition("/")[2], archive.extractfile(m).read()) for m in archive if m.isfile())
            return write(files, scratch / "files")

    return kept(f"{name}-{version}", fill), version


def from_debian(name, version, manifest):
    """The pins are Debian 12's. Another release offers only its own version, which the table then names."""
    offered = re.findall(r"^ *\S+ \| +(\S+) \|.*Packages$", succeed("apt-cache", "madison", name), re.M)
    assert offered, f"apt does not know {name}. Run: apt-get update"
    version = version if version in offered else offered[0]

    def fill(scratch):
        succeed("apt-get", "download", f"{name}={version}", cwd=scratch)
        succeed("dpkg-deb", "--extract", next(scratch.glob("*.deb")), scratch / "files")
        return min(scratch.rglob(manifest), key=lambda path: len(path.parts)).parent

    return kept(f"{name}-{version}", fill), version


def sources(folder, pattern):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in sorted(folder.rglob(pattern))}


def python_uses(folder):
    """(user, used) for each import, followed through an `__init__.py` that only passes the name on."""
    files = sources(folder, "*.py")
    modules = {re.sub(r"^src/|(/__init__)?\.py$", "", path).replace("/", "."): path for path in files}
    imports = defaultdict(list)
    for module, path in modules.items():
        for node in ast.walk(ast.parse(files[path])):
            if isinstance(node, ast.Import):
                imports[module] += [(alias.name, None) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = (module + ".init" * path.endswith("__init__.py")).split(".")[: -node.level]
                origin = ".".join(filter(None, [*base, node.module]))
                imports[module] += [(origin, alias.name) for alias in node.names]

    def resolve(origin, name):
        if f"{origin}.{name}" in modules:
            return modules[f"{origin}.{name}"]
        if name and modules.get(origin, "").endswith("__init__.py"):
            for source, passed_on in imports[origin]:
                if passed_on == name and source != origin:
                    return resolve(source, name)
        return modules.get(origin)

    return {(modules[module], resolve(*one)) for module in modules for one in imports[module]}


CHECKER = """
const [, compiler, ...files] = process.argv, ts = require(compiler), uses = new Set();
const program = ts.createProgram(files, {
  allowJs: true, noLib: true, types: [], module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler, customConditions: ["@zod/source"],
});
const checker = program.getTypeChecker();
const relative = (file) => require("path").relative(".", file.fileName);
for (const file of files.map((name) => program.getSourceFile(name))) {
  (function visit(node) {
    if (ts.isIdentifier(node) || ts.isStringLiteral(node)) {
      let symbol = checker.getSymbolAtLocation(node);
      if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
      for (const made of symbol?.declarations ?? []) {
        const holder = ts.isVariableDeclaration(made) ? made.parent.parent.parent : made.parent;
        if (!holder || ts.isSourceFile(holder)) uses.add(relative(file) + "\\t" + relative(made.getSourceFile()));
      }
    }
    ts.forEachChild(node, visit);
  })(file);
}
console.log(JSON.stringify([...uses].map((pair) => pair.split("\\t"))));
"""


def script_uses(folder):
    """Each import of a file, and each name that the compiler traces to its top level."""
    files = [path for path in sources(folder, "*.ts") if path.startswith("src/")] or sources(folder, "*.js")
    pairs = json.loads(succeed("node", "-e", CHECKER, from_npm(*TYPESCRIPT)[0], *files, cwd=folder))
    return {(user, used) for user, used in pairs if used in files}


def parsed(folder, language, pattern):
    tree_sitter, grammar = map(importlib.import_module, ("tree_sitter", f"tree_sitter_{language}"))
    parser = tree_sitter.Parser(tree_sitter.Language(grammar.language()))
    return {path: parser.parse(content).root_node for path, content in sources(folder, pattern).items()}


def nodes(root, *types):
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += node.named_children
        if node.type in types:
            yield node


def part(node, name):
    child = node.child_by_field_name(name)
    return child.text.decode() if child else None


def go_uses(folder):
    """Each use of a top-level name, and each call of a method whose name is unique in its package."""
    trees = parsed(folder, "go", "*.go")
    root = re.search(r"module (\S+)", (folder / "go.mod").read_text())[1]
    package = {path: str(PurePosixPath(root, path).parent) for path in trees}
    names, methods, uses = defaultdict(set), defaultdict(set), set()
    for path, tree in trees.items():
        for top in tree.named_children:
            specs = nodes(top, "type_spec", "type_alias", "var_spec", "const_spec")
            for node in [top] if top.type in ("function_declaration", "method_declaration") else specs:
                table = methods if top.type == "method_declaration" else names
                if (name := part(node, "name")) != "_":
                    table[package[path], name].add(path)
    for path, tree in trees.items():
        imported = {
            part(spec, "name") or target.rpartition("/")[2]: target
            for spec in nodes(tree, "import_spec")
            if (target := part(spec, "path").strip('"'))
        }
        found = [
            names[package[path], node.text.decode()] for node in nodes(tree, "identifier", "type_identifier")
        ]
        for node in nodes(tree, "selector_expression", "qualified_type"):
            left, name = (child.text.decode() for child in (node.named_children[0], node.named_children[-1]))
            if left in imported:
                found.append(names[imported[left], name])
            elif node.parent.type == "call_expression" and len(methods[package[path], name]) == 1:
                found.append(methods[package[path], name])
        uses |= {(path, used) for owners in found if path not in owners for used in owners}
    return uses


def rust_uses(folder):
    """Each `mod`, each path through a module, and each use of a public item whose name is unique in the crate."""
    trees = parsed(folder, "rust", "*.rs")
    items, modules, uses = defaultdict(set), defaultdict(set), set()
    for path, tree in trees.items():
        place = PurePosixPath(path)
        inside = place.parent if place.stem in ("lib", "main", "mod") else place.with_suffix("")
        for node in nodes(tree, "mod_item"):
            name = part(node, "name")
            for child in {f"{inside}/{name}.rs", f"{inside}/{name}/mod.rs"} & trees.keys():
                uses.add((path, child))
                modules[name].add(child)
        for node in tree.named_children:
            is_public = any(child.type == "visibility_modifier" for child in node.children)
            if (is_public and node.type != "mod_item") or node.type == "macro_definition":
                items[part(node, "name")].add(path)
        if any(re.fullmatch(rb"#\[(\w+::)?test\]", node.text) for node in nodes(tree, "attribute_item")):
            uses.add((path, path))
    for path, tree in trees.items():
        for node in nodes(tree, "identifier", "type_identifier"):
            top = node
            while top.parent.type.startswith(("scoped_", "use_")):
                top = top.parent
            if re.match(rb"(pub )?(use )?(std|core|alloc)::", top.text):
                continue
            name, in_path = node.text.decode(), top.id != node.id
            is_item = in_path or node.type == "type_identifier" or node.parent.type == "macro_invocation"
            is_module = in_path and (top.type == "use_declaration" or node.end_byte < top.end_byte)
            for owners in (items[name] if is_item else (), modules[name] if is_module else ()):
                uses |= {(path, used) for used in owners if len(owners) == 1 and used != path}
    return uses


SCRAPY = "dfbd565384fc3fffeba121f5a3a2d0899ac1f756d41432ca0879933fbfb3401d"
PROJECTS = {
    "scrapy": (python_uses, lambda: from_pypi("scrapy", "2.11.2", SCRAPY)),
    "zod": (script_uses, lambda: from_npm("zod", "3.25.76")),
    "gin": (go_uses, lambda: from_debian("golang-github-gin-gonic-gin-dev", "1.8.1-1", "go.mod")),
    "chrono": (rust_uses, lambda: from_debian("librust-chrono-dev", "0.4.23-2", "Cargo.toml")),
}


@dataclass
class Result:
    project: str
    tests: dict = field(default_factory=dict)  # by file that has a test: whether the pack held it
    callers: dict = field(default_factory=dict)
    tokens: list = field(default_factory=list)
    seconds: list = field(default_factory=list)


def tests_of(path, users):
    """Of the tests that use a file, only those named after it count, if there are any."""
    tests = {user for user in users if TEST.search(user)}
    file = PurePosixPath(path)
    name = (file.parent.name if file.stem in ("index", "mod", "__init__") else file.stem).strip("_").lower()
    named = {
        test for test in tests if re.search(rf"(^|[._-]){re.escape(name)}[._-]", Path(test).name.lower())
    }
    return (named or tests) | ({path} & users)


def measure(name, sample=SAMPLE):
    find_uses, download = PROJECTS[name]
    folder, version = download()
    users = defaultdict(set)
    for user, used in find_uses(folder):
        if used and not TEST.search(used) and (user != used or used.endswith(".rs")):
            users[used].add(user)
    result = Result(f"{name} {version}")
    with tempfile.TemporaryDirectory() as bare:
        Git(Path(bare))("init", "--bare")
        Git(folder, {"GIT_DIR": bare, "GIT_WORK_TREE": str(folder)})("add", "--all", "--force")
        repository = Repository(Git(Path(bare), {"GIT_LITERAL_PATHSPECS": "1"}))
        tree = repository.git("write-tree")
        for path in random.Random(SEED).sample(sorted(users), min(sample, len(users))):
            package = WorkPackage(
                id="WP01", title="Fix it", owned_files=[path], prompt={"objective": "Fix it."}
            )
            started = time.perf_counter()
            pack = build_pack(repository, tree, package, Config().protected_among)
            result.seconds.append(time.perf_counter() - started)
            result.tokens.append(tokens(pack.text))
            # A file counts only if some of it is shown, and as its own test only if one of those is.
            held = {f.path for f in pack.files if f.shown and (f.path != path or "test]" in f.shown)}
            if tests := tests_of(path, users[path]):
                result.tests[path] = bool(tests & held)
            if callers := {user for user in users[path] if user != path and not TEST.search(user)}:
                result.callers[path] = bool(callers & held)
    return result


def share(outcomes):
    return f"{sum(outcomes.values())}/{len(outcomes)} ({sum(outcomes.values()) / max(len(outcomes), 1):.0%})"


def main(names):
    results = [measure(name) for name in names or PROJECTS]
    print("| Project | Files | Test held | Caller held | Most tokens | Median time |\n" + "|---" * 6 + "|")
    for result in results:
        milliseconds = statistics.median(result.seconds) * 1000
        cells = (len(result.tokens), share(result.tests), share(result.callers), max(result.tokens))
        print(f"| {result.project}", *cells, f"{milliseconds:.0f} ms |", sep=" | ")
    for result in results:
        for kind, outcomes in (("test", result.tests), ("caller", result.callers)):
            for path in (path for path, held in outcomes.items() if not held):
                print(f"{result.project}: missed the {kind} of {path}")
    # Over all projects, since one may have as few as six files with a test.
    tests = [held for result in results for held in result.tests.values()]
    callers = [held for result in results for held in result.callers.values()]
    most = max(count for result in results for count in result.tokens)
    if min(map(statistics.mean, (tests, callers))) < TARGET or most > 3000:
        sys.exit(f"The pack holds under {TARGET:.0%} of the tests or callers, or is over its budget.")


if __name__ == "__main__":
    main(sys.argv[1:])
