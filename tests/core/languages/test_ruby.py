"""A Ruby project with the real Minitest, and a shell line as the executor."""

import pytest

from gitbeat.core import languages
from tests.support.job import calc_package
from tests.support.programs import need

FILES = {
    "lib/calc.rb": "module Calc\n  def self.add(a, b) = a - b\n  def self.neg(a) = -a\nend\n",
    "test/calc_test.rb": (
        'require "minitest/autorun"\nrequire "calc"\n\nclass CalcTest < Minitest::Test\n'
        "  def test_neg() = assert_equal(-1, Calc.neg(1))\n"
        "  def test_zero() = assert_equal(0, Calc.add(0, 0))\nend\n"
    ),
}
FIX = "ruby -pi -e 'sub(/a - b/, %q(a + b))' lib/calc.rb"
ADD_A_TEST = (
    "ruby -pi -e 'sub(/^end/, %Q(  def test_add() = assert_equal(5, Calc.add(2, 3))\\nend))' test/*.rb"
)
DELETE_A_TEST = "ruby -ni -e 'print unless /test_neg/' test/*.rb"


def test_a_deleted_test_is_refused_and_the_fix_lands(job):
    need("ruby")
    job.configure(FILES, commands={"test": "ruby -Ilib test/calc_test.rb"})
    job.executor(f"{FIX}; {ADD_A_TEST}; {DELETE_A_TEST}", f"git checkout HEAD test; {ADD_A_TEST}")
    job.run(calc_package("ruby -Ilib test/calc_test.rb -n test_add", owned_files=["lib", "test"]))

    refusal = job.checks(0)[-1]
    assert (refusal["check"], refusal["outcome"]) == ("tampering", "failed")
    assert "test_neg" in refusal["summary"]
    assert job.landed() == ["lib/calc.rb", "test/calc_test.rb"]


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ('it "adds" do\n expect(add).to eq(1)\nend', False),
        ('it "adds" do\n list.skip(1)\nend', False),
        ('xit "adds" do\n expect(add).to eq(1)\nend', True),
        ('it "adds" do\n skip if windows?\nend', True),
        ('before { skip "later" }\nit("adds") { _(add).must_equal 1 }', True),
    ],
)
def test_specs_and_their_skips(text, skipped):
    [case] = languages.tests_in(
        languages.read("calc_spec.rb", f"RSpec.describe Calc do\n{text}\nend\n".encode())
    )

    assert (case.groups, case.name, bool(case.skips)) == (("Calc",), "adds", skipped)
