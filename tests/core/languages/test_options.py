import pytest

from gitbeat.core.languages.options import options


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        ("Makefile", "ONLY =\nONLY = -k fast\ntest:\n\tpytest $(ONLY)\n", ["pytest", "$(ONLY)", "-k fast"]),
        ("Makefile", "BIN := $(shell echo venv)\ntest:\n\t$(BIN)/tox\n", ["tox"]),
        ("justfile", "test:\n  go test -run 'A|B' && ruff\n", ["go test", "-run A|B", "ruff"]),
        ("Makefile", "test:\n\tsh -c 'mypy && pytest -k a'\n", ["mypy", "pytest", "-k a"]),
        (".github/workflows/ci.yml", "on: {push: {paths-ignore: docs}}\njobs: {a: {run: ruff}}", ["ruff"]),
    ],
)
def test_the_tools_and_options_of_commands_are_found(path, text, shown):
    found = (each.shown for each in options(path, text.encode()) if each.name != "line")
    assert list(dict.fromkeys(found)) == shown
