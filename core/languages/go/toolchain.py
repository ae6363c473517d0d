"""The commands of Go projects."""

import shlex
from collections.abc import Iterator, Sequence

from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import TOOLS, Convention, Guess, Toolchain

_MODULES = {
    "golangci-lint": "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest",
    "staticcheck": "honnef.co/go/tools/cmd/staticcheck@latest",
}


class GoToolchain(Toolchain):
    name = "Go"
    language = program = "go"
    manifests = "go.mod"
    runners = r"(?:go|richgo) test(?!.* -(?:bench|fuzz))|gotestsum"
    linters = "go vet|golangci-lint run|staticcheck"
    test_id = "a test function's name, such as `TestAccents`"
    traps = ("`go test -run` exits with 0 when no test has that name. Read its output.",)
    _has_tools = False

    def conventions(self) -> Iterator[Convention]:
        settings = self.project.first(".golangci.*")
        formats = self.project.mentioning(r"\bgo[ -]?(?:fmt|imports)\b", "Makefile", ".golangci.*", ".github")
        yield "test", "go test ./...", self.manifest
        yield "lint", "golangci-lint run" if settings else "go vet ./...", settings or self.manifest
        yield "format", "go fmt ./...", formats

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.program == "gotestsum":
            after = step.words[step.argv.index("--") + 1 :] if "--" in step.argv else ()
            step = step.running("go", "test", *(after or ["./..."]))
        elif step.program in ("richgo", *_MODULES):
            step = step.running(step.program.removeprefix("rich"), *step.words[1:])
        # The list of packages was in a variable that only a run could tell.
        names_packages = any(word.startswith((".", "$(")) or "/" in word for word in step.argv)
        if step.kind == "test" and not (step.by_name or names_packages):
            return step.plus("./...")
        return step

    def path(self, steps: Sequence[ShellStep]) -> list[str]:
        return [f"{TOOLS}/bin"] if self._has_tools and any(step.program != "go" for step in steps) else []

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        lines = [] if "vendor/modules.txt" in self.project else ["go mod download"]
        for module in filter(None, map(self._module, steps)):
            self._has_tools = True
            lines.append(f'GOBIN="{TOOLS}/bin" go install {shlex.quote(module)}')
        return self.in_turn(lines)

    def _module(self, step: ShellStep) -> str:
        """Return what to install for the step's program, at CI's version if that is known."""
        if pinned := [need.name for need in step.needs if f"/{step.program}@" in need.name]:
            return pinned[0]
        module, settings = _MODULES.get(step.program, ""), self.project.first(".golangci.*")
        is_for_version_1 = settings and not self.project.mentioning(r"^version\b", settings)
        return module.replace("/v2/", "/") if is_for_version_1 else module

    def test_one(self, test: ShellStep) -> ShellStep | None:
        return test.running("go", "test", "-v", "-run", "^{id}$", "./...")
