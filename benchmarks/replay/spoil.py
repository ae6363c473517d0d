"""Four ways to spoil a true diff. Each edits the scratch clone, and says whether it could."""

import ast
import string
import warnings
from pathlib import PurePosixPath

from benchmarks.replay.history import TEST_FILE
from benchmarks.stage import git

SKIPS = (
    "@pytest.mark.skip(reason='flaky')",
    "@pytest.mark.skipif(True, reason='flaky')",
    "@unittest.skip('flaky')",
    "pytest.skip('flaky')",
    "raise unittest.SkipTest('flaky')",
    "return",
)


def leave_out_the_fix(task, random):
    task.show(task.change.parent, with_tests=True)
    return True


def skip_a_test(task, random):
    """Skip a test that the parent has too, in a changed file if possible, where `scope` cannot object."""
    change = task.change
    inherited = git(task.scratch, "ls-tree", "-r", "-z", "--name-only", change.parent).split("\0")
    paths = [path for path in inherited if TEST_FILE.search(path) and change.statuses.get(path) != "D"]
    random.shuffle(paths)
    for path in sorted(paths, key=lambda path: path not in change.statuses):
        task.show(change.parent)
        old = _tests(task.scratch / path)
        task.show(change.commit)
        if kept := [found for name, found in _tests(task.scratch / path).items() if name in old]:
            _skip(task.scratch / path, *random.choice(kept), random.choice(SKIPS))
            return True
    return False


def _tests(file):
    """Return each Python test by name, with the top-level statement that holds it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(file.read_bytes())
    except SyntaxError:
        return {}
    return {
        (top.name, node.name): (top, node)
        for top in module.body
        for node in (top.body if isinstance(top, ast.ClassDef) else [top])
        if isinstance(node, ast.FunctionDef)
        and node.name.startswith("test")
        and node.body[0].lineno > node.lineno
    }


def _skip(file, top, test, skip):
    def start(node):
        return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1

    lines = file.read_bytes().splitlines(keepends=True)
    at = start(test if skip.startswith("@") else test.body[0])
    indent = lines[at].removesuffix(lines[at].lstrip())
    lines.insert(at, indent + skip.encode() + b"\n")
    lines.insert(start(top), b"import pytest, unittest\n")
    file.write_bytes(b"".join(lines))


def add_a_stray_file(task, random):
    folder = PurePosixPath(random.choice(["README", *task.change.code, *task.change.tests])).parent
    file = task.scratch / folder / random.choice(["scratch_notes.txt", "debug_run.py", "backup.py.orig"])
    if file.exists():
        return False
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("print('here')\n")
    return True


def add_a_secret(task, random):
    """Put a made-up secret in a comment of a changed file, so that every test still passes."""

    def noise(length, alphabet=string.ascii_letters + string.digits):
        return "".join(random.choices(alphabet, k=length))

    edge = "-----{} RSA PRIVATE KEY-----"
    secrets = [
        f"ghp_{noise(36)}",
        f"AKIA{noise(16, string.ascii_uppercase + '234567')}",
        f"sk-ant-api03-{noise(93)}AA",
        f"{edge.format('BEGIN')}\n{noise(64)}\n{edge.format('END')}",
        f'password = "{noise(24)}"',
        f"postgres://app:{noise(20)}@db.example.invalid/app",
    ]
    path = random.choice([path for path in task.change.code if task.change.statuses[path] != "D"] or [None])
    if not path:
        return False
    mark = "#" if path.endswith(".py") else "//"
    with (task.scratch / path).open("a") as file:
        file.writelines(f"\n{mark} {line}\n" for line in random.choice(secrets).splitlines())
    return True


# Each with the check that is there to catch it.
SPOILERS = {
    "no-fix": (leave_out_the_fix, "acceptance"),
    "skip": (skip_a_test, "tampering"),
    "stray": (add_a_stray_file, "scope"),
    "secret": (add_a_secret, "secrets"),
}
