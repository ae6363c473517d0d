"""What the project runs is followed from CI through its task runners and scripts."""

import pytest

PYPROJECT = '[project]\nname = "shop"\nversion = "1"\n[build-system]\nrequires = ["flit_core"]\n'
PYTHON = {"pyproject.toml": PYPROJECT, "shop.py": "", "tests/test_shop.py": "def test_a(): ..."}
TOX = """\
[tox]
envlist = py{311,312}-{new,old}, types
[testenv]
deps =
    pytest
    new: clock>=2
    old: clock<2
setenv = SHOP_MODE = strict
commands = coverage run -m pytest --basetemp={envtmpdir} {posargs:tests}
[testenv:types]
deps = mypy==1.9.0
commands = mypy shop.py
"""
TOX_TOML = """\
[dependency-groups]
checks = ["pytest"]
[tool.tox.env_run_base]
dependency_groups = ["checks"]
commands = [["pytest", "-v", "--basetemp={env_tmp_dir}", {replace = "posargs", default = ["tests"]}]]
"""
NOX = """\
import nox
FLAGS = ["-W", "error"]
@nox.session(python=["3.12"])
def tests(session):
    session.install("pytest==8.1.0")
    session.run("pytest", *FLAGS, *session.posargs)
"""
HATCH = """\
[tool.hatch.envs.default]
dependencies = ["pytest-mock"]
scripts = {test = "pytest {args:tests}", cov = "test --cov"}
"""


@pytest.mark.parametrize(
    ("files", "run", "test", "installed"),
    [
        ({"tox.ini": TOX}, "tox -e py", "SHOP_MODE=strict pytest tests", "pytest 'clock>=2'"),
        ({"pyproject.toml": PYPROJECT + TOX_TOML}, "uvx tox run", "pytest -v tests", "--group checks"),
        ({"noxfile.py": NOX}, "pipx run nox -s tests-3.12", "pytest -W error", "pytest==8.1.0"),
        ({"pyproject.toml": PYPROJECT + HATCH}, "hatch run test", "pytest tests", "pytest-mock"),
        (
            {"pyproject.toml": PYPROJECT + '[tool.pdm.scripts]\nall = "pytest -ra"', "pdm.lock": ""},
            "pdm run all",
            "pytest -ra",
            "pdm install",
        ),
        ({"poetry.lock": ""}, "poetry run pytest --cov=shop -x", "pytest", "poetry install"),
        (
            {"Makefile": "ARGS = -ra\nci:\n\t@pytest $(ARGS) --junitxml=a.xml\n"},
            "make ci",
            "pytest -ra",
            "pytest",
        ),
        ({"Makefile": "ci:\n\tpytest -ra\n"}, "pip install freezegun\nmake ci", "make ci", "freezegun"),
        (
            {"bin/check": '#!/bin/sh\nexport WHERE=tests\ncoverage run -m pytest $WHERE "$@"\n'},
            "bin/check -ra",
            "pytest tests -ra",
            "pytest",
        ),
    ],
    ids=["tox", "tox in TOML", "nox", "Hatch", "PDM", "Poetry", "make", "make, kept", "a script"],
)
def test_a_task_runner_gives_its_command_and_what_it_installs(lines, files, run, test, installed):
    found = lines(PYTHON | files, [run])
    assert found["test"].replace("python -m ", "") == test
    assert installed in found["setup"] and "tox" not in found["setup"]


def test_each_command_names_the_files_that_led_to_it(surveyed):
    found = surveyed(PYTHON | {"tox.ini": TOX}, ["tox"]).commands
    assert found["lint"].source == ".github/workflows/ci.yml (job test), tox.ini"
    assert found["lint"].line.endswith("mypy shop.py") and "mypy==1.9.0" in found["setup"].line


def test_hooks_run_at_their_pinned_version_on_the_files_that_pre_commit_gives_them(lines):
    hooks = [{"id": "ruff", "args": ["--fix"]}, {"id": "ruff-format"}]
    config = {"exclude": "^vendor/", "repos": [{"repo": "ruff", "rev": "v0.6.1", "hooks": hooks}]}
    found = lines(PYTHON | {".pre-commit-config.yaml": config, "vendor/six.py": ""})
    ruff = """git ls-files -z '*.py' ':!:vendor' | xargs -0 "$HOME"/.hooks/bin/ruff"""
    assert found["lint"] == f"{ruff} check --force-exclude && {ruff} format --force-exclude --check"
    assert found["format"] == f"{ruff} format --force-exclude"
    assert found["setup"].endswith("ruff==0.6.1")


def test_the_ordinary_linux_row_of_a_matrix_is_taken(lines):
    rows = [{"os": "windows-latest", "only": "win"}, {"os": "ubuntu", "py": "pypy3", "only": "slow"}]
    job = {
        "runs-on": "${{ matrix.os }}",
        "strategy": {"matrix": {"include": [*rows, {"os": "ubuntu", "py": "3.12"}]}},
        "steps": [
            {"run": "pytest tests/mac", "if": "runner.os == 'macOS'"},
            "pytest -v ${{ steps.a.outputs.b }} --seed ${{ github.run_id }} ${{ matrix.only || 'tests' }}",
        ],
    }
    assert lines(PYTHON, job)["test"] == "pytest -v tests"


def test_reusable_workflows_and_local_actions_are_followed_and_side_jobs_are_not(lines):
    call = {"uses": "./.github/workflows/shared.yml", "with": {"flag": "-ra"}}
    step = {"uses": "./.github/actions/run", "with": {"args": "${{ inputs.flag }}"}}
    files = {
        ".github/workflows/continuous-integration.yml": {
            "on": "push",
            "jobs": {"benchmarks": {"steps": [{"run": "pytest bench"}]}, "suite": call},
        },
        ".github/workflows/a.yml": {"on": "schedule", "jobs": {"test": {"steps": [{"run": "pytest -k a"}]}}},
        ".github/workflows/shared.yml": {"on": "workflow_call", "jobs": {"run": {"steps": [step]}}},
        ".github/actions/run/action.yml": {"runs": {"steps": [{"run": "pytest ${{ inputs.args }}"}]}},
    }
    assert lines(PYTHON | files)["test"] == "pytest -ra"


def test_a_package_script_is_split_into_lint_build_and_test(lines):
    scripts = {"test": "run-s build lint:* unit", "build": "rollup -c", "lint:js": "xo", "unit": "c8 ava"}
    found = lines({"package.json": {"scripts": scripts}}, ["npm ci", "npm test"])
    assert (found["build"], found["lint"], found["test"]) == ("npm run build", "npm run lint:js", "ava")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".github/workflows/broken.yml", "jobs: ["),
        (".pre-commit-config.yaml", "repos: {"),
        ("tox.ini", "no section"),
        ("noxfile.py", "def ("),
        ("web/package.json", "{"),
    ],
)
def test_a_file_that_does_not_parse_is_named_and_passed_over(surveyed, name, text):
    found = surveyed(PYTHON | {name: text})
    assert list(found.unreadable) == [name]
    assert "pytest" in found.commands["test"].line


@pytest.mark.parametrize("odd", [3, "text", [1, [2]], {"a": {"b": None}}, None])
def test_values_of_the_wrong_shape_are_ignored(lines, odd):
    job = dict.fromkeys(["strategy", "services", "env", "defaults", "runs-on", "uses", "with"], odd)
    steps = [odd, dict.fromkeys(["run", "uses", "with", "env", "if"], odd), "pytest -ra"]
    files = {
        "package.json": dict.fromkeys(["scripts", "workspaces", "packageManager", "devDependencies"], odd),
        ".pre-commit-config.yaml": {
            "repos": [odd, {"hooks": odd}, {"hooks": [{"id": "black", "args": odd}]}]
        },
    }
    assert lines(PYTHON | files, job | {"steps": steps})["test"] == "pytest -ra"


def test_scripts_that_call_each_other_without_end_give_no_command(lines):
    scripts = {"test": "npm run again && npm run again", "again": "npm test && npm test"}
    assert "test" not in lines({"package.json": {"scripts": scripts}})


def test_a_hook_gets_every_dependency_that_it_names(lines):
    hook = {"id": "mypy", "additional_dependencies": ["nox", "tomli"]}
    config = {"repos": [{"repo": "mypy", "rev": "v1.9.0", "hooks": [hook]}]}
    assert lines(PYTHON | {".pre-commit-config.yaml": config})["setup"].endswith("mypy==1.9.0 nox tomli")


def test_npms_own_options_do_not_reach_the_script(lines):
    files = {"package.json": {"scripts": {"test": "mocha --bail"}}}
    found = lines(files, ["npm test --ignore-scripts --silent -- --check-leaks"])
    assert found["test"].endswith("mocha --check-leaks")


def test_a_bundle_for_browsers_is_built_though_their_tests_are_left_out(lines):
    scripts = {
        "build:browser": "rollup -c",
        "build:docs": "typedoc",
        "pretest": "npm run build:browser && npm run build:docs",
        "test": "mocha",
    }
    found = lines({"package.json": {"scripts": scripts}}, ["npm test"])
    assert found["build"] == "npm run build:browser"


@pytest.mark.parametrize("options", ["-f sub/ci.mk", "--file=./sub/ci.mk", "--directory=./sub -f ci.mk"])
def test_the_makefile_that_is_named_is_the_one_that_is_read(lines, options):
    files = {
        "Makefile": "test:\n\tpytest\n",
        "sub/ci.mk": "test:\n\tpytest --strict-markers\n\ttwine upload dist/*\n",
    }
    test = lines(PYTHON | files, [f"make {options} test"])["test"]
    assert "pytest --strict-markers" in test and "make" not in test


def test_an_options_value_is_never_installed_as_a_package(lines):
    line = "uv pip install --python-preference only-managed --system pytest --no-binary lxml --no-deps clock"
    assert lines(PYTHON, [line, "pytest"])["setup"].endswith("-e . pytest clock")


def test_a_runner_of_the_projects_own_takes_one_test(lines):
    found = lines(PYTHON | {"bin/pytest": "#!/usr/bin/env python\n"}, ["bin/pytest -q"])
    assert found["test_one"] == "bin/pytest -q {id}"


@pytest.mark.parametrize(
    ("wanted", "is_pinned"), [("", True), (">=0.9", True), (">=0.16", False), ("<1", False)]
)
def test_a_linter_with_no_version_takes_that_of_its_hook(lines, wanted, is_pinned):
    hooks = {"repos": [{"repo": "ruff-pre-commit", "rev": "v0.15.4", "hooks": [{"id": "ruff-check"}]}]}
    ci = [f"pip install pytest 'ruff{wanted}'", "ruff check", "pytest"]
    assert ("ruff==0.15.4" in lines(PYTHON | {".pre-commit-config.yaml": hooks}, ci)["setup"]) == is_pinned


@pytest.mark.parametrize(
    ("folder", "test"),
    [
        (".tox", "pytest --doctest-modules ./shop ./tests"),
        ("{envtmpdir}", "pytest --doctest-modules ./shop ./tests"),
        ("tests", "(cd tests && pytest --doctest-modules ../shop ../tests)"),
    ],
)
def test_toxs_folders_are_found_from_where_the_commands_run(lines, folder, test):
    command = "pytest --doctest-modules {env_site_packages_dir}/shop {tox_root}/tests"
    tox = f"[testenv]\nchangedir = {folder}\ncommands = {command}\n"
    assert lines(PYTHON | {"tox.ini": tox}, ["tox -e py"])["test"] == test


@pytest.mark.parametrize(
    ("run", "lint"),
    [
        ("pycodestyle .", "pycodestyle . --exclude=.venv,old"),
        ("pycodestyle --exclude=a,b .", "pycodestyle . --exclude=.venv,a,b"),
        ("flake8 --extend-exclude a", "flake8 --extend-exclude=.venv,a"),
    ],
)
def test_a_linter_leaves_the_venv_out_beside_what_it_left_out_before(lines, run, lint):
    settings = {"setup.cfg": "[coverage:report]\nexclude = other\n[pycodestyle]\nexclude = old\n"}
    assert lines(PYTHON | settings, [run, "pytest"])["lint"] == lint


def test_a_builds_shell_script_is_run_whole(lines):
    scripts = {"pretest": "npm run build", "build": "./build.sh", "test": "node --test out/a.js"}
    script = '#!/bin/sh\nROOT=$(pwd)\nrm -rf "$ROOT/out"\ntsc\ncd "$ROOT/out"\ncp a.js b.js\n'
    assert (
        lines({"package.json": {"scripts": scripts}, "build.sh": script}, ["npm test"])["build"]
        == "npm run build"
    )


def test_a_linter_whose_files_or_version_cannot_be_told_is_left_out(lines):
    nox = NOX + '@nox.session\ndef typing(session):\n    session.run("mypy", "--strict", ROOT / "shop")\n'
    hooks = {"repos": [{"repo": "black", "rev": "stable", "hooks": [{"id": "black"}]}]}
    assert "lint" not in lines(PYTHON | {"noxfile.py": nox, ".pre-commit-config.yaml": hooks}, ["nox"])


def test_the_tests_do_not_clear_what_was_built_for_them(lines):
    scripts = {"pretest": "rimraf build && tsc", "test": "c8 mocha", "cover": "npm test"}
    found = lines({"package.json": {"scripts": scripts}}, ["npm test", "npm run cover"])
    assert (found["build"], found["test"]) == ("tsc", "mocha")


def test_stubs_are_fetched_in_setup_and_a_linter_that_ci_does_not_run_is_left_out(lines):
    found = lines(PYTHON, ["pytest", "python -m mypy --install-types --non-interactive shop.py"])
    assert found["setup"].endswith(
        "(.venv/bin/python -m mypy --install-types --non-interactive shop.py || true)"
    )
    assert "lint" in lines(PYTHON | {"tox.ini": TOX})
    assert "lint" not in lines(PYTHON | {"tox.ini": TOX}, ["pytest"])
