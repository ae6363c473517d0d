"""Rust."""

from collections.abc import Iterator, Sequence

from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain

_CARGO = r"cargo (?:\+\S+ )?"
_MANIFEST = "Cargo.toml"


class Rust(Toolchain):
    name = "Rust"
    language = "rust"
    program = "cargo"
    manifests = _MANIFEST
    runners = rf"{_CARGO}(?:test(?!.* --no-run)|nextest run)"
    linters = rf"{_CARGO}(?:clippy|fmt)"
    test_id = "a test's path, such as `slug::tests::accents`"
    traps = ("`cargo test NAME` exits with 0 when no test has that name. Read its output.",)

    def conventions(self, kind: str) -> Iterator[Guess]:
        project = self.project
        every = " --workspace" if "workspace" in project.data(_MANIFEST) else ""
        if kind == "test":
            yield Guess(f"cargo test{every}", _MANIFEST)
        elif kind == "format" and (source := project.first("rustfmt.toml", ".rustfmt.toml")):
            yield Guess("cargo fmt --all", source)
        elif kind == "lint" and (
            source := project.first("*clippy.toml") or project.mentioning("clippy", _MANIFEST)
        ):
            yield Guess(f"cargo clippy{every} --all-targets", source)

    def fitted(self, step: Step) -> Step | None:
        if step.program != "cargo":
            return step
        # The toolchain and the target are the machine's.
        step = step.without(r"\+.*|--locked|--frozen|--verbose|-v+", "--target")
        if step.argv[1:3] == ["nextest", "run"]:
            step = step.without(valued="--profile|-P|--retries|--partition")
            return step.running(["cargo", "test", *step.words[3:]])
        return step

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        # What `setup` makes outlives each reset of the worktree, so builds stay incremental and out of the diff.
        return Guess("cargo fetch && mkdir -p target", _MANIFEST)

    def test_one(self, test: Step) -> Step | None:
        words = test.words[: test.argv.index("--")] if "--" in test.argv else test.words
        return test.running([*words, "{id}"])
