"""What every known runner must record, by running the real one."""

import json
import re
import subprocess

import pytest

from gitbeat.core import languages
from gitbeat.core.languages.runners import gave_a_listing
from tests.support.programs import need
from tests.support.runner_projects import RUNNERS


@pytest.fixture(
    params=[
        pytest.param(runner, id=name, marks=[pytest.mark.downloads] * runner.from_npm)
        for name, runner in RUNNERS.items()
    ]
)
def runner(request):
    return request.param


@pytest.fixture
def checkout(runner, tmp_path):
    return runner.checkout(tmp_path)


def test_each_test_is_recorded_past_a_failure_behind_make_under_the_name_in_its_source(runner, checkout):
    need("make")
    checkout.write({"Makefile": f".PHONY: test\ntest:\n\t{runner.line}\n"})
    before = checkout.files()

    assert checkout.run("make test") == runner.outcomes | {"::".join(runner.other): "passed"}
    assert checkout.code and checkout.recording.finished
    assert checkout.files() == before
    written = {
        (path, (*case.groups, case.name))
        for path, text in runner.files.items()
        for case in languages.tests_in(languages.read(path, text.encode()))
    }
    assert {result[:2] for result in checkout.recording.results} == written


def test_a_file_that_does_not_load_is_named_and_stops_no_other(runner, checkout):
    checkout.write(runner.broken)
    others = runner.outcomes | {"::".join(runner.other): "passed"}

    assert checkout.run(runner.line) == others | dict.fromkeys(runner.broken, "unloaded")
    assert checkout.code and checkout.recording.finished
    assert "missing" in checkout.output


def test_a_listing_names_every_test_and_runs_none(runner, checkout):
    path, _ = runner.other
    checkout.write({path: runner.custom, **runner.broken})
    checkout.env["INNER"] = f"touch '{checkout.root}/ran'"
    tests = (
        name for name in runner.outcomes if not re.search(r"::Test(Cart::it|Row/)", name)
    )  # Go's subtests
    listed = dict.fromkeys([*tests, "::".join(runner.other)], "skipped")

    assert checkout.run(runner.line, listing=True) == listed | dict.fromkeys(runner.broken, "unloaded")
    assert (checkout.code, checkout.recording.finished, gave_a_listing(checkout.records)) == (0, True, True)
    assert not (checkout.root / "ran").exists()


def test_a_selection_is_honoured_behind_npm(runner, checkout):
    need("npm")
    checkout.write({"package.json": json.dumps({"scripts": {"test": runner.line}})})
    path, name = runner.other
    # Files that hold no tests may be selected too.
    code = {f"code/plain{suffix}": "" for suffix in (".py", ".js", ".md")} | {
        "code/plain.go": "package code\n"
    }
    checkout.write(code)
    selection = {path: [tuple(name.split("::"))]} | dict.fromkeys(code, ())

    assert checkout.run("npm test", selection) == {f"{path}::{name}": "passed"}
    assert checkout.code == 0 and checkout.recording.finished


def test_a_selection_that_is_all_for_another_runner_does_not_fail(runner, checkout):
    assert checkout.run(runner.line, {"spec/elsewhere_spec.rb": [("elsewhere",)]}) == {}
    assert checkout.code == 0 and checkout.recording.finished


def test_a_runner_that_a_test_starts_is_neither_recorded_nor_narrowed(runner, checkout):
    path, name = runner.other
    checkout.write({path: runner.custom})
    checkout.write({f"_inner/{file}": text for file, text in (runner.settings | runner.files).items()})
    # It fails only if the tests that were not selected are run.
    checkout.env["INNER"] = (
        f"cd '{checkout.root}/_inner' && unset NODE_TEST_CONTEXT CARGO_TARGET_DIR"
        f" && ! {runner.line} >../inner.log 2>&1"
    )
    line = runner.line + runner.not_inner

    assert checkout.run(line, {path: [tuple(name.split("::"))]}) == {f"{path}::{name}": "passed"}
    assert len(checkout.recording.results) == 1
    assert "fail" in (checkout.root / "inner.log").read_text().lower()


def test_a_killed_run_is_not_finished(runner, checkout):
    path, name = runner.other
    checkout.write({path: runner.custom})
    checkout.env["INNER"] = f"sleep 1; touch '{checkout.root}/hanging'; sleep 200"

    recording = checkout.kill(runner.line, once="hanging")

    assert not recording.finished
    assert f"{path}::{name}" not in {result.id for result in recording.results}


def test_output_and_exit_code_are_those_of_a_plain_run(runner, checkout):
    line = re.sub(r" (-x|-f|-failfast|--bail( 1)?)(?= |$)", "", runner.line)
    line = line.replace("cargo test", "cargo test --no-fail-fast")

    def steady(output):
        lines = re.sub(r"0x\w+|[\d.]+ ?m?s\b|\d+|[ (),=]", "", output).splitlines()
        return sorted(
            line for line in lines if line and not re.match("plugins:|Compiling|Time:|Duration", line)
        )

    plain = subprocess.run(
        f"{line} 2>&1",
        shell=True,
        cwd=checkout.root,
        env=checkout.env,
        input="",
        capture_output=True,
        text=True,
    )
    checkout.run(line)

    assert (checkout.code, steady(checkout.output)) == (plain.returncode, steady(plain.stdout))
