"""Whatever a model or a stranger writes stays text, as GitHub's own parser reads it."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gitbeat.core import markdown
from tests.support.rendered import Rendered

PIECES = [
    *"`\\\n \t|[]()*_:x@#",
    *(
        "``",
        "```",
        "~~~",
        "    ",
        "\n\n",
        "\r",
        "\u2028",
        "> ",
        "- ",
        "1. ",
        "# ",
        "- [x] ",
        "-|-",
        ":-",
        "===",
    ),
    *("<b>", "<!--", "</details>", "![a](b)", "[a]: b", "[a](", "mermaid", "/beat approve"),
    *("@me", "`@me`", "&#64;me", "fixes", "fixes #1", "#1", " GH-1", "http://a.b/", "www.a.b", "a@b.c"),
]
# Emphasis, lists and tables of their own are theirs to have.
HARMLESS = {"p", "code", "pre", "em", "strong", "a", "br"}
IN_A_QUOTE = {"blockquote", "ul", "ol", "li", "hr", "table", "thead", "tbody", "tr", "th", "td"}
IN_A_QUOTE |= {f"h{level}" for level in range(1, 7)}


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@example("http://a.b/`@me`")
@example("fixes \\#7")
@example("fixes\n#7")
@example("a|b\n-|-\n`x|@me`")
@example("[a](/b`x) @me`")
@example("```mermaid\ngraph\n```")
@example("### ✅ Done")
def test_text_stays_text(text):
    for how in ("inline", "quote", "code", "fence"):
        body = f"{getattr(markdown, how)(text)}\n\nEND"
        page = Rendered(body)
        assert (page.mentions, page.closes) == ([], [])
        assert set(page.tags) <= HARMLESS | (IN_A_QUOTE if how == "quote" else set())
        assert page.html.endswith("<p>END</p>\n")
        assert 'lang="mermaid"' not in page.html
        assert how == "fence" or not re.search(r"(?m)^\s*/beat", body)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"C:\new [x] ~a~ <b> &amp;", r"C:\new [x] ~a~ <b> &amp;"),
        ("__dict__ at http://a.b/?c&d", "__dict__ at http://a.b/?c&d"),
        ("1. first", "1. first"),
        ("see `@cached` and `a[0]`", "see … and …"),
    ],
)
def test_it_reads_as_it_was_written(text, shown):
    assert Rendered(markdown.inline(text)).text.strip() == shown


def test_a_quote_keeps_its_code_and_its_table():
    page = Rendered(markdown.quote("1. Do:\n   ```python\n   @cached\n   ```\n\na|b\n-|-\n`x`|y"))
    assert '<pre lang="python"><code>@cached\n' in page.html
    assert "<td><code>x</code></td>" in page.html
