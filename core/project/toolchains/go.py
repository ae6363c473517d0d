"""Go."""

import shlex
from collections.abc import Iterator, Sequence

from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import TOOLS, Guess, Toolchain

_MODULES = {
    "golangci-lint": "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest",
    "staticcheck": "honnef.co/go/tools/cmd/staticcheck@latest",
}


class Go(Toolchain):
    name = "Go"
    language = program = "go"
    manifests = "go.mod"
    runners = r"(?:go|richgo) test(?!.* -(?:bench|fuzz))|gotestsum"
    linters = "go vet|golangci-lint run|staticcheck"
    test_id = "a test function's name, such as `TestAccents`"
    traps = ("`go test -run` exits with 0 when no test has that name. Read its output.",)
    _has_tools = False

    def conventions(self, kind: str) -> Iterator[Guess]:
        if kind == "lint" and (settings := self.project.first(".golangci.*")):
            yield Guess("golangci-lint run", settings)
        elif kind != "format":
            yield Guess("go test ./..." if kind == "test" else "go vet ./...", "go.mod")
        elif source := self.project.mentioning(
            r"\bgo[ -]?(?:fmt|imports)\b", "Makefile", ".golangci.*", ".github"
        ):
            yield Guess("go fmt ./...", source)

    def fitted(self, step: Step) -> Step | None:
        if step.program == "gotestsum":
            after = step.words[step.argv.index("--") + 1 :] if "--" in step.argv else ()
            step = step.running(["go", "test", *(after or ["./..."])])
        elif step.program in ("richgo", *_MODULES):
            step = step.running([step.program.removeprefix("rich"), *step.words[1:]])
        # The list of packages was in a variable that only a run could tell.
        if (
            step.kind == "test"
            and not step.by_name
            and not any(w.startswith((".", "$(")) or "/" in w for w in step.argv)
        ):
            step = step.running([*step.words, "./..."])
        return step

    def path(self, steps: Sequence[Step]) -> list[str]:
        return [f"{TOOLS}/bin"] * (self._has_tools and any(step.program != "go" for step in steps))

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        lines = ["go mod download"] * ("vendor/modules.txt" not in self.project)
        for step in steps:
            pinned = [need.name for need in step.needs if f"/{step.program}@" in need.name]
            if module := pinned[0] if pinned else self._module(step.program):
                self._has_tools = True
                lines.append(f'GOBIN="{TOOLS}/bin" go install {shlex.quote(module)}')
        return Guess(" && ".join(dict.fromkeys(lines)), "go.mod") if lines else None

    def _module(self, program: str) -> str:
        is_first = self.project.first(".golangci.*") and not self.project.mentioning(
            r"^version\b", ".golangci.*"
        )
        return _MODULES.get(program, "").replace("/v2/", "/" if is_first else "/v2/")

    def test_one(self, test: Step) -> Step | None:
        return test.running(["go", "test", "-v", "-run", "^{id}$", "./..."])
