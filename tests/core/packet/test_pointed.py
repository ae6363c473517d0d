from gitbeat.core.languages import language_of
from gitbeat.core.languages.source import Source
from gitbeat.core.packet.pack.pointed import pointed_lines
from gitbeat.core.plan.model import WorkPackage
from tests.support.project import package


def test_a_conflict_and_a_failures_line_are_found():
    lines = ["x = 1"] * 100
    lines[50:53] = ["<<<<<<< ours", "=======", ">>>>>>> theirs"]
    planned = package()
    planned["prompt"]["context"] = "/srv/shop/a.py:90:70: F841, b.py:20, and a.py:999"
    found = pointed_lines(
        Source("a.py", "\n".join(lines).encode(), language_of("a.py")), WorkPackage.model_validate(planned)
    )
    assert found == [range(46, 57), range(85, 94)]
