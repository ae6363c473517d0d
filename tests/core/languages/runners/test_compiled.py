"""What is peculiar to `go test` and `cargo test`."""

import pytest

from tests.support.runner_projects import CARGO, GO


@pytest.mark.parametrize("line", ["go test -v ./...", "go test -json ./...", "cd cart && go test"])
def test_go_is_recorded_in_each_style_of_output(line, tmp_path):
    checkout = GO.checkout(tmp_path)

    assert checkout.run(line) == GO.outcomes | {"cart/other_test.go::TestOther": "passed"}
    assert checkout.code == 1 and checkout.recording.finished


def test_a_panic_leaves_gos_run_unfinished(tmp_path):
    checkout = GO.checkout(tmp_path)
    checkout.write(
        {"cart/a_test.go": 'package cart\nimport "testing"\nfunc TestA(t *testing.T) { panic(1) }\n'}
    )

    assert checkout.run(GO.line) == {"cart/a_test.go::TestA": "failed"}
    assert not checkout.recording.finished


def test_a_go_test_is_not_placed_in_a_file_for_another_platform(tmp_path):
    checkout = GO.checkout(tmp_path)
    checkout.write({"cart/a_plan9_test.go": GO.files["cart/other_test.go"]})

    assert checkout.run("go test -run Other ./...") == {"cart/other_test.go::TestOther": "passed"}


@pytest.mark.parametrize(
    "line", ["cargo -q test --no-fail-fast", "cargo test -- --nocapture --test-threads 1 2>/dev/null"]
)
def test_cargo_and_its_doctests_are_recorded_in_each_style_of_output(line, tmp_path):
    checkout = CARGO.checkout(tmp_path)
    doctest = "/// ```\n/// panic!();\n/// ```\npub fn total() {}\n"
    checkout.write({"src/lib.rs": CARGO.files["src/lib.rs"] + doctest})

    assert checkout.run(line) == CARGO.outcomes | {
        "tests/other.rs::other": "passed",
        "src/lib.rs::total (doctest)": "failed",
    }
    assert checkout.code == 101 and checkout.recording.finished


def test_a_library_that_does_not_compile_is_unloaded(tmp_path):
    checkout = CARGO.checkout(tmp_path)
    checkout.write({"src/cart.rs": "fn total() { missing() }\n"})

    assert checkout.run(CARGO.line) == {"src/cart.rs": "unloaded"}


@pytest.mark.parametrize(
    ("runner", "line", "files"),
    [
        (GO, "go vet ./... && go test -exec env -run Other ./...", {}),
        (CARGO, "cargo test other", {".cargo/config.toml": "[target.'cfg(unix)']\nrunner = 'env'\n"}),
    ],
    ids=["go", "cargo"],
)
def test_a_project_that_starts_its_binaries_in_its_own_way_is_left_alone(runner, line, files, tmp_path):
    checkout = runner.checkout(tmp_path)
    checkout.write(files)

    assert checkout.run(line) is None
    assert checkout.code == 0


@pytest.mark.parametrize("line", ["cargo -q test", "cargo test -- --test-threads 1"])
def test_cargo_lists_its_doctests_too(line, tmp_path):
    checkout = CARGO.checkout(tmp_path)
    doctest = "/// ```\n/// panic!();\n/// ```\npub fn total() {}\n"
    checkout.write({"src/lib.rs": CARGO.files["src/lib.rs"] + doctest})
    tests = [*CARGO.outcomes, "tests/other.rs::other", "src/lib.rs::total (doctest)"]

    assert checkout.run(line, listing=True) == dict.fromkeys(tests, "skipped")
    assert checkout.code == 0 and checkout.recording.finished
