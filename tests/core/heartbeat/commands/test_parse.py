import pytest

from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.commands.parse import parse, split


def commands(body):
    return [parse(typed, "maintainer") for typed in split(body).commands]


@pytest.mark.parametrize(
    "body",
    [
        "```\n/beat run\n```",
        "~~~sh\n/beat run",
        "- list\n  ```\n  /beat run\n  ```",
        "    /beat run",
        "`/beat run`",
        "type `this\n/beat run` to start",
        "<!--\n/beat run\n-->",
        "text <!-- a\n/beat run\n-->",
        "<!--\n\n/beat run\n\n-->",
        "<details><summary>log</summary>\n\n/beat run\n\n</details>",
        "<pre>\n/beat run\n</pre>",
        "> /beat run",
        "please /beat run",
        "/beatles run",
        "",
    ],
)
def test_no_command(body):
    assert commands(body) == []


@pytest.mark.parametrize(
    "body",
    [
        "/beat run",
        " /Beat RUN.",
        "Thanks!\n/beat run",
        "> /beat stop\n\n/beat run",
        "> /beat stop\n/beat run",
        "```\n/beat stop\n```\n/beat run",
        "<details>x</details>\n\n/beat run",
        "/beat\u00a0run",
    ],
)
def test_one_run(body):
    assert [(command.verb, command.text) for command in commands(body)] == [("run", "")]


def test_text_goes_on_below_with_no_carriage_return():
    [command] = commands("/beat run\r\n\r\nmore text\r\nand more")
    assert command.text == "more text\nand more"


def test_options_are_taken_and_other_flags_stay_text():
    [command] = commands("/beat run add a --verbose flag —budget $7.50 --base=release/1.x")
    assert (command.text, command.budget, command.base) == ("add a --verbose flag", 7.5, "release/1.x")


@pytest.mark.parametrize("text", ["Add a --base-url option", "Rename --budget_file to --base64"])
def test_a_flag_that_only_starts_like_ours_stays_text(text):
    assert [(each.text, each.base) for each in commands(f"/beat run {text}")] == [(text, None)]


def test_several_commands_and_a_bare_one():
    assert [command.verb for command in commands("/beat status\n/beat")] == ["status", "help"]


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        ("/beat rnu", "Did you mean `/beat run`?"),
        ("/beat aprove", "Did you mean `/beat approve`?"),
        ("/beat run --budgt 3", "`/beat run --budget VALUE`"),
        ("/beat run --budget", "`/beat run --budget VALUE`"),
        ("/beat approve --budget 3", "does not take `--budget`"),
        ("/beat ask why --budget 3", "does not take `--budget`"),
        ("/beat run --budget 1,5", "--budget 7.50"),
        ("/beat run --budget nan", "--budget 7.50"),
    ],
)
def test_a_mistake_names_its_fix(body, fix):
    with pytest.raises(UsageError) as caught:
        commands(body)
    assert fix in str(caught.value)


@pytest.mark.parametrize("verb", ["next", "fix"])
def test_a_budget_is_used_wherever_it_is_taken(verb):
    [command] = commands(f"/beat {verb} --budget 3")
    assert (command.text, command.budget) == ("", 3)


@pytest.mark.parametrize(
    ("typed", "text", "base"),
    [
        ("fix it —base class first, then the rest", "fix it —base class first, then the rest", None),
        ("keep it small —budget cuts are coming", "keep it small —budget cuts are coming", None),
        ("—budget 5 —base dev fix it", "fix it", "dev"),
        ("fix it —base dev —budget 5", "fix it", "dev"),
    ],
)
def test_a_dash_starts_an_option_only_before_or_after_the_text(typed, text, base):
    [command] = commands(f"/beat run {typed}")
    assert (command.text, command.base) == (text, base)
