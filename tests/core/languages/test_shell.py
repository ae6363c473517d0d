import pytest

from gitbeat.core.languages import shell


def joined(commands):
    return [" ".join(words) for words in commands]


@pytest.mark.parametrize(
    ("script", "statements"),
    [
        ("a 'b; c' && d \\\n e  # f && g\nh", ["a 'b; c'", "d e", "h"]),
        ("a | b | c\nd && e > log\nf", ["a | b | c", "d", "e > log", "f"]),
        ("a ||\n b; (cd x && c)", ["a || b", "(", "cd x", "c", ")"]),
        ("if a; then b && c; fi; d", ["if a ; then b && c ; fi", "d"]),
        ("cat <<'END'\nnpm publish\nEND\na", ["cat <<'END'", "a"]),
        ('a "$(b "c; d")" 2>&1', ['a "$(b "c; d")" 2>&1']),
    ],
)
def test_a_script_is_split_where_the_shell_splits_it(script, statements):
    assert joined(shell.statements(script)) == statements


def test_every_branch_is_a_simple_command():
    script = "if a; then b -k 'x|y'; else c | xargs d; fi || e $(f) &"
    assert joined(shell.simple_commands(script)) == ["a", "b -k 'x|y'", "c", "d", "e $(f)"]


def test_braces_stand_for_each_choice_up_to_a_bound():
    assert shell.alternatives("{a,b}/x.{c, h}") == ["a/x.c", "a/x.h", "b/x.c", "b/x.h"]
    assert len(shell.alternatives("{a,b}" * 40)) < 500
