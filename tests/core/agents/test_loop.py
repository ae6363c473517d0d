"""Blocks, tools and the bounds of a run. The models' replies are scripted."""

import json

import pytest

from gitbeat.bot.demo.models.script import say, use
from gitbeat.core.agents.blocks import BadBlock, describe, read_block, write_block
from gitbeat.core.agents.loop import MAX_TURNS
from gitbeat.core.agents.planner import Question
from gitbeat.core.plan.model import Plan
from tests.support.project import EXECUTOR, PLANNER, plan, plans, report, writes

KINDS = {"QUESTION": Question}


def question(text, nonce="ABC123"):
    return write_block("QUESTION", nonce, text)


def test_the_last_block_with_this_runs_nonce_counts():
    reply = (
        question("{echoed prompt}")
        + question('```json\n{"question": "a\nb"}\n```')
        + question('{"question": "x"}', "000000")
    )
    assert read_block(reply, "ABC123", KINDS).question == "a\nb"


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (question('{"question": "x"}', "000000"), "no block"),
        (question('{"question": "x"}')[:-4], "does not end"),
        (question('{"question": }'), "not valid JSON"),
        (question('{"qestion": "x"}'), "nearest known key is `question`"),
        (question("[]"), "expected keys and values"),
        (write_block("PLAN", "ABC123", "{}"), "not wanted here"),
    ],
)
def test_a_bad_block_gets_its_exact_error(reply, error):
    with pytest.raises(BadBlock, match=error):
        read_block(reply, "ABC123", KINDS)


def test_the_description_comes_from_the_model():
    text = describe(Plan)
    assert '"risk"?: "L0"|"L1"|"L2"' in text
    assert '"objective": string' in text
    assert "autorun" not in text


def results_of(clone, models, *calls):
    models.script(EXECUTOR, *calls, *writes())
    clone.gitbeat("run", "--plan", clone.write_plan(plan()))
    return [result for turn in models.calls[-1].turns for result in turn.results][: len(calls)]


def test_tool_errors_teach(clone, models):
    clone.commit({"code.py": "def one():\n    return 1\n\n\ndef two():\n    return 2\n"})
    results = results_of(
        clone,
        models,
        use("edit", path="code.py", old="def two():\n  return 2", new=""),
        use("edit", path="code.py", old="return", new=""),
        use("read", path="src/code.py"),
        use("read", file="code.py"),
        use("delete", path="code.py"),
        use("run", command="echo out; exit 3"),
    )
    assert results[0].endswith("The nearest text is:\ndef two():\n    return 2")
    assert "occurs 2 times" in results[1]
    assert "The nearest is code.py" in results[2]
    assert "path: Field required" in results[3]
    assert "The tools are: read, edit, write, run" in results[4]
    assert results[5] == "out\n\n[The command exited with 3.]"


def test_file_tools_stay_inside_the_worktree(clone, models, tmp_path):
    (tmp_path / "outside").write_text("private")
    (clone.path / "link").symlink_to(tmp_path / "outside")
    (clone.path / "loop").symlink_to("loop")
    clone.commit({})
    paths = ["link", "loop/../link", "../index", str(tmp_path / "outside"), ".git/HEAD"]
    calls = [use("read", path=path) for path in paths] + [
        use("write", path=path, content="x") for path in paths
    ]
    results = results_of(clone, models, *calls)
    assert ["outside the repository's files" in result for result in results] == [True] * len(calls)
    assert (tmp_path / "outside").read_text() == "private"


def test_an_edit_keeps_windows_line_ends_and_foreign_bytes(clone, models):
    clone.commit({"greeting.txt": b"caf\xe9\r\nhelo\r\nthere\r\n"})
    job = plan()
    job["work_packages"][0]["prompt"]["acceptance"][0]["verify"] = "grep -aq hello greeting.txt"
    models.script(EXECUTOR, use("edit", path="greeting.txt", old="helo\nthere", new="hello\nyou"), report())
    clone.gitbeat("run", "--plan", clone.write_plan(job))
    clone.git("checkout", "--quiet", "gitbeat/job")
    assert (clone.path / "greeting.txt").read_bytes() == b"caf\xe9\r\nhello\r\nyou\r\n"


def test_the_planner_has_no_tool_that_edits(clone, models):
    models.script(PLANNER, use("search", pattern="hel+o", path="*.txt"), use("read", path="."), plans())
    clone.gitbeat("plan", "Fix it", code=3)
    assert models.calls[0].tools == ["read", "search", "run"]
    assert models.calls[1].turns[-1].results == ["greeting.txt\n1:helo"]
    assert "tests/" in models.calls[2].turns[-1].results[0].split()


def test_a_run_ends_when_it_repeats_itself_and_its_diff_is_still_judged(clone, models):
    models.script(EXECUTOR, writes()[0], *[use("read", path="README.md")] * 4)
    clone.gitbeat("run", "--plan", clone.write_plan(plan()))
    assert "kept repeating" in clone.events(type="implemented")[0]["report"]["summary"]


def test_a_run_has_bounded_turns(clone, models):
    models.always(PLANNER, lambda call: use("read", path=f"file{len(call.turns)}"))
    assert f"did not finish in {MAX_TURNS} turns" in clone.gitbeat("plan", "Fix it", code=1)
    assert len(models.calls) == MAX_TURNS


def test_a_reply_that_was_cut_is_asked_for_again(clone, models):
    models.script(PLANNER, say("A long", stop="max_tokens"), plans())
    clone.gitbeat("plan", "Fix it", code=3)
    assert "ran out of output tokens" in models.calls[1].turns[-1].text


def test_the_executors_fixed_text_stays_small(clone, models):
    results_of(clone, models)
    request = models.calls[0].raw
    assert len(json.dumps([request["system"], request["tools"]])) <= 2800
