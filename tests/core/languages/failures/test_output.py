"""Output that the real runs do not cover: other tools, many failures, and hostile sizes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitbeat.core.languages.failures.excerpt import failure_excerpt, failure_of
from gitbeat.core.languages.failures.signature import signature
from gitbeat.core.languages.runners import ran_no_test

NOISE = "".join(f"step {n} done\n" for n in range(500))
JEST = """\
FAIL src/cart.test.js
  ● cart \u203a adds

    expect(received).toBe(expected) // Object.is equality

    Expected: 42
    Received: 41

      2 | it("adds", () => {
    > 3 |   expect(total()).toBe(42);
        |                   ^

      at Object.toBe (src/cart.test.js:3:19)
      at run (node_modules/jest-circus/build/run.js:1:1)

Test Suites: 1 failed, 1 total
"""
VITEST = """\
 FAIL  cart.test.ts > cart > adds
AssertionError: expected 41 to be 42 // Object.is equality
 \u276f cart.test.ts:3:19
 \u276f run node_modules/vitest/dist/run.js:1:1

⎯⎯⎯⎯⎯⎯[1/1]⎯
"""


def pytest_failure(name="test_a", message="assert 41 == 42", line=3):
    return f"_____ {name} _____\n\n>   assert total() == 42\nE   {message}\n\ntest_cart.py:{line}: AssertionError\n"


@pytest.mark.parametrize(
    ("output", "told"),
    [
        (JEST, ["cart \u203a adds", "Expected: 42", "Received: 41", "cart.test.js:3"]),
        (VITEST, ["cart > adds", "expected 41 to be 42", "cart.test.ts:3"]),
        ("a.py:3: error: Incompatible types  [assignment]\n", ["a.py:3: error: Incompatible"]),
        ("F401 [*] `os` imported but unused\n --> a.py:1:8\n  |\n", ["F401", "a.py:1:8"]),
        ("a.ts(3,5): error TS2322: Type 'string'\n", ["a.ts(3,5): error TS2322"]),
        ("/repo/a.js\n  3:5  error  'x' is unused  no-unused-vars\n", ["a.js:3:5 error 'x' is unused"]),
        ("\x1b[1ma.c:3:5: \x1b[31merror:\x1b[0m expected ';'\n", ["a.c:3:5: error: expected ';'"]),
        (
            'Traceback (most recent call last):\n  File "a.py", line 3\nKeyError: 7\n',
            ["line 3", "KeyError: 7"],
        ),
    ],
)
def test_other_tools_are_cut_to_their_errors(output, told):
    part = failure_excerpt(NOISE + output + NOISE)

    assert [words for words in told if words not in part] == []
    assert not [noise for noise in ("step", "node_modules", "\x1b") if noise in part]


def test_an_unknown_tool_gives_what_sounds_like_failure_and_its_last_words():
    part = failure_excerpt(f"{NOISE}FATAL: the widget is bent\nby 3 degrees\n{NOISE}giving up\n")

    assert "FATAL: the widget is bent\nby 3 degrees" in part
    assert part.endswith("giving up")
    assert "step 250" not in part


def test_output_with_no_clue_keeps_both_ends_and_short_output_stays_whole():
    part = failure_excerpt(f"first\n{NOISE}last\n", 300)

    assert (part.split()[0], part.split()[-1]) == ("first", "last")
    assert failure_excerpt("\x1b[31mone\x1b[0m\r\n10%\r100%\n") == "one\n100%"


def test_many_failures_give_the_first_in_detail_and_the_others_by_name():
    part = failure_excerpt("".join(pytest_failure(f"test_{n}") for n in range(200)))

    assert "test_0\n>   assert total() == 42\nE   assert 41 == 42\ntest_cart.py:3" in part
    assert "test_50\n" in part
    assert part.endswith(" more")


def test_a_long_diff_does_not_push_out_the_place_or_the_next_failure():
    long = pytest_failure(message="assert [1] == [2]" + "\nE           - row" * 5000)
    part = failure_excerpt(long + pytest_failure("test_b", line=9), 1500)

    assert all(words in part for words in ("assert [1] == [2]", "test_cart.py:3", "test_b", "test_cart.py:9"))


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "_ ",
        "/a",
        " ",
        "1",
        "\x1b[",
        "\x1b]",
        "error\n",
        "not ok\n",
        "--- FAIL: T\n",
        "a.py:1: x\n",
        "/a" * 199 + "\n",
    ],
    ids=range(12),
)
def test_huge_output_is_read(piece):
    output = piece * (400_000 // len(piece))

    assert len(failure_excerpt(output)) <= 3000
    assert len(signature(output)) == 12
    assert not ran_no_test(output)


@given(st.lists(st.text() | st.sampled_from([JEST, VITEST, pytest_failure(), NOISE])), st.integers(0, 4000))
def test_the_limit_always_holds(pieces, limit):
    part = failure_excerpt("\n".join(pieces), limit)

    assert len(part) <= limit
    assert "\x1b" not in part


@pytest.mark.parametrize(
    "wrap", [pytest_failure, lambda message: f"Error: {message}"], ids=["known", "unknown"]
)
@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("<Cart at 0x7f3a2c001d90>", "<Cart at 0x7fb1e4a02e10>", True),
        ("no '/tmp/pytest-1/a0/x'", "no '/tmp/pytest-22/a1/x'", True),
        ("at /srv/one/a.js:3:1", "at /srv/two/a.js:40:7", True),
        ("pid 311, seed=17", "pid 9042, seed=4", True),
        ("2026-01-02T10:00:01.5Z down", "2026-01-03T11:12:13.25Z down", True),
        ("refused by 127.0.0.1:40123 after 1.2s", "refused by 127.0.0.1:39001 after 0.9s", True),
        ("1 failed, 3 passed", "1 failed, 14 passed", True),
        ("assert 41 == 42", "assert 40 == 42", False),
        ("assert 0x10 == 0x20", "assert 0x11 == 0x20", False),
        ("assert '5s' == '6s'", "assert '4s' == '6s'", False),
        ("assert '/api/a' == '/b'", "assert '/v2/a' == '/b'", False),
        ("assert '2026-01-02' == None", "assert '2026-01-03' == None", False),
    ],
)
def test_the_signature_ignores_only_chance(wrap, first, second, same):
    assert (signature(wrap(message=first)) == signature(wrap(message=second))) == same


def test_the_signature_ignores_the_order_of_failures_but_not_their_names():
    a, b, c = map(pytest_failure, ("test_a", "test_b", "test_c"))

    assert signature(a + b) == signature(b + a) != signature(a + c)


@pytest.mark.parametrize(
    ("output", "nothing"),
    [
        ("no tests ran in 0.01s", True),
        ("=== 2 deselected, 1 warning in 0.01s ===", True),
        ("1 xfailed in 0.01s", True),
        ("s                [100%]", True),
        ("1 passed, 3 skipped in 61.20s (0:01:01)", False),
        ("Ran 0 tests in 0.000s\n\nOK", True),
        ("Ran 3 tests in 0.000s\n\nOK (skipped=2)", False),
        ("ok 1 - cart.test.js\n# tests 1\n# pass 1", True),
        ("Tests:       3 skipped, 3 total", True),
        ("Tests:       2 skipped, 1 passed, 3 total", False),
        ("No tests found, exiting with code 0", True),
        (" Test Files  1 skipped (1)\n      Tests  3 skipped (3)", True),
        (" Test Files  1 passed (1)\n      Tests  1 passed | 2 skipped (3)", False),
        ("  0 passing (1ms)", True),
        ("ok  \ta\t0.002s [no tests to run]\n?   \tb\t[no test files]", True),
        ("ok  \ta\t0.002s [no tests to run]\nok  \tb\t(cached)", False),
        ("--- PASS: TestA (0.00s)\n    --- SKIP: TestA/b (0.00s)\nok  \ta\t0.002s", True),
        ("", False),
        ("all good, 0 tests were harmed", False),
    ],
)
def test_summaries_say_whether_anything_ran(output, nothing):
    assert ran_no_test(output) == nothing


def test_of_two_tests_with_one_name_the_failure_is_that_of_the_right_class():
    output = "".join(f"____ {name}.test_it ____\nE   assert {name}\n" for name in ("Plain", "PlainUnicode"))
    assert "assert PlainUnicode" in failure_of(output, "test_it", groups=["PlainUnicode"])
