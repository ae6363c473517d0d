"""Rust."""

from gitbeat.bot.setup.guess import Toolchain
from gitbeat.bot.setup.project import Project
from gitbeat.core.languages.rust import Rust

_MANIFEST = Rust.manifests


def detect(project: Project) -> Toolchain | None:
    if _MANIFEST not in project.files:
        return None
    found = Toolchain("Rust", "cargo", test_id="a test's path, such as `slug::tests::accents`")
    every = " --workspace" if "workspace" in project.data(_MANIFEST) else ""
    # What `setup` makes outlives each reset of the worktree, so builds stay incremental and out of the diff.
    found.guess("setup", "cargo fetch && mkdir -p target", _MANIFEST)
    formats = project.first("rustfmt.toml", ".rustfmt.toml") or project.running(r"cargo (\+\S+ )?fmt|rustfmt")
    found.guess("format", "cargo fmt --all", formats)
    lints = project.first(*Rust.settings.split()) or project.mentioning(r"lints\.clippy", _MANIFEST)
    found.guess("lint", f"cargo clippy{every} --all-targets", lints or project.running(r"\bclippy\b"))
    found.guess("test", f"cargo test{every}", _MANIFEST)
    found.guess("test_one", f"cargo test{every} {{id}}", _MANIFEST)
    found.traps.append("`cargo test NAME` exits with 0 when no test has that name. Read its output.")
    return found
