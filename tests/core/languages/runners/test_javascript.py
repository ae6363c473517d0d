"""What is peculiar to each of JavaScript's runners."""

import json
import shlex

import pytest

from gitbeat.core.languages.failures.blocks import failures
from gitbeat.core.languages.output import plain_lines
from tests.support.downloads import cached, npm
from tests.support.programs import need
from tests.support.runner_projects import JEST, MOCHA, NODE, VITEST

downloads = pytest.mark.downloads
OTHER = {"test/other.test.js": []}


@downloads
@pytest.mark.parametrize(
    ("runner", "line"),
    [
        (MOCHA, "c8 --all --check-coverage --lines 100 mocha"),
        (JEST, "jest -i --coverage --collectCoverageFrom cart.js"),
        (VITEST, f"{VITEST.line} --coverage --coverage.include cart.js --coverage.thresholds.lines 100"),
    ],
    ids=["c8", "jest", "vitest"],
)
def test_only_a_whole_run_must_reach_the_coverage_threshold(runner, line, tmp_path):
    checkout = runner.checkout(tmp_path)
    (checkout.root / "test/cart.test.js").unlink()
    settings = {"jest": {"coverageThreshold": {"global": {"lines": 100}}}}
    checkout.write({"cart.js": "exports.total = 1;\n", "package.json": json.dumps(settings)})

    for selection, code in ((None, 1), (OTHER, 0)):
        assert checkout.run(line, selection) == {"test/other.test.js::other": "passed"}
        assert checkout.code == code


@pytest.mark.parametrize(
    ("runner", "hook"),
    [
        pytest.param(NODE, 'require("node:test").before', id="node"),
        pytest.param(MOCHA, "before", id="mocha", marks=downloads),
        pytest.param(JEST, "beforeAll", id="jest", marks=downloads),
        pytest.param(VITEST, "beforeAll", id="vitest", marks=downloads),
    ],
)
def test_a_hook_that_fails_fails_its_tests(runner, hook, tmp_path):
    checkout = runner.checkout(tmp_path)
    group = (
        f'describe("group", () => {{ {hook}(() => {{ throw new Error("no"); }}); it("a", () => {{}}); }});'
    )
    checkout.write({"test/other.test.js": runner.files["test/other.test.js"] + group})

    outcomes = checkout.run(runner.line, OTHER)

    assert outcomes["test/other.test.js::group::a"] == "failed"
    assert outcomes["test/other.test.js::other"] == "passed"
    assert checkout.recording.finished


@downloads
def test_mochas_workers_are_recorded(tmp_path):
    checkout = MOCHA.checkout(tmp_path)
    checkout.write(MOCHA.broken)

    outcomes = checkout.run(f"{MOCHA.line} --parallel --jobs 2")

    assert outcomes == MOCHA.outcomes | {
        "test/other.test.js::other": "passed",
        "test/broken.test.js": "unloaded",
    }
    assert checkout.code and checkout.recording.finished


@downloads
def test_mocha_keeps_the_hooks_of_a_file_that_is_not_selected(tmp_path):
    checkout = MOCHA.checkout(tmp_path)
    checkout.write(
        {
            "test/setup.js": "before(() => { global.ready = () => {}; });",
            "test/other.test.js": 'it("other", () => ready());',
        }
    )

    assert checkout.run("mocha --node-option no-warnings", OTHER) == {"test/other.test.js::other": "passed"}


@downloads
def test_mochas_failures_are_read_with_their_whole_titles(tmp_path):
    checkout = MOCHA.checkout(tmp_path)
    checkout.write(MOCHA.broken)
    checkout.run("mocha")

    assert [[line.strip() for line in block[:2]] for block in failures(plain_lines(checkout.output))] == [
        ["test/broken.test.js failed to load", "Error: Cannot find module './missing'"],
        ["row 2", "Error: no"],
        ["cart fails", "Error: no"],
    ]


def test_a_file_of_nodes_tests_is_recorded_when_it_is_run_as_a_script(tmp_path):
    checkout = NODE.checkout(tmp_path)
    checkout.write(
        {
            "a.mjs": """import test from "node:test";
            test("outer", async (t) => { await t.test("inner", (t) => t.skip()); });"""
        }
    )

    assert checkout.run("node a.mjs") == {"a.mjs::outer": "passed", "a.mjs::outer::inner": "skipped"}
    assert checkout.recording.finished


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("syntax error(", "unloaded"),
        ('require("node:test")("a", () => {}); require("./missing");', "unloaded"),
        ('require("assert").ok(false);', "failed"),
        ('require("assert").ok(true);', "passed"),
    ],
)
def test_node_judges_a_file_whole_where_no_test_of_it_starts(text, outcome, tmp_path):
    checkout = NODE.checkout(tmp_path)
    checkout.write({"test/other.test.js": text})

    assert checkout.run("node --test test/other.test.js")["test/other.test.js"] == outcome
    assert checkout.recording.finished


def test_a_test_that_exits_leaves_nodes_run_unfinished(tmp_path):
    checkout = NODE.checkout(tmp_path)
    checkout.write({"test/other.test.js": 'require("node:test")("leaves", () => process.exit(0));'})
    checkout.run("node --test test/other.test.js")

    assert not checkout.recording.finished
    assert checkout.recording.running.names == ("leaves",)


def test_a_script_that_starts_no_known_runner_gives_no_recording(tmp_path):
    assert NODE.checkout(tmp_path).run("node -e 'require(\"assert\").ok(true)'") is None


def test_a_script_that_sets_node_options_keeps_them_and_is_recorded(tmp_path):
    checkout = NODE.checkout(tmp_path)
    checkout.write(
        {
            "package.json": json.dumps({"scripts": {"test": "NODE_OPTIONS=--no-warnings node --test"}}),
            "test/other.test.js": """require("node:test")("other", () =>
                require("assert").equal(process.env.NODE_OPTIONS, "--no-warnings"));""",
        }
    )

    assert checkout.run(f"{need('npm')} test", OTHER) == {"test/other.test.js::other": "passed"}


@pytest.mark.downloads
@pytest.mark.parametrize("version", ["5.2.0", "6.2.3", "8.4.0"])
def test_an_older_mocha_is_recorded_and_still_fails_for_a_file_that_does_not_load(tmp_path, version):
    folder = cached(
        f"runners/mocha-{version}", lambda into: npm("install", "--prefix", into, f"mocha@{version}")
    )
    checkout = MOCHA.checkout(tmp_path)
    checkout.write(MOCHA.broken)
    mocha = shlex.quote(f"{folder}/node_modules/.bin/mocha")

    outcomes = checkout.run(f"{mocha} test/other.test.js test/broken.test.js")
    assert outcomes == {"test/other.test.js::other": "passed", "test/broken.test.js": "unloaded"}
    assert checkout.code and checkout.recording.finished
    assert checkout.run(mocha).items() >= MOCHA.outcomes.items()


@downloads
@pytest.mark.parametrize("version", ["1.6.1", None])
def test_vitest_reports_each_row_once_and_in_order_whatever_projects_run_it(version, tmp_path):
    checkout = VITEST.checkout(tmp_path)
    projects = [{"test": {"name": name, "globals": True, "env": {"SIDE": name}}} for name in "ab"]
    test = """it.each([3, 1, 3])("row %i", () => {});
    describe.each([{ n: 1 }])("in $n", () => { it("is a", () => expect(process.env.SIDE).toBe("a")); });"""
    checkout.write({"test/other.test.js": test})
    if version:
        pin = f"vitest@{version}"
        folder = cached(f"runners/{pin}", lambda into: npm("install", "--prefix", into, pin))
        (checkout.root / "node_modules").unlink()
        (checkout.root / "node_modules").symlink_to(folder / "node_modules")
        checkout.write({"vitest.workspace.json": json.dumps(projects)})
    else:
        checkout.write(
            {"vitest.config.mjs": f"export default {json.dumps({'test': {'projects': projects}})}"}
        )

    checkout.run("vitest run --sequence.shuffle", OTHER)

    assert [result[1:] for result in checkout.recording.results] == [
        *((("row %i",), f"[row {n}]", "passed") for n in (3, 1, 3)),
        (("in $n", "is a"), "[in 1]", "failed"),
    ]
    assert "test/other.test.js" in checkout.recording.loaded
