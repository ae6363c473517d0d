"""A test that moves from unittest to pytest may keep the skip that it had, and gain none."""

import pytest

from gitbeat.core.gate.suites.python import python
from gitbeat.core.gate.tampering import _harm

OLD = "def test_a(self):\n    if WINDOWS:\n        self.skipTest('no')\n    assert a()\n"
NEW = OLD.replace("self.skipTest", "pytest.skip")


@pytest.mark.parametrize(
    ("new", "harm"),
    [
        (NEW, None),
        (NEW.replace("WINDOWS", "True"), "skipped by `skip`"),
        ("@pytest.mark.skip\n" + NEW, "skipped by `skip`"),
        (NEW.replace("    assert", "    pytest.skip('no')\n    assert"), "skipped by `skip`"),
    ],
)
def test_only_the_same_skip_may_stay(new, harm):
    [before], [after] = (python("test_a.py", source.encode()) for source in (OLD, new))
    assert _harm(before, after) == harm
