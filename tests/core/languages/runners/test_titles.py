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


SHARED = 'function shared() { it("works", f); it("takes " + n, f); } describe("g", () => { it(name, f); });'


@pytest.mark.parametrize(
    ("text", "reported", "names", "row"),
    [
        ('it("a " + x, f);', ("a 1",), ("a ${x}",), "[a 1]"),
        ("it(row.title, f);", ("any",), ("${row.title}",), "[any]"),
        ("it(`a ${show({ x })} b`, f);", ("a 1 b",), ("a ${show({ x })} b",), "[a 1 b]"),
        ('describe(Cart.name, () => { it("a", f); });', ("Cart", "a"), ("${Cart.name}", "a"), "[Cart]"),
        ('it.each(rows)("%i%%", f);', ("5%",), ("%i%%",), "[5%]"),
        ('it(name, f); it("plain", f);', ("plain",), ("plain",), ""),
        (r"it(name, f); it('it\'s $5', f);", ("it's $5",), (r"it\'s $5",), ""),
        ('it("$price", f); it.each(rows)("a %s", f);', ("imported",), ("imported",), ""),
        (SHARED, ("g", "works"), ("g", "works"), ""),
        (SHARED, ("g", "takes 1"), ("g", "takes ${n}"), "[takes 1]"),
        (SHARED, ("g", "other"), ("g", "${name}"), "[other]"),
    ],
)
def test_only_a_computed_title_becomes_a_row(text, reported, names, row, tmp_path):
    (tmp_path / "a.test.js").write_text(text)
    recording = results.Recording([results.TestResult("a.test.js", reported, "", "passed")], finished=True)

    assert as_written(recording, tmp_path).results == [("a.test.js", names, row, "passed")]
