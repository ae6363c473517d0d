"""No command publishes or needs a secret, `lint` fixes nothing, and a repository's text stays text."""

import subprocess

import pytest

PYTHON = {"requirements.txt": "", "tests/test_shop.py": "def test_a(): ..."}


def node(**scripts):
    return {"package.json": {"scripts": scripts}}


@pytest.mark.parametrize(
    "sends",
    [
        "npm publish",
        "codecov",
        "git push --tags",
        "curl -F file=@report.xml $ADDRESS",
        "npm run ship",
        "node tools/last.js",
        "report --key $API_TOKEN",
        "if true; then npm run ship; fi",
        "true || npm run ship",
        'echo "$(npm run ship)"',
        "cat lcov.info | coveralls",
    ],
)
def test_what_publishes_is_cut_out_of_the_script_that_tests(lines, sends):
    files = node(test=f"mocha && {sends}", ship="npm publish") | {"tools/last.js": "exec('npm publish')"}
    assert lines(files, ["npm test"])["test"] == "mocha"


def test_a_script_that_runs_after_the_tests_counts_too(lines):
    assert lines(node(test="mocha", posttest="codecov"))["test"] == "mocha"


@pytest.mark.parametrize(
    "step",
    ["pytest --key ${{ secrets.KEY }}", {"run": "pytest --live", "env": {"KEY": "${{ secrets.KEY }}"}}],
)
def test_a_step_that_needs_a_secret_is_left_out_and_named(surveyed, step):
    found = surveyed(PYTHON, [step])
    assert found.commands["test"].line.endswith("python -m pytest -q")
    assert [text.rpartition(", ")[2] for text in found.left_out] == ["which needs a secret"]


@pytest.mark.parametrize(
    ("script", "lint"),
    [
        ("eslint --fix src", "eslint src"),
        ("prettier -w src", "prettier src --check"),
        ("biome check --write src", "biome check src"),
        ("eslint src && node tools/fix.js", "eslint src"),
        ("eslint src || npm run mend", None),
        ("git ls-files | xargs prettier --write", None),
        ("eslint src", "npm run lint"),
    ],
)
def test_lint_never_fixes(lines, script, lint):
    assert lines(node(lint=script, mend="standard --fix")).get("lint") == lint


def test_python_linters_only_check(lines):
    files = PYTHON | {"ruff.toml": "fix = true"}
    found = lines(files, ["ruff check src", "black src", "isort src"])
    assert found["lint"] == "ruff check src --no-fix && black src --check && isort src --check"
    assert found["format"] == "black src && isort src"


@pytest.mark.parametrize("folder", ["a b", "a;touch made", "$(touch made)", "it's", "-x"])
def test_the_name_of_a_folder_stays_text(surveyed, tmp_path, folder):
    found = surveyed({f"{folder}/go.mod": ""})
    (tmp_path / folder).mkdir()
    line = f"go() {{ pwd; }}; {found.commands['test'].line}"
    ran = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout == f"{tmp_path / folder}\n"
    assert [path.name for path in tmp_path.iterdir()] == [folder]


def test_the_value_of_a_variable_stays_text(lines):
    job = {"env": {"MODE": "a; touch made"}, "steps": ["pytest $MODE"]}
    assert lines(PYTHON, job)["test"] == "MODE='a; touch made' pytest"


def test_a_source_stays_on_the_line_of_its_comment(surveyed):
    workflow = {"on": "push", "jobs": {"a\n  lint: made": {"steps": [{"run": "pytest"}]}}}
    source = surveyed(PYTHON | {".github/workflows/ci.yml": workflow}).commands["test"].source
    assert source == ".github/workflows/ci.yml (job a?  lint: made)"


def test_a_step_that_is_kept_without_its_upload_is_not_said_to_be_left_out(surveyed):
    assert surveyed({"build.gradle": ""}, ["gradle check --scan"]).left_out == []


@pytest.mark.parametrize(("default", "test"), [(":spec", "bundle exec rake"), ("[:spec, :ship]", None)])
def test_a_rake_task_that_publishes_is_not_run(lines, default, test):
    rakefile = f'task default: {default}\ntask :ship do\n  sh "gem push shop.gem"\nend\ntask :spec\n'
    assert lines({"Gemfile": "", "Rakefile": rakefile}, ["bundle exec rake"]).get("test") == test


@pytest.mark.parametrize(("task", "test"), [("unit", "npm run test"), ("all", None)])
def test_a_gulp_task_that_publishes_is_not_run(lines, task, test):
    gulpfile = (
        "function ship() {\n  const name = 'shop'\n  exec('npm publish')\n}\n"
        "gulp.task('unit', () => mocha())\nexports.all = series('unit', ship)\n"
    )
    assert lines(node(test=f"gulp {task}") | {"gulpfile.js": gulpfile}).get("test") == test


def test_a_target_is_judged_by_the_value_that_make_would_use(lines):
    makefile = "SEND = true\nSEND = twine upload dist/*\ntest:\n\tpytest\n\t$(SEND)\n"
    assert lines(PYTHON | {"Makefile": makefile}, ["make test"])["test"] == "pytest"
