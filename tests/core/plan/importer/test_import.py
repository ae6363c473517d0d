import re
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from gitbeat.bot.cli.main import main
from gitbeat.core.plan.guard import guard_plan
from gitbeat.core.plan.source import read_plan
from gitbeat.core.workspace.version import OnDisk

PLAN = ".gitbeat/plans/job"

FULL = """\
---
work_package_id: "WP01"
title: Count the stock
lane: doing
shell_pid: "4242"
history:
- action: moved
dependencies: "[]"
priority: P2
owned_files: [src/stock.py]
requirement_refs: FR-001, FR-002
subtasks: [T001, T002, T009]
colour: teal  # agreed on Friday
---

# Work Package Prompt: WP01 \u2013 Count the stock

## ⚡ Before you start

Warm the cache.

## 🎯 Objective

Stock is counted nightly.

## Context & Constraints

```markdown
## Definition of Done
- quoted, and no criterion
```

### Subtask T001 \u2013 Add the counter

Use integers.

#### Risks

Overflow.

## Subtasks

- [x] **T002 — Wire it in.** Call it from the job.

## ✅ Definition of Done

- [ ] Totals match.
  - Even for empty shelves.
- [x] Nothing is negative.

### Speed

1. It takes one query.

## Risks & Mitigations

- Clock drift.

## Out of scope

- Pricing.

## Reviewer guidance

Read the query.

## Review Feedback

### Verdict

Rejected twice.

## Activity Log

- lane=doing, started
"""


def package(id="WP01", more="", body="## Objective\n\nIt works.\n"):
    return f"---\nwork_package_id: {id}\ntitle: Part {id}\n{more}\n---\n{body}"


class Imported:
    """Also checks what every import promises: a guarded plan or nothing, and an unchanged source."""

    def __init__(self, root, files, code=0, to=PLAN):
        source = root / "007-night-count"
        source.mkdir()
        for name, content in files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        watched = OnDisk(root if code else source)
        before = watched.read_many(watched.files())
        arguments = ["import", str(source), "--to", str(root / to)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == code, result.output
        assert watched.read_many(watched.files()) == before
        self.output = result.output
        if not code:
            assert guard_plan(OnDisk(root), to) == []
            self.plan = read_plan(root / to).plan
            self.packages = {one.id: one for one in self.plan.work_packages}
            self.first = self.plan.work_packages[0]
            self.text = (root / to / "wps.yaml").read_text()


@pytest.mark.parametrize("saved", [FULL, "\ufeff" + FULL.replace("\n", "\r\n")], ids=["plain", "bom-crlf"])
def test_markdown_fills_the_fields_and_the_rest_is_context(tmp_path, saved):
    done = Imported(tmp_path, {"tasks/WP01-count.md": saved})
    first, prompt = done.first, done.first.prompt
    assert (done.plan.title, first.title, first.priority) == ("Night count", "Count the stock", 2)
    assert (first.dependencies, first.requirement_refs) == ([], ["FR-001", "FR-002"])
    assert prompt.objective == "Stock is counted nightly."
    assert [(c.id, c.statement) for c in prompt.acceptance] == [
        ("AC-01", "Totals match.\n- Even for empty shelves."),
        ("AC-02", "Nothing is negative."),
        ("AC-03", "Speed: It takes one query."),
    ]
    assert [(s.id, s.description, s.guidance) for s in prompt.steps] == [
        ("T001", "Add the counter", "Use integers.\n\n#### Risks\n\nOverflow."),
        ("T002", "Wire it in. Call it from the job.", None),
    ]
    assert (prompt.risks, prompt.non_goals) == (["Clock drift."], ["Pricing."])
    assert prompt.review_guidance == "Read the query."
    for kept in ("Warm the cache.", "- quoted, and no criterion", "colour: teal", "agreed on Friday", "T009"):
        assert kept in prompt.context
    assert "runtime state: lane, shell_pid, history, Review Feedback, Activity Log" in done.output
    assert not re.search("4242|doing|Rejected|moved", done.text)
    assert "warning" not in done.output


def test_objectives_with_success_criteria_give_both(tmp_path):
    body = "## Objectives & Success Criteria\n\n- It counts.\n- It logs.\n- FR-001, SC-002 (partial).\n"
    prompt = Imported(tmp_path, {"tasks/WP01.md": package(body=body)}).first.prompt
    assert prompt.objective == "It counts."
    assert [criterion.statement for criterion in prompt.acceptance] == ["It counts.", "It logs."]
    assert "SC-002 (partial)" in prompt.context


@pytest.mark.parametrize("key", ["work_packages", "wps"])
def test_a_manifest_and_its_markdown_are_joined(tmp_path, key):
    manifest = f"""\
team: étagères
{key}:
  - id: WP01
    title: From the manifest
    owned_files: [a.py]
    prompt_file: notes/first.md
  - id: WP02
    title: Alone  # needs a décision
    dependencies: [WP01]
    subtasks: [Write the model, {{id: T007, title: Migrate}}]
    prompt_file: ../outside.md
"""
    (tmp_path / "outside.md").write_text("Private words.")
    files = {"notes/first.md": package(more="owned_files: [b.py]"), "tasks/WP03.md": package("WP03")}
    done = Imported(tmp_path, {"wps.yaml": manifest, "spec.md": "# Feature Specification: Stock", **files})
    assert (done.plan.title, list(done.packages)) == ("Stock", ["WP01", "WP02", "WP03"])
    assert (done.first.title, done.first.owned_files) == ("From the manifest", ["a.py", "b.py"])
    assert "Part WP01" in done.first.prompt.context and "étagères" in done.first.prompt.context
    alone = done.packages["WP02"]
    assert (alone.prompt.objective, alone.scope, alone.dependencies) == ("Alone", "codebase-wide", ["WP01"])
    assert [(s.id, s.description) for s in alone.prompt.steps] == [
        ("T001", "Write the model"),
        ("T007", "Migrate"),
    ]
    assert "comment: needs a décision" in alone.prompt.context
    for warning in ("it has no objective", "it names no files", "its prompt file ../outside.md"):
        assert f"warning: WP02: {warning}" in done.output
    assert "Private" not in done.text


def test_lanes_copies_and_files_that_are_no_packages(tmp_path):
    done = Imported(
        tmp_path,
        {
            "tasks/README.md": package("WP99"),
            "tasks/WP01-a/review-cycle-1.md": "---\nwp_id: WP01\n---\nNo.",
            "tasks/doing/WP01-a.md": package(more="lane: doing"),
            "tasks/done/WP01-a.md": package(more="lane: done"),
            "tasks/planned/WP01-b.md": package(body="Something else."),
            "tasks/for_review/WP10-last-of-all.md": "No front matter.",
            "tasks/planned/WP2.md": "# WP2: Second\n",
        },
    )
    assert list(done.packages) == ["WP01", "WP01-2", "WP2", "WP10"]
    assert [done.packages[name].title for name in ("WP2", "WP10")] == ["Second", "Last of all"]
    assert "not imported: tasks/README.md, tasks/WP01-a/review-cycle-1.md" in done.output


@pytest.mark.parametrize(
    ("matter", "title"),
    [
        ("title: Fix: the count\nowned_files:\n- a.py\n---", "Fix: the count"),
        ("title: Close #12 today\nowned_files: [a.py]\n---", "Close #12 today"),
        ("title: One\ntitle: Two\nowned_files: [a.py]\n---", "One"),
        (
            "title: Merged\n<<<<<<< ours\nlane: a\n=======\nlane: b\n>>>>>>> theirs\nowned_files: a.py\n---",
            "Merged",
        ),
        ("title: Unclosed\nowned_files: [a.py]", "Unclosed"),
    ],
)
def test_broken_front_matter_is_read_as_far_as_it_goes(tmp_path, matter, title):
    first = Imported(tmp_path, {"tasks/WP01.md": f"---\n{matter}\n\n## Goal\n\nIt works.\n\n---\n"}).first
    assert (first.title, first.owned_files, first.prompt.objective) == (title, ["a.py"], "It works.")


def test_what_is_done_is_not_planned_again(tmp_path_factory):
    done = {"tasks/WP01.md": package(more="lane: done"), "tasks/done/WP02.md": package("WP02")}
    left = {"tasks/WP03.md": package("WP03", "dependencies: [WP01, WP02]")}
    partly = Imported(tmp_path_factory.mktemp("partly"), done | left)
    assert [(one.id, one.dependencies) for one in partly.plan.work_packages] == [("WP03", [])]
    assert "WP02: tasks/done/WP02.md is done, so the plan leaves it out." in partly.output
    assert list(Imported(tmp_path_factory.mktemp("wholly"), done).packages) == ["WP01", "WP02"]


def test_stray_lines_after_runtime_state_are_kept(tmp_path):
    done = Imported(tmp_path, {"tasks/WP01.md": package(more="lane: doing\n\tMind the gap.\nAsk first.")})
    assert "Mind the gap." in done.text and "Ask first." in done.text and "doing" not in done.text
    assert "its front matter is not valid YAML" in done.output


def test_unknown_and_cyclic_dependencies_become_warnings(tmp_path):
    needs = {"WP01": "[WP03, WP01]", "WP02": "wp1, WP77", "WP03": "[WP02 (its models)]"}
    done = Imported(tmp_path, {f"tasks/{n}.md": package(n, f"dependencies: {d}") for n, d in needs.items()})
    assert [one.dependencies for one in done.packages.values()] == [[], ["WP01"], ["WP02"]]
    assert "WP01: depending on WP03 makes a cycle" in done.output
    assert "WP02: it depends on WP77, which is not in the mission" in done.output
    assert "WP77" in done.text and "its models" in done.text


def test_odd_ids_and_paths(tmp_path):
    paths = r"owned_files: ['./src/', 'lib\a.py', /etc/hosts, ../up, 'ui/{a,b}.js', '`x.py` (new)']"
    files = {
        "tasks/a.md": package("../WP 1", paths + "\ncreate_intent: [new.py]"),
        "tasks/b.md": package("7"),
    }
    done = Imported(tmp_path, files)
    assert set(done.packages) == {"WP-1", "WP07"}
    assert done.packages["WP-1"].owned_files == ["src", "lib/a.py", "ui/a.js", "ui/b.js", "x.py", "new.py"]
    assert "`/etc/hosts` is no path in the repository" in done.output
    assert "owned_files: ../up" in done.text


@pytest.mark.parametrize(
    ("files", "to", "code", "message"),
    [
        ({"spec.md": "# Idea"}, PLAN, 2, "holds no work packages"),
        ({"tasks/WP01.md": package()}, "007-night-count/plan", 2, "never changes"),
        ({"tasks/WP01.md": package(), "tasks/WP02.md": b"caf\xe9"}, PLAN, 1, "Save it as UTF-8"),
        ({"wps.yaml": "work_packages:\n\t- id: WP01\n"}, PLAN, 1, "wps.yaml:2: a tab"),
        ({"wps.yaml": "work_packages: 3\n"}, PLAN, 1, "Put them under `work_packages:`"),
        ({"wps.yaml": "work_packages:\n" + "- title: a\n" * 501}, PLAN, 1, "over 500 packages"),
        ({f"tasks/WP0{n}.md": "word" * 130_000 for n in (1, 2)}, PLAN, 1, "over 1 MB"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, files, to, code, message):
    assert message in Imported(tmp_path, files, code, to).output
    assert [path.name for path in tmp_path.iterdir()] == ["007-night-count"]


def test_an_existing_plan_is_not_overwritten(tmp_path):
    (tmp_path / PLAN).mkdir(parents=True)
    (tmp_path / PLAN / "wps.yaml").write_text("mine")
    assert "already exists" in Imported(tmp_path, {"tasks/WP01.md": package()}, 2).output


HEADINGS = ("Objective", "Goals & Success Criteria", "Done when", "Risks", "Subtasks", "Context", "Tests")
PIECES = (
    *(f"{marks} {heading}" for marks in ("#", "##", "###") for heading in HEADINGS),
    *("# @", "## @", "### @", "## Risks (@)", "## Objective (@)", "### T001: @", "## WP01 @", "#"),
    *("@", "@:", "- @", "- [ ] @\n  - @", "- [ ]", "1. T001 @", "- **T002**", "> @", "    @", "---", ""),
    *("```\n## @\n```", "| @ |\n|---|\n| @ |", "[@]: /@", "<!-- @ -->", "@\n===", "\t@\x1b\u2028@"),
)


@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["\n", "\n\n"]))
def test_no_authored_word_is_lost(pieces, between):
    body = re.sub("@", lambda found: f"word{found.start()}x", between.join(pieces))
    with tempfile.TemporaryDirectory() as root:
        done = Imported(Path(root), {"tasks/WP01.md": package(body=body)})
    assert [word for word in re.findall(r"word\d+x", body) if word not in done.text] == []
