"""What a model sees of files and commands, and what its changes do to the bytes."""

import os
import random
import threading

import pytest

from gitbeat.core.agents.conversation import ToolCall
from gitbeat.core.agents.textfile import TextFile
from gitbeat.core.agents.tools import EDITING, MAX_RESULT_CHARS, Search, Toolbox
from gitbeat.core.config import Commands
from gitbeat.core.workspace.sandbox import Sandbox
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Remote, Store
from gitbeat.core.workspace.worktree import Worktrees

LONG = "".join(f"line {number}\n" for number in range(1, 1001))
SAVED = {
    "windows": b"one\r\nhelo\r\nthree\r\n",
    "mixed": b"one\nhelo\r\n\r\nthree\n\nfour\r\n",
    "old mac": b"one\rhelo\rthree\r",
    "marked": b"\xef\xbb\xbfhelo\r\ntwo\r\n",
    "latin-1": b"caf\xe9\nd\xe8s helo \xe9t\xe9\nna\xefve = '\\xe9'\n",
    "shift-jis": "表示 helo ソース\r\n".encode("shift-jis"),
    "no last end": b"one\r\nhelo\r\nthree",
    "odd breaks": "one\x0ctwo\u2028 helo\rthree\n".encode(),
}


@pytest.fixture
def call(clone, tmp_path):
    clone.commit({"long.txt": LONG, "süß.txt": "a\r\nneedle\r\nb\r\n", ".gitignore": "dist/\n"})
    (clone.path / "vendor/lib").mkdir(parents=True)
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/lib")
    clone.git("commit", "--message", "Add a submodule")
    store, sandbox = Store(tmp_path / "store", Remote(str(clone.path / ".git"))), Sandbox(os.environ)
    head = store.fetch("refs/heads/main")["refs/heads/main"]
    with Worktrees(store, sandbox) as worktrees:
        tree = worktrees.take()
        tree.reset(head)
        shell = Shell(tree, sandbox, Commands(), threading.Event(), head, "")

        def call(name, **arguments):
            return Toolbox(shell, head, (*EDITING, Search)).call(ToolCall("1", name, arguments)).text

        call.root, call.shell = tree.path, shell
        yield call


def test_read_numbers_the_lines_of_a_range(call):
    assert call("read", path="long.txt", line=9, end=10) == "9\tline 9\n10\tline 10\n[Lines 9-10 of 1000.]"
    assert call("read", path="long.txt", line=1000, end=2000) == "1000\tline 1000"
    assert "must be 9 or more" in call("read", path="long.txt", line=9, end=2)
    *lines, note = call("read", path="long.txt").split("\n")
    assert lines == [f"{at}\tline {at}" for at in range(1, len(lines) + 1)]
    assert note.endswith(f"line={len(lines) + 1}.]")
    assert "Leave out the line numbers" in call("edit", path="long.txt", old="9\tline 9", new="")


def test_search_shows_context_and_says_what_it_left_out(call):
    assert call("search", pattern=r"(?i)NEEDLE\b") == "süß.txt\n1-a\n2:needle\n3-b"
    assert call("search", pattern="line 50$", context=1) == "long.txt\n49-line 49\n50:line 50\n51-line 51"
    assert call("search", pattern=r"line \d+", context=0).endswith("first 30 matches in a file are shown.]")
    assert "Too many matches to show their context" in call("search", pattern="[03]0$", context=50)
    assert call("search", pattern="--output=x") == "No match."
    assert "parenthes" in call("search", pattern="(").lower()


def test_a_file_changed_in_one_word_changes_only_there(call):
    path = call.root / "saved.txt"
    for name, content in SAVED.items():
        path.write_bytes(content)
        shown = [line.partition("\t")[2] for line in call("read", path=path.name).split("\n") if "\t" in line]
        call("write", path=path.name, content="\n".join(shown).replace("helo", "hello") + "\n")
        assert path.read_bytes() == content.replace(b"helo", b"hello"), name
        call("edit", path=path.name, old="hello", new="hi")
        assert path.read_bytes() == content.replace(b"helo", b"hi"), name


def test_new_lines_get_the_files_usual_end(call):
    call("edit", path="süß.txt", old="needle\r\nb\n", new="x\ny\r\nb\nc\n")
    assert (call.root / "süß.txt").read_bytes() == b"a\r\nx\r\ny\r\nb\r\nc\r\n"
    call("write", path="new.bat", content="a\r\nb")
    assert (call.root / "new.bat").read_bytes() == b"a\r\nb"
    call("write", path="new.bat", content="a\nb\n")
    assert (call.root / "new.bat").read_bytes() == b"a\r\nb\r\n"


def test_a_change_that_would_garble_a_file_is_refused(call):
    path = call.root / "saved.txt"
    for content, written, why in [
        (b"caf\xe9 helo\n", "café hello\n", "not UTF-8, so `é` would be garbled"),
        (b"caf\xe9 helo\n", "caf\ufffd hello\n", "not UTF-8"),
        (b"\xe9 '\\xe9' helo\n", "\\xe9 '\\xe9' hello\n", "could not be told from its bytes"),
        ("helo\n".encode("utf-16"), "hello\n", "binary or UTF-16"),
    ]:
        path.write_bytes(content)
        assert why in call("write", path=path.name, content=written)
        assert path.read_bytes() == content


def test_any_bytes_survive_their_own_view():
    chance = random.Random(1)
    pieces = [b"a", b"\n", b"\r", b"\r\n", b"\xe9", b"\\xe9", "é".encode(), b"\xef\xbb\xbf"]
    for _ in range(3000):
        file = TextFile(content := b"".join(chance.choices(pieces, k=chance.randrange(9))))
        assert file.changed_to(file.view) == content


def test_a_submodule_is_not_written_and_an_ignored_file_is_noted(call):
    assert "is in the submodule vendor/lib" in call("write", path="tests/../vendor/lib/a.py", content="")
    assert not (call.root / "vendor/lib/a.py").exists()
    assert call("write", path="vendor/library.py", content="") == "Wrote vendor/library.py."
    assert ".gitignore hides it" in call("write", path="dist/$(touch x)'.js", content="a")
    assert not (call.root / "x").exists()


def test_output_has_no_colour_and_keeps_its_end(call):
    coloured = r"printf '\033[1;31mred\033[0m\n'"
    assert call.shell.run(coloured).output == "red\n"
    assert call("run", command=r"printf '1%%\r50%%\rdone\r\n'") == "done\n"
    said = call("run", command=f"seq 20000; {coloured}; head -c 50000 /dev/zero | tr '\\0' x; exit 1")
    assert said.startswith("1\n2\n") and "\n19000\n" in said and "\n20000\nred\nxxx" in said
    assert said.endswith("[The command exited with 1.]") and said.count(" cut") == 1
    assert len(said) <= MAX_RESULT_CHARS


def test_a_hidden_value_is_not_written_over_with_its_mask(call):
    assert "Use edit" in call("write", path="long.txt", content="key = [redacted]\n")
    assert "line 1\n" in call("read", path="long.txt")
