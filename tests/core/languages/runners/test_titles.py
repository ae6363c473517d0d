import pytest

from gitbeat.core.languages.runners import results
from gitbeat.core.languages.runners.titles import as_written

SOURCE = r"""
it.each(rows)("adds %s", () => {});
it.each(rows)("adds %i and %i", () => {});
it("adds nothing", () => {});
it("a\tb", () => {});
describe.each(rows)("in $shop.name", () => { it("sells", () => {}); });
"""


@pytest.mark.parametrize(
    ("reported", "names", "row"),
    [
        (("adds 1",), ("adds %s",), "[adds 1]"),
        (("adds 1 and 2",), ("adds %i and %i",), "[adds 1 and 2]"),
        (("adds nothing",), ("adds nothing",), ""),
        (("a\tb",), (r"a\tb",), ""),
        (("in Rome", "sells"), ("in $shop.name", "sells"), "[in Rome]"),
        (("computed",), ("computed",), ""),
    ],
)
def test_a_title_is_traced_to_its_source(reported, names, row, tmp_path):
    (tmp_path / "a.test.ts").write_text(SOURCE)
    recording = results.Recording([results.TestResult("a.test.ts", reported, "", "passed")], finished=True)

    assert as_written(recording, tmp_path).results == [("a.test.ts", names, row, "passed")]
