"""Real commits, made in each way that git offers."""

import pytest

from tests.hooks.person import CONFIG, PLAN, TASK, Person, planned, stale


@pytest.mark.parametrize("way", [("--all",), ("--", ".gitbeat"), ()], ids=["all", "by path", "plain"])
def test_a_stale_file_is_refused_and_a_rendered_one_gets_its_base(hooked, way):
    base = hooked.slip(planned())
    change = hooked.write if way else hooked.stage
    change(stale())
    output = hooked.refused("commit", "-m", "Replan", *way)
    assert f"{TASK}:1: this generated file is stale" in output
    assert "gitbeat render .gitbeat/plans/job" in output
    change(planned("goodbye"))
    hooked.git("commit", "-m", "Replan", *way)
    assert hooked.message() == f"Replan\n\nPlan-Base: job {base}"
    assert hooked.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({TASK: "mine\n"}, f"was edited. Make the change in {PLAN}"),
        ({TASK: None}, "is missing"),
        ({PLAN: "titel: x\n"}, f"{PLAN}:1: unknown key `titel`"),
        ({CONFIG: "aproval: never\n"}, f"{CONFIG}:1: unknown key `aproval`"),
    ],
)
def test_each_fault_is_named(hooked, files, said):
    hooked.slip(planned())
    hooked.stage(files)
    assert said in hooked.refused("commit", "-m", "Break")


@pytest.mark.fast
def test_only_what_is_staged_is_judged_and_nothing_is_touched(hooked):
    hooked.slip(planned())
    hooked.stage(stale())
    hooked.write(planned("goodbye"))
    before = hooked.git("diff"), hooked.git("diff", "--cached")
    assert "stale" in hooked.refused("commit", "-m", "Half")
    index = (hooked.path / ".git/index").read_bytes()
    hooked.gitbeat("hooks", "run", "pre-commit", code=1)
    assert (hooked.path / ".git/index").read_bytes() == index
    assert (hooked.git("diff"), hooked.git("diff", "--cached")) == before

    hooked.stage(planned("goodbye"))
    hooked.write({PLAN: "not: [yaml"})
    hooked.git("commit", "-m", "Whole")
    assert (hooked.path / PLAN).read_text() == "not: [yaml"
    assert hooked.git("stash", "list") == ""


def test_a_commit_by_path_ignores_a_fault_staged_elsewhere(hooked):
    hooked.stage(stale())
    hooked.write({"README.md": "new\n"})
    hooked.git("commit", "-m", "Readme", "README.md")
    assert hooked.message() == "Readme"


def test_an_amend_names_the_parent_and_keeps_its_trailer(hooked):
    base = hooked.head()
    hooked.commit({"README.md": "new\n"})
    hooked.stage(stale())
    assert "missing" in hooked.refused("commit", "--amend", "--no-edit")
    for word in ("hello", "goodbye"):
        hooked.stage(planned(word))
        hooked.git("commit", "--amend", "--no-edit")
        assert hooked.bases() == [base]


def test_a_rebase_and_a_new_message_keep_the_base(hooked):
    base = hooked.head()
    hooked.commit({"README.md": "new\n"})
    hooked.git("switch", "-c", "side", base)
    hooked.commit(planned())
    hooked.git("rebase", "main")
    assert hooked.bases() == [base]
    hooked.git("commit", "--amend", "-m", "Reworded")
    assert hooked.message() == f"Reworded\n\nPlan-Base: job {base}"


def test_a_merge_is_guarded_and_claims_no_plan_that_it_only_carries(hooked):
    hooked.git("switch", "-c", "side")
    hooked.slip(stale())
    hooked.git("switch", "main")
    hooked.commit({"README.md": "new\n"})
    assert "missing" in hooked.refused("merge", "--no-edit", "side")
    hooked.stage(planned("goodbye"))
    hooked.git("commit", "--no-edit")
    assert hooked.bases() == []

    hooked.git("switch", "side")
    hooked.slip(planned(item="other"))
    hooked.git("switch", "main")
    hooked.git("merge", "--no-edit", "side")
    assert hooked.message() == "Merge branch 'side'"


def test_a_conflict_resolved_into_a_new_plan_gets_a_base(hooked):
    hooked.slip(planned())
    hooked.git("switch", "-c", "side")
    hooked.slip(planned("theirs"))
    hooked.git("switch", "main")
    base = hooked.slip(planned("ours"))
    hooked.refused("merge", "side")
    assert "git status" in hooked.gitbeat("hooks", "run", "pre-commit", code=1)
    hooked.git("add", "--all")
    assert "a merge conflict is left here" in hooked.refused("commit", "--no-edit")
    hooked.stage(planned("both"))
    hooked.attempt("commit", GIT_EDITOR="true")
    assert hooked.message() == f"Merge branch 'side'\n\nPlan-Base: job {base}"


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_a_first_commit_is_guarded_and_has_no_base(tmp_path, monkeypatch, options):
    person = Person(tmp_path / "new", {}, *options)
    monkeypatch.chdir(person.path)
    person.gitbeat("hooks", "install")
    person.stage(stale())
    assert "missing" in person.refused("commit", "-m", "First")
    person.commit(planned(), "First")
    assert person.message() == "First"


def test_installed_from_a_linked_worktree_it_fires_in_each(person, monkeypatch):
    person.git("worktree", "add", "../linked")
    linked = Person(person.path.parent / "linked", {})
    monkeypatch.chdir(linked.path)
    linked.gitbeat("hooks", "install")
    base = person.head()
    for place in (person, linked):
        place.stage(stale())
        assert "missing" in place.refused("commit", "-m", "Plan")
        place.commit(planned())
        assert place.bases() == [base]


def test_an_editor_that_asks_for_literal_paths_is_guarded_too(hooked):
    hooked.stage(stale())
    assert "missing" in hooked.refused("--literal-pathspecs", "commit", "-m", "Plan")


def test_what_skipped_the_hooks_is_refused_at_the_push(hooked):
    hooked.add_remote()
    hooked.git("switch", "-c", "side")
    bad = hooked.slip(stale())
    hooked.git("switch", "main")
    assert "gitbeat judged refs/heads/side" in hooked.refused("push", "origin", "main", "side")
    hooked.commit({"README.md": "new\n"})
    hooked.git("cherry-pick", bad)
    hooked.commit({"README.md": "newer\n"})
    hooked.write(planned("goodbye"))
    assert f"{TASK}:1: this generated file is missing" in hooked.refused("push", "origin", "HEAD")
    hooked.slip(planned("goodbye"))
    hooked.git("push")
    assert hooked.git("rev-parse", "origin/main") == hooked.head()


def test_a_fault_that_the_remote_has_stops_no_other_push(hooked):
    hooked.slip(stale())
    hooked.add_remote()
    hooked.slip(planned(item="other"))
    hooked.git("tag", "-m", "One", "v1")
    hooked.git("tag", "blob", "HEAD:README.md")
    hooked.git("push", "origin", "main:side", "v1", "blob")
    hooked.git("push", "origin", ":side")
    hooked.git("push", "origin", "v1")
    assert "refs/tags/v1" in hooked.git("ls-remote")


def test_run_says_what_it_needs(person):
    assert 'commit-msg "$1"' in person.gitbeat("hooks", "run", "commit-msg", code=2)
    assert "pre-merge-commit" in person.gitbeat("hooks", "run", "precommit", code=2)
