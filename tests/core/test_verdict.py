from pathlib import Path

from gitbeat.core.verdict import KINDS


def test_the_manual_describes_every_kind_of_finding():
    docs = Path(__file__).parents[2] / "docs"
    manual = "".join((docs / page).read_text() for page in ("proof.md", "review.md", "conversation.md"))
    assert [kind for kind in KINDS if f"`{kind}`" not in manual] == []
