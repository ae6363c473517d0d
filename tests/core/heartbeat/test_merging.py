"""A merge keeps both sides. The models' replies are scripted."""

from gitbeat.core.heartbeat.merging import losses, merge_of
from tests.support.github import status
from tests.support.project import EXECUTOR, PLANNER, rules, writes

BASE = "from a import one\n\ndef first():\n    return one(1)\n\ndef old():\n    pass\n"
OURS = BASE.replace("import one", "import one, two").replace("one(1)", "two(1)")
THEIRS = BASE.replace("import one", "import one, three").replace(
    "def old():\n    pass", "def new():\n    three()"
)
BOTH = THEIRS.replace("one, three", "one, three, two").replace("one(1)", "two(1)")
SETTLED = {
    "both edits of one line": (BOTH, None),
    "another order and indentation": (BOTH.replace("three, two", "two, three").replace("    ", "\t"), None),
    "only our side": (OURS, "def new():"),
    "only their side": (THEIRS, "return two(1)"),
    "one edit of the line": (BOTH.replace("three, two", "two"), "from a import one, three"),
    "what a side removed": (BOTH + "def old():\n    pass\n", "def old():"),
    "the file is gone": (None, "def new():"),
}


def test_each_way_to_settle_a_conflict_in_a_file_that_one_side_moved(github):
    store = github.store()
    main = store.head("refs/heads/main")
    filler = "".join(f"X{number} = {number}\n" for number in range(30))

    def commit(parent, files):
        contents = {path: text and (text + filler).encode() for path, text in files.items()}
        return store.commit(store.with_files(store.tree_of(parent), contents), [parent], "change\n")

    base = commit(main, {"a.py": BASE})
    merge = merge_of(store, commit(base, {"a.py": OURS}), commit(base, {"a.py": None, "b.py": THEIRS}))
    assert merge.conflicts == ["b.py"]
    for name, (text, lost) in SETTLED.items():
        tree = store.with_files(merge.tree, {"b.py": text and (text + filler).encode()})
        found = [f"{each.old}\n{each.new}" for each in losses(store, merge, tree, ["b.py"])]
        assert (lost in found[0]) if lost else not found, name


def test_a_repair_that_drops_the_bases_work_is_refused_and_the_next_lands(github, models):
    issue, _ = github.finished(models)
    github.repo.commit("maintainer", "main", {"greeting.txt": "helo\nand welcome\n"}, "Welcome")
    models.script(EXECUTOR, *writes(word="hello"), *writes(word="hello\nand welcome"))
    models.script(PLANNER, rules(False))

    assert github.wake(issue).all_clear

    assert "`merge_lost` at `greeting.txt`" in status(issue)
    assert "and welcome" in models.calls_to(EXECUTOR)[-1].turns[0].text.partition("The gate refused")[2]
    assert github.repo.read("gitbeat/issue-1", "greeting.txt") == "hello\nand welcome\n"
