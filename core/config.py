"""The repository's settings, `.gitbeat/config.yaml`."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from gitbeat.core.authored import Authored, parse
from gitbeat.core.paths import NOT_IN_A_BRANCH, Glob, Globs, RepoPath, Scope

CONFIG_PATH = ".gitbeat/config.yaml"

_TEMPLATES = ("example", "sample", "template", "tmpl", "dist")  # Such a `.env` file is meant to be committed.
ALWAYS_PROTECTED = (
    *("/.gitbeat", "/.github/workflows"),
    *(".env", ".env.*"),
    *(f"!.env{form.format(word)}" for word in _TEMPLATES for form in (".{}", ".*.{}", ".{}.*")),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
)


class Commands(Authored):
    setup: str | None = Field(None, description="Installs dependencies. Runs again when a manifest changes.")
    build: str | None = Field(None, description="Compiles the code. Runs before the checks of each new tree.")
    services: str | None = Field(
        None, description="Starts what the tests need, such as a database, and returns once that is ready."
    )
    format: str | None = Field(
        None, description="Formats the code. What it writes to a change's own files is committed."
    )
    lint: str | None = Field(None, description="Must pass for every commit.")
    test: str | None = Field(None, description="Runs the whole suite.")
    test_one: str | None = Field(None, description="Runs one test. `{id}` stands for the test's id.")
    test_report: RepoPath | None = Field(
        None,
        description="The JUnit XML that the test commands write, as a path or glob. Known runners need none.",
    )
    timeout: int = Field(
        900,
        gt=0,
        description="Seconds that one command may take. Unless it is set, a suite goes on while tests keep ending.",
    )

    @field_validator("setup", "build", "services", "format", "lint", "test", "test_one")
    @classmethod
    def _has_ordinary_spaces(cls, line: str) -> str:
        if "\u00a0" in line:
            raise ValueError(
                f"this command has no-break spaces, which a shell misreads. Type: {' '.join(line.split())}"
            )
        return line

    @field_validator("test_one")
    @classmethod
    def _names_the_id(cls, line: str) -> str:
        if "{id}" not in line:
            raise ValueError(f"`test_one` needs a place for the test's id. Type: test_one: {line} {{id}}")
        return line


class Budget(Authored):
    usd: float = Field(5, ge=0, description="Dollars of model calls for one work item.")
    beats: int = Field(200, gt=0, description="Beats for one work item.")
    hours: float = Field(24, gt=0, description="Hours of work for one work item. Waiting does not count.")


class DerivedRule(Authored):
    sources: list[RepoPath] = Field(min_length=1, description="The files that people edit.")
    outputs: list[RepoPath] = Field(min_length=1, description="The files that `run` writes from them.")
    run: str = Field(min_length=1, description="The command that writes the outputs.")


class Config(Authored):
    """The repository's settings. Every key is optional."""

    commands: Commands = Field(default_factory=Commands, description="The repository's own commands.")
    approval: Literal["risky", "always", "never"] = Field(
        "risky",
        description="When a plan waits for a person. `risky`: a package is L2, or the planner read untrusted text.",
    )
    budget: Budget = Field(default_factory=Budget, description="What one work item may use.")
    protected: list[Glob] = Field(
        [], description="Globs that no package may touch, beside the built-in ones."
    )
    high_risk: list[Glob] = Field([], description="Globs that make a package L2.")
    always_owned: list[Glob] = Field([], description="Globs that any package may change, such as lock files.")
    test_paths: list[Glob] = Field([], description="Globs of tests and their support, whatever a run shows.")
    code_paths: list[Glob] = Field([], description="Globs of code, whatever a run or `test_paths` says.")
    derived: list[DerivedRule] = Field([], description="Generated files that must match their sources.")
    review: Literal["risky", "always", "never"] = Field(
        "risky", description="When the planner reviews the finished branch. `risky`: a package is above L0."
    )
    untested_seconds: float = Field(
        60,
        ge=0,
        description="Seconds to spend finding changed code that no test covers. 0 turns it off.",
    )
    quick_seconds: float = Field(
        30, gt=0, description="Seconds for all that follows setup in the quick gate."
    )
    gate_pulls: bool = Field(False, description="Gate every push to a pull request, as `/beat gate` does.")
    ignored_checks: list[str] = Field(
        [],
        description="CI checks or workflows that are reported and never repaired. `*` stands for any text.",
    )
    sign_off: bool = Field(
        False, description="End each commit with a `Signed-off-by` line for the bot's account."
    )
    keep_plans: bool = Field(True, description="Commit a plan of several packages to its branch.")
    branch: str = Field("gitbeat/{item}", description="The work branch. `{item}` stands for the work item.")
    commit_style: Literal["plain", "conventional"] = Field(
        "plain", description="The style of commit subjects and pull request titles."
    )

    @field_validator("branch")
    @classmethod
    def _names_the_item(cls, pattern: str) -> str:
        if "{item}" not in pattern:
            raise ValueError(
                "`branch` needs `{item}`, so that each item has its own. Type: branch: bot/{item}"
            )
        if NOT_IN_A_BRANCH.search(pattern):
            raise ValueError(f"git does not accept `{pattern}` as a branch name. Type: branch: bot/{{item}}")
        return pattern

    def held_to_scope(self, paths: Iterable[str]) -> list[str]:
        """Return the paths that a package must own. Any package may change the others, which count towards no size."""
        always, outputs = (
            Globs(self.always_owned),
            Scope(path for rule in self.derived for path in rule.outputs),
        )
        return [path for path in paths if path not in always and path not in outputs]

    def protected_among(self, paths: list[str]) -> list[str]:
        # Two lists, so that a repository's `!pattern` cannot lift a built-in one.
        built_in, own = Globs(ALWAYS_PROTECTED), Globs(self.protected)
        return [path for path in paths if path.lower() in built_in or path in own]


def load_config(content: bytes | None) -> Config:
    from gitbeat.core import yamlfile  # slow to import, and reading a log does not need it

    return parse(yamlfile.read(content or b"", CONFIG_PATH), Config)
