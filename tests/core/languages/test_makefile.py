import subprocess

import pytest

from gitbeat.core.languages.makefile import Makefile

ASSIGNMENTS = {
    "T = a\nT = b": "b",
    "T = a\nT ?= b": "a",
    "T = a\nT += b": "a b",
    "T = a\nT := $(T) b": "a b",
    "U = a\nT := $(U)\nU = b": "a",
    "U = a\nT = $(U)\nU = b": "b",
    "T = a\nifeq ($(NOT_SET),1)\nT = b\nendif": "a",
    "ifdef NOT_SET\nT = a\nendif\nT = b": "b",
    "GIVEN = b\nT := $(GIVEN)": "a",
}


@pytest.mark.parametrize(("text", "value"), ASSIGNMENTS.items())
def test_a_variable_has_the_value_that_make_gives_it(tmp_path, text, value):
    (tmp_path / "Makefile").write_text(f"{text}\nshow:\n\t@echo $(T)\n")
    printed = subprocess.check_output(["make", "--silent", "GIVEN=a"], cwd=tmp_path, text=True)
    assert Makefile(text, {"GIVEN": "a"}).filled("$(T)") == printed.strip() == value


def test_rules_keep_their_prerequisites_and_every_line():
    makefile = Makefile(".PHONY: all\nP = lint\nall: $(P)\na b: ; one\n\ttwo \\\n\t  three\n")
    assert (makefile.default_target, makefile.rules["all"].prerequisites) == ("all", ["lint"])
    assert [line.split() for line in makefile.rules["b"].recipe] == [["one"], ["two", "three"]]
    assert makefile.filled("$$HOME $(OTHER)") == "$HOME $(OTHER)"


def test_variables_that_name_each_other_stay_small():
    assert len(Makefile("T = x\n" + "T := $(T) $(T) $(T)\n" * 50).filled("$(T)")) < 10_000
