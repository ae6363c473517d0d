"""Chooses one toolchain's steps: from CI, or else from the project's scripts, or else by convention."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gitbeat.core.project.kinds import classified, is_rare
from gitbeat.core.project.sources import expanded
from gitbeat.core.project.steps import rewrite
from gitbeat.core.project.steps.lines import folded, is_writable
from gitbeat.core.project.steps.safety import objection
from gitbeat.core.project.steps.shell import parse
from gitbeat.core.project.steps.step import SECRET, UNKNOWN, Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain
from gitbeat.core.project.tracked import Project
from gitbeat.core.project.workflows.jobs import CiJob

_TARGETS = {"test": "test tests check", "lint": "lint typecheck", "format": "format fmt"}
_HAVE_VERBS = ("ruff", "cargo", "go", "biome", "node", "dotnet")


@dataclass(frozen=True)
class Choice:
    steps: dict[str, list[Step]]  # by their key in the config
    job: CiJob | None  # where the tests came from, if from CI
    left_out: list[str]


def read(project: Project, steps: list[Step]) -> list[Step]:
    # A build scan is an upload, but one that an option alone asks for.
    return [classified(step if step.opaque else step.without("--scan")) for step in expanded(project, steps)]


class Chooser:
    def __init__(self, project: Project, toolchain: Toolchain, jobs: Sequence[CiJob]) -> None:
        """The jobs hold only this toolchain's steps, with the main job first."""
        self._project, self._toolchain, self._jobs = project, toolchain, jobs

    def choice(self) -> Choice:
        job, tests, around = self._tests()
        lints = self._lints(has_ci=bool(job))
        builds = self._builds(around, [*tests, *lints])
        left_out = [
            f"`{' '.join(step.words).replace(SECRET, '***')}`, which {why}"
            for step in [*around, *(step for job in self._jobs for step in job.steps if not step.by_name)]
            if step.kind in ("test", "lint") and not step.opaque and (why := objection(self._project, step))
        ]
        return Choice(
            {"build": builds, "format": self._formats(lints), "lint": lints, "test": tests}, job, left_out
        )

    def _tests(self) -> tuple[CiJob | None, list[Step], list[Step]]:
        """With their job, and all the steps that they were among. A known runner comes before any other command."""
        jobs = sorted(self._jobs, key=lambda job: (job.rank, not self._tests_the_top(job)))
        offers = [*((job, job.steps) for job in jobs), *((None, each) for each in self._offers("test"))]
        for choose in (_known_runs, list):
            for job, steps in offers:
                tests = choose(self._fit(step for step in steps if _is_a_test(step, steps)))
                if folded(tests):
                    return job, tests, steps
        return None, [], []

    def _tests_the_top(self, job: CiJob) -> bool:
        """And not only some part in a folder below."""
        return any(
            step.kind == "test" and step.folder == self._toolchain.project.folder for step in job.steps
        )

    def _lints(self, *, has_ci: bool) -> list[Step]:
        others = map(self._read, self._toolchain.other_linters())
        found = self._linters([*(job.steps for job in self._jobs), *others])
        scripts = [*map(self._read, self._toolchain.scripts("lint")), *self._targets("lint")]
        # Python's scripts seldom pin their linters, so one that CI does not run has drifted.
        scripts = [] if has_ci and self._toolchain.language == "python" else scripts
        found = found or self._linters(scripts)
        # A linter that is only configured, and that CI does not run, is seldom green.
        conventions = [] if has_ci else self._toolchain.conventions("lint")
        found = found or self._linters(map(self._read, conventions))
        unknown = (self._fit(step for step in steps if step.kind == "lint") for steps in scripts)
        return found or next((steps for steps in unknown if folded(steps)), [])

    def _linters(self, offers: Iterable[list[Step]]) -> list[Step]:
        """Each tool as the first offer runs it."""
        found: list[Step] = []
        for steps in offers:
            taken = set(map(_tool, found))
            wanted = (
                step
                for step in steps
                if step.kind == "lint" and _is_installed(step) and not is_rare(step)
                if "build" not in "".join(step.names[-1:])
            )
            found += [step for step in self._fit(wanted) if _tool(step) not in taken]
        return found if folded(found) else []

    def _formats(self, lints: list[Step]) -> list[Step]:
        """What `lint` checks is what must be written."""
        if writers := [each for step in lints if (each := rewrite.writing(step))]:
            return [replace(step, kind="format") for step in writers]
        for steps in self._offers("format"):
            known = [each for step in steps if (each := rewrite.writing(step)) and rewrite.fixes(step)]
            is_check = any(re.search("--check|--list-d|--diff", step.command) for step in steps)
            wanted = known if known and len(known) == len(steps) else [] if is_check else steps
            if folded(found := self._fit(replace(step, kind="format") for step in wanted)):
                return found
        return []

    def _builds(self, around: list[Step], checks: list[Step]) -> list[Step]:
        """What is built before a check may be what that check reads."""
        places = {(step.trail, step.names, step.program) for step in checks}

        def before_a_check(steps: list[Step]) -> list[Step]:
            found = (at for at, step in enumerate(steps) if (step.trail, step.names, step.program) in places)
            return steps[: max(found, default=0)]

        offers = [before_a_check(steps) for steps in (around, *(job.steps for job in self._jobs))]
        for steps in [*offers, *map(self._read, self._toolchain.scripts("build"))]:
            builds = (
                # A shell script's lines share its variables and folders, so it is run whole or not at all.
                replace(step, opaque=True) if step.trail and step.trail[-1].endswith(".sh") else step
                for step in steps
                if step.kind == "build" and not is_rare(step)
                if _is_installed(step) or "generate" in "".join(step.names)
            )
            if folded(found := self._fit(builds, distinct=False)):
                return found
        return []

    def _offers(self, kind: str) -> Iterator[list[Step]]:
        yield from map(self._read, self._toolchain.scripts(kind))
        conventions = [self._read(each) for each in self._toolchain.conventions(kind)]
        # A recipe that formats often counts on tools from a person's own environment.
        yield from (
            [*conventions, *self._targets(kind)] if kind == "format" else [*self._targets(kind), *conventions]
        )

    def _targets(self, kind: str) -> list[list[Step]]:
        return [self._read(Guess(f"make {name}", "")) for name in _TARGETS[kind].split()]

    def _read(self, guess: Guess) -> list[Step]:
        here = self._toolchain.project
        place = Step(folder=here.folder, trail=(here.path(guess.source),) if guess.source else ())
        steps = read(self._project, parse(guess.line, place))
        return [
            step
            for step in steps
            if self._toolchain.language in ("", step.language or self._toolchain.language)
        ]

    def _fit(self, steps: Iterable[Step], *, distinct: bool = True) -> list[Step]:
        found: dict[object, Step] = {}
        for step in steps:
            if objection(self._project, step) or (step.kind == "lint" and rewrite.may_still_fix(step)):
                continue
            if step.kind == "lint" and _lost_its_files(step):
                continue
            if step.opaque:
                found[len(found)] = step
            elif fitted := self._runnable(rewrite.for_the_gate(step)):
                found.setdefault((fitted.folder, fitted.words) if distinct else len(found), fitted)
        return list(found.values())

    def _runnable(self, step: Step) -> Step | None:
        fitted = self._toolchain.fitted(step) if step.words else None
        return fitted if fitted and is_writable(fitted) and self._project.below(fitted.folder).files else None


def _is_a_test(step: Step, among: list[Step]) -> bool:
    """A script that builds may also clear its output, and `test` runs after `build`."""
    builds = (each for each in among if each.kind == "build" and each.names == step.names)
    is_of_a_build = step.by_name and "".join(step.names[-1:]).startswith("pre") and any(builds)
    return step.kind == "test" and not is_rare(step) and not is_of_a_build


def _is_installed(step: Step) -> bool:
    """`setup` installs the programs that a toolchain knows, and all that a package script uses."""
    return not step.by_name or step.language == "node"


def _lost_its_files(step: Step) -> bool:
    """With no files named, a type checker fails or reads what CI does not."""
    lost = any(UNKNOWN in word for word in step.words[-1:])
    return (
        lost
        and step.program in ("mypy", "pylint")
        and len(rewrite.known_words(step).without("-.*").words) == 1
    )


def _tool(step: Step) -> tuple[str, str]:
    return step.folder, " ".join(step.command.split()[: 1 + (step.program in _HAVE_VERBS)])


def _known_runs(tests: list[Step]) -> list[Step]:
    """The runners, and the other commands of their package scripts, which may prepare for them."""
    known = _broadest([step for step in tests if not step.by_name])
    scripts = {prefix + name for step in known for name in step.names[-1:] for prefix in ("", "pre")}
    return [
        step
        for step in tests
        if step in known or (step.by_name and step.language == "node" and scripts & set(step.names[-1:]))
    ]


def _broadest(tests: list[Step]) -> list[Step]:
    """CI often runs one suite again with other options. JavaScript's runs mostly name different files."""
    found: dict[object, Step] = {}
    for step in sorted(tests, key=lambda step: bool(re.search(" (?:-k|-m|-run)[ =]", step.command))):
        arguments = step.argv[1 + (step.program in _HAVE_VERBS) :]
        paths = [word for word in arguments if re.fullmatch(r"[^-].*/.*|\./|tests?|--doc", word)]
        paths += ["."] * (step.language == "go" and "." in arguments)  # which is one package, and not all
        paths += step.values("-p", "--package") * (step.program == "cargo")
        if step.language == "node":
            found.setdefault((step.folder, step.words), step)
        elif (step.folder, ()) not in found:
            found.setdefault((step.folder, tuple(map(posixpath.normpath, paths))), step)
    return list(found.values())
