"""The commands of Rust projects."""

from collections.abc import Iterator, Sequence

from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Convention, Guess, Toolchain

_CARGO = r"cargo (?:\+\S+ )?"


class RustToolchain(Toolchain):
    name = "Rust"
    language = "rust"
    program = "cargo"
    manifests = "Cargo.toml"
    runners = rf"{_CARGO}(?:test(?!.* --no-run)|nextest run)"
    linters = rf"{_CARGO}(?:clippy|fmt)"
    test_id = "a test's path, such as `slug::tests::accents`"
    traps = ("`cargo test NAME` exits with 0 when no test has that name. Read its output.",)

    def conventions(self) -> Iterator[Convention]:
        project = self.project
        every = " --workspace" if "workspace" in project.data(self.manifest) else ""
        lints = project.first("*clippy.toml") or project.mentioning("clippy", self.manifest)
        yield "test", f"cargo test{every}", self.manifest
        yield "lint", f"cargo clippy{every} --all-targets", lints
        yield "format", "cargo fmt --all", project.first("rustfmt.toml", ".rustfmt.toml")

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.program != "cargo":
            return step
        # The toolchain and the target are the machine's.
        step = step.without(r"\+.*|--locked|--frozen|--verbose|-v+", "--target")
        if step.argv[1:3] == ["nextest", "run"]:
            step = step.without(valued="--profile|-P|--retries|--partition")
            return step.running("cargo", "test", *step.words[3:])
        return step

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        # What `setup` makes outlives each reset of the worktree, so builds stay incremental and out of the diff.
        return Guess("cargo fetch && mkdir -p target", self.manifest)

    def test_one(self, test: ShellStep) -> ShellStep | None:
        words = test.words[: test.argv.index("--")] if "--" in test.argv else test.words
        return test.running(*words, "{id}")
