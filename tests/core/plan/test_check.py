"""`check`, `render` and `schema`, and what they say of files as people type them."""

import json
import re

import jsonschema
import pytest
import yaml

from gitbeat.core.config import load_config
from gitbeat.core.log.schemas import schemas
from gitbeat.core.plan.source import load_plan
from gitbeat.core.problems import Invalid
from tests.support.project import package, plan, second

PLAN = """\
title: Slugs keep accents
work_packages:
  - id: WP01
    title: Fold accents
    owned_files: [src/slug.py]
    prompt:
      objective: Accents fold.
      acceptance:
        - id: AC-01
          statement: They do.
          verify: make test
"""
FOLDER = ".gitbeat/plans/job"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "make test",
            "manual: click it",
            '11: YAML cannot read this value without quotes. Type: verify: "manual: click it"',
        ),
        (
            "They do.",
            "`slug` does.",
            '10: YAML cannot read this value without quotes. Type: statement: "`slug` does."',
        ),
        ("    prompt:", "    title: Again\n    prompt:", "6: `title` is already set on line 4."),
        ("    title: Fold", "\ttitle: Fold", "4: a tab indents this line"),
        ("Fold accents", "Fix issue #12 at last", "4: YAML reads #12 and what follows as a comment."),
        ("make test", "! grep -q x y", "11: YAML reads ! as a tag."),
        ("make test", "[ -f done ]", "11: `verify` takes text"),
        ("owned_files", "owned_file", "5: unknown key `owned_file`. The nearest known key is `owned_files`."),
        ("statement", "statment", "10: unknown key `statment`. The nearest known key is `statement`."),
        ("[src/slug.py]", "src/slug.py", "5: `owned_files` is a list. Type: owned_files: [src/slug.py]"),
        ("[src/slug.py]", "[../up.py]", "5: `../up.py` is outside the repository"),
        ("[src/slug.py]", "[/etc/passwd]", "5: `/etc/passwd` is outside the repository"),
        ("[src/slug.py]", "[src\\slug.py]", "5: `src\\slug.py` has a backslash. Type: src/slug.py"),
        ("[src/slug.py]", "[*.py]", "5: YAML reads a leading * as an alias."),
        ("[src/slug.py]", "[]", "3: WP01 has no scope."),
        (
            "    prompt:",
            "    risk: high\n    prompt:",
            "6: `risk`: input should be 'L0', 'L1' or 'L2', not `high`.",
        ),
        (
            "    prompt:",
            "    dependencies: [WP01]\n    prompt:",
            "6: the dependencies form a cycle: WP01 → WP01.",
        ),
        ("id: WP01", "id: ../x", "3: `../x` cannot be an id."),
        ("    title: Fold accents", "<<<<<<< HEAD\n    title: x", "4: a merge conflict is left here."),
        ("title: Slugs", "title:\u00a0Slugs", "1: this line has no-break spaces."),
        (PLAN, f"```yaml\n{PLAN}```", "1: this is a Markdown fence"),
        (PLAN, "", "1: `work_packages` is missing."),
        (PLAN, "just words", "1: expected keys and values"),
    ],
)
def test_a_mistake_gets_its_line_and_its_fix(old, new, message):
    with pytest.raises(Invalid) as caught:
        load_plan(PLAN.replace(old, new).encode(), "wps.yaml")
    assert f"wps.yaml:{message}" in str(caught.value)


@pytest.mark.parametrize("typed", ["no", "1.10", "2024-01-01", "007", "true"])
def test_text_stays_as_typed(typed):
    assert (
        load_plan(PLAN.replace("make test", typed).encode(), "f").plan.work_packages[0].criteria[0].verify
        == typed
    )


def test_a_command_with_no_break_spaces_is_refused():
    with pytest.raises(Invalid, match="Type: make test"):
        load_config("commands:\n  test: make\u00a0test\n".encode())


def test_another_encoding_is_named():
    with pytest.raises(Invalid, match=r"config.yaml:2: .* Save the file as UTF-8"):
        load_config("commands:\n  test: café x\n".encode("cp1252"))


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{f'*a{n - 1}, ' * 10}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAN + "#" * 1_000_000, "over 1 MB"),
        (BOMB, "aliases expand"),
        ("a: &a [*a]", "aliases expand"),
        ("[" * 200_000, "nesting depth"),
        (json.dumps(plan(*(package(f"WP{n}") for n in range(501)))), "over 500 packages"),
    ],
    ids=["size", "bomb", "loop", "depth", "packages"],
)
def test_limits(content, message):
    with pytest.raises(Invalid, match=message):
        load_plan(content.encode(), "wps.yaml")


def test_check_reports_everything_at_once_and_writes_nothing(clone):
    clone.write_plan(plan(package(risk="high"), second(dependencies=["WP1"]), package()))
    clone.write_plan(plan(), "other")
    clone.write({".gitbeat/config.yaml": "aproval: never\n"})
    before = sorted(clone.path.rglob("*"))
    lines = clone.gitbeat("check", code=1).splitlines()
    assert all(re.match(r"\.gitbeat/\S+:\d+: ", line) for line in lines)
    expected = ["`approval`", "`risk`", "Did you mean WP01?", "used twice", "is missing"]
    assert len(lines) == len(expected)
    assert all(text in line for text, line in zip(expected, lines, strict=True))
    assert sorted(clone.path.rglob("*")) == before


def test_render_mends_what_is_missing_edited_stale_or_left_over(clone, monkeypatch):
    clone.write_plan(plan(package(), second()))
    clone.write({f"{FOLDER}/tasks/notes.md": "mine"})
    task = clone.path / FOLDER / "tasks/WP01.md"

    def mended(complaint):
        assert complaint in clone.gitbeat("check", FOLDER, code=1)
        clone.gitbeat("render")
        clone.gitbeat("check")

    mended(f"missing. It comes from {FOLDER}/wps.yaml. Run: gitbeat render {FOLDER}")
    task.write_text(task.read_text() + "more\n")
    mended("was edited")
    clone.write_plan(plan(package(word="hi"), second()))
    mended("WP01.md:1: this generated file is stale")
    clone.write_plan(plan(package(word="hi")))
    mended("WP02.md:1: this generated file no longer comes")
    assert sorted(path.name for path in task.parent.iterdir()) == ["WP01.md", "notes.md"]
    task.write_bytes(task.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.chdir(task.parent.parent)
    clone.gitbeat("check", ".")


def test_a_new_renderer_breaks_no_old_plan(clone, monkeypatch):
    clone.write_plan(plan())
    with monkeypatch.context() as older:
        older.setattr("gitbeat.core.plan.render.package_text", lambda package: "an older layout\n")
        clone.gitbeat("render")
    assert "no problems" in clone.gitbeat("check")


def test_check_reruns_derived_rules(clone):
    rule = "derived:\n  - {sources: [greeting.txt], outputs: [loud.txt], run: tr a-z A-Z < greeting.txt > loud.txt}\n"
    clone.commit({".gitbeat/config.yaml": rule, "loud.txt": "HELO\n"})
    clone.gitbeat("check")
    clone.write({"greeting.txt": "hello\n"})
    assert "loud.txt:1: this generated file is stale" in clone.gitbeat("check", code=1)
    assert (clone.path / "loud.txt").read_text() == "HELO\n"


def test_schema_check_fails_on_drift(clone):
    clone.gitbeat("schema", "--check", code=1)
    clone.gitbeat("init")
    clone.gitbeat("schema", "--check")
    clone.gitbeat("schema")
    clone.gitbeat("schema", "--check")
    clone.write({".gitbeat/schemas/plan.schema.json": "{}"})
    assert "plan.schema.json is missing or stale" in clone.gitbeat("schema", "--check", code=1)


def test_the_schema_agrees_with_the_model():
    schema = json.loads(schemas()["plan.schema.json"])
    jsonschema.validate(yaml.safe_load(PLAN), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(PLAN.replace("owned_files", "files")), schema)
