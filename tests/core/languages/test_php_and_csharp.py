"""PHPUnit, Pest, xUnit, NUnit and MSTest, as their source shows them."""

import pytest

from gitbeat.core import languages
from tests.support.job import calc_package

PHPUNIT = "<?php\nclass CalcTest extends TestCase {\n%s\nfunction helper() {}\n}\n"
CSHARP = "namespace Shop;\npublic class CalcTests {\n%s\nvoid Helper() {}\n}\n"
FRAMES = {"CalcTest.php": PHPUNIT, "PestTest.php": "<?php\n%s\n", "CalcTests.cs": CSHARP}


def read(path, text):
    source = languages.read(path, (FRAMES[path] % text).encode())
    assert source.problem is None
    return source


@pytest.mark.parametrize(
    ("path", "text", "skipped"),
    [
        ("CalcTest.php", "function testAdds() { $this->assertSame(2, add()); }", False),
        ("CalcTest.php", "/** @test */ function adds() { self::assertSame(2, add()); }", False),
        ("CalcTest.php", "#[Test] function adds() { $this->markTestSkipped(); assertSame(2, a()); }", True),
        ("CalcTest.php", "#[RequiresPhp('9')] function testAdds() { self::assertSame(2, add()); }", True),
        ("PestTest.php", "it('adds', function () { expect(all()->skip(1))->toBe(2); });", False),
        ("PestTest.php", "test('adds', fn () => expect(add())->toBe(2))->with([1])->skip();", True),
        ("CalcTests.cs", "[Fact] public void Adds() { Assert.Equal(2, Add()); }", False),
        ("CalcTests.cs", "[Theory, InlineData(1)] public void Adds(int a) => a.Should().Be(1);", False),
        ("CalcTests.cs", '[Fact(Skip = "later")] public void Adds() { Assert.Equal(2, Add()); }', True),
        ("CalcTests.cs", '[Test] [Ignore("later")] public void Adds() { Assert.That(Add()); }', True),
        ("CalcTests.cs", "[TestMethod] [Ignore] public void Adds() { Assert.AreEqual(2, Add()); }", True),
    ],
)
def test_a_test_its_assertion_and_its_skip(path, text, skipped):
    [case] = languages.tests_in(read(path, text))

    assert case.name.lower().endswith("adds")
    assert (len(case.assertions), bool(case.skips)) == (1, skipped)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("CalcTest.php", "// @phpstan-ignore-next-line\nconst A = 1;", "helper"),
        ("CalcTests.cs", "#pragma warning disable CS0169\nint a;", "Helper"),
    ],
)
def test_definitions_and_suppressions(path, text, name):
    source = read(path, text)

    assert [each.names[-1] for each in source.definitions if each.body] == [name]
    assert len(source.definitions) == 3 and not source.imports
    assert len(source.nodes(languages.rules_for(path).suppression_query, "suppression")) == 1


@pytest.mark.parametrize(
    ("path", "test", "edit"),
    [
        ("CalcTest.php", "function testNegates() { self::assertSame(-1, neg(1)); }", "/Negates/d"),
        ("PestTest.php", "it('Negates', fn () => expect(neg(1))->toBe(-1));", "s/;$/->skip();/"),
        ("CalcTests.cs", "[Fact] void Negates() { Assert.Equal(-1, Neg(1)); }", "/Negates/d"),
        ("CalcTests.cs", "[Test] void Negates() { Assert.That(Neg(1)); }", "s/Test]/Test, Explicit]/"),
    ],
)
def test_the_gate_refuses_a_deleted_or_skipped_test(job, path, test, edit):
    job.configure({f"tests/{path}": FRAMES[path] % test, "calc.txt": ""}, commands={"test": "true"})
    fix = "echo fixed > calc.txt"
    job.executor(f"{fix}; sed -i '{edit}' tests/{path}", "git checkout HEAD tests")
    job.run(calc_package("grep fixed calc.txt", owned_files=["calc.txt", "tests"]))

    refusal = job.checks(0)[-1]
    assert (refusal["check"], refusal["outcome"]) == ("tampering", "failed")
    assert "Negates" in refusal["summary"]
