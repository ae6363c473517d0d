"""Chooses one toolchain's steps: from CI, or else from the project's scripts, or else by convention."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import SECRET, UNKNOWN, ShellStep
from gitbeat.core.languages.toolchain import Toolchain
from gitbeat.core.project import rewrite
from gitbeat.core.project.expansion import expanded
from gitbeat.core.project.kinds import classified, is_rare
from gitbeat.core.project.lines import folded, is_writable
from gitbeat.core.project.safety import objection
from gitbeat.core.project.workflows.jobs import CiJob

_TARGETS = {"test": "test tests check", "lint": "lint typecheck", "format": "format fmt"}
_HAVE_VERBS = ("ruff", "cargo", "go", "biome", "node", "dotnet")


@dataclass(frozen=True)
class Choice:
    steps: dict[str, list[ShellStep]]  # by their key in the config
    job: CiJob | None  # where the tests came from, if from CI
    left_out: list[str]


def read(project: Project, steps: list[ShellStep]) -> list[ShellStep]:
    """Return the commands that these steps come to, each with its kind."""
    # A build scan is an upload, but one that an option alone asks for.
    return [classified(step if step.opaque else step.without("--scan")) for step in expanded(project, steps)]


class Chooser:
    def __init__(self, project: Project, toolchain: Toolchain, jobs: Sequence[CiJob]) -> None:
        """The jobs hold only this toolchain's steps, with the main job first."""
        self._project, self._toolchain, self._jobs = project, toolchain, jobs
        self._usual = list(toolchain.conventions())

    def choice(self) -> Choice:
        job, tests, around = self._tests()
        lints = self._lints(has_ci=bool(job))
        builds = self._builds(around, [*tests, *lints])
        steps = {"build": builds, "format": self._formats(lints), "lint": lints, "test": tests}
        return Choice(steps, job, list(self._left_out(around)))

    def _left_out(self, around_the_tests: list[ShellStep]) -> Iterator[str]:
        known_in_ci = (step for job in self._jobs for step in job.steps if not step.by_name)
        for step in [*around_the_tests, *known_in_ci]:
            if step.kind in ("test", "lint") and not step.opaque and (why := objection(self._project, step)):
                yield f"`{' '.join(step.words).replace(SECRET, '***')}`, which {why}"

    def _tests(self) -> tuple[CiJob | None, list[ShellStep], list[ShellStep]]:
        """Return the tests' job, their steps, and the steps that they were among. A known runner comes first."""
        jobs = sorted(self._jobs, key=lambda job: (job.rank, not self._tests_the_top(job)))
        offers = [*((job, job.steps) for job in jobs), *((None, each) for each in self._offers("test"))]
        for choose in (_known_runs, list):
            for job, steps in offers:
                tests = choose(self._fit(step for step in steps if _is_a_test(step, steps)))
                if folded(tests):
                    return job, tests, steps
        return None, [], []

    def _tests_the_top(self, job: CiJob) -> bool:
        """Return whether the job tests the project itself, and not only some part in a folder below."""
        return any(
            step.kind == "test" and step.folder == self._toolchain.project.folder for step in job.steps
        )

    def _lints(self, *, has_ci: bool) -> list[ShellStep]:
        others = (self._read(each.line, each.source) for each in self._toolchain.other_linters())
        found = self._linters([*(job.steps for job in self._jobs), *others])
        scripts = [*self._scripts("lint"), *self._targets("lint")]
        # Python's scripts seldom pin their linters, so one that CI does not run has drifted.
        scripts = [] if has_ci and self._toolchain.language == "python" else scripts
        found = found or self._linters(scripts)
        # A linter that is only configured, and that CI does not run, is seldom green.
        if not found and not has_ci:
            found = self._linters(self._conventions("lint"))
        unknown = (self._fit(step for step in steps if step.kind == "lint") for steps in scripts)
        return found or next((steps for steps in unknown if folded(steps)), [])

    def _linters(self, offers: Iterable[list[ShellStep]]) -> list[ShellStep]:
        """Return each tool as the first offer runs it."""
        found: list[ShellStep] = []
        for steps in offers:
            taken = set(map(_tool, found))
            found += [step for step in self._fit(filter(_is_a_linter, steps)) if _tool(step) not in taken]
        return found if folded(found) else []

    def _formats(self, lints: list[ShellStep]) -> list[ShellStep]:
        """Return the writing form of what `lint` checks, or else the project's own way to format."""
        if writers := [each for step in lints if (each := rewrite.writing(step))]:
            return [replace(step, kind="format") for step in writers]
        for steps in self._offers("format"):
            known = [each for step in steps if (each := rewrite.writing(step)) and rewrite.fixes(step)]
            is_check = any(re.search("--check|--list-d|--diff", step.command) for step in steps)
            if known and len(known) == len(steps):
                steps = known
            elif is_check:
                continue
            if folded(found := self._fit(replace(step, kind="format") for step in steps)):
                return found
        return []

    def _builds(self, around: list[ShellStep], checks: list[ShellStep]) -> list[ShellStep]:
        """Return what is built before a check, since the check may read it."""
        places = {(step.trail, step.names, step.program) for step in checks}

        def before_a_check(steps: list[ShellStep]) -> list[ShellStep]:
            found = (at for at, step in enumerate(steps) if (step.trail, step.names, step.program) in places)
            return steps[: max(found, default=0)]

        offers = [before_a_check(steps) for steps in (around, *(job.steps for job in self._jobs))]
        for steps in [*offers, *self._scripts("build")]:
            builds = map(_with_its_whole_script, filter(_is_a_build, steps))
            if folded(found := self._fit(builds, distinct=False)):
                return found
        return []

    def _offers(self, kind: str) -> list[list[ShellStep]]:
        # A recipe that formats often counts on tools from a person's own environment.
        if kind == "format":
            return [*self._scripts(kind), *self._conventions(kind), *self._targets(kind)]
        return [*self._scripts(kind), *self._targets(kind), *self._conventions(kind)]

    def _scripts(self, kind: str) -> list[list[ShellStep]]:
        return [self._read(line) for line in self._toolchain.scripts(kind)]

    def _conventions(self, wanted: str) -> list[list[ShellStep]]:
        return [self._read(line, source) for kind, line, source in self._usual if kind == wanted and source]

    def _targets(self, kind: str) -> list[list[ShellStep]]:
        return [self._read(f"make {name}") for name in _TARGETS[kind].split()]

    def _read(self, line: str, source: str = "") -> list[ShellStep]:
        here, language = self._toolchain.project, self._toolchain.language
        place = ShellStep(folder=here.folder, trail=(here.path(source),) if source else ())
        steps = read(self._project, parse(line, place))
        return [step for step in steps if not language or step.language in ("", language)]

    def _fit(self, steps: Iterable[ShellStep], *, distinct: bool = True) -> list[ShellStep]:
        found: dict[object, ShellStep] = {}
        for step in steps:
            if objection(self._project, step):
                continue
            if step.kind == "lint" and (rewrite.may_still_fix(step) or _lost_its_files(step)):
                continue
            if step.opaque:
                found[len(found)] = step
            elif fitted := self._runnable(rewrite.for_the_gate(step)):
                found.setdefault((fitted.folder, fitted.words) if distinct else len(found), fitted)
        return list(found.values())

    def _runnable(self, step: ShellStep) -> ShellStep | None:
        fitted = self._toolchain.fitted(step) if step.words else None
        return fitted if fitted and is_writable(fitted) and self._project.below(fitted.folder).files else None


def _is_a_test(step: ShellStep, among: list[ShellStep]) -> bool:
    """Return whether it is for `test`. A script that builds may also clear its output, and is not."""
    builds = (each for each in among if each.kind == "build" and each.names == step.names)
    is_of_a_build = step.by_name and step.script.startswith("pre") and any(builds)
    return step.kind == "test" and not is_rare(step) and not is_of_a_build


def _is_a_linter(step: ShellStep) -> bool:
    return step.kind == "lint" and _is_installed(step) and not is_rare(step) and "build" not in step.script


def _is_a_build(step: ShellStep) -> bool:
    can_run = _is_installed(step) or "generate" in "".join(step.names)
    return step.kind == "build" and can_run and not is_rare(step)


def _with_its_whole_script(step: ShellStep) -> ShellStep:
    """Have a shell script run whole or not at all, since its lines share its variables and folders."""
    return replace(step, opaque=True) if step.trail and step.trail[-1].endswith(".sh") else step


def _is_installed(step: ShellStep) -> bool:
    """Return whether `setup` installs its program: one that a toolchain knows, or any in a package script."""
    return not step.by_name or step.language == "node"


def _lost_its_files(step: ShellStep) -> bool:
    """Return whether only a run could tell a type checker's files. Without them it reads what CI does not."""
    if step.program not in ("mypy", "pylint") or UNKNOWN not in step.words[-1]:
        return False
    return len(rewrite.known_words(step).without("-.*").words) == 1


def _tool(step: ShellStep) -> tuple[str, ...]:
    return step.folder, *step.command.split()[: _name_length(step)]


def _name_length(step: ShellStep) -> int:
    """Return how many words name the step's tool: two for one such as `cargo clippy`."""
    return 2 if step.program in _HAVE_VERBS else 1


def _known_runs(tests: list[ShellStep]) -> list[ShellStep]:
    """Return the runners, and the other commands of their package scripts, which may prepare for them."""
    known = _broadest([step for step in tests if not step.by_name])
    scripts = {prefix + step.script for step in known if step.script for prefix in ("", "pre")}
    helpers = [step for step in tests if step.by_name and step.language == "node" and step.script in scripts]
    return [step for step in tests if step in known or step in helpers]


def _broadest(tests: list[ShellStep]) -> list[ShellStep]:
    """Return one run of each suite, since CI often repeats one with other options."""
    found: dict[object, ShellStep] = {}
    for step in sorted(tests, key=lambda step: bool(re.search(" (?:-k|-m|-run)[ =]", step.command))):
        # JavaScript's runs mostly name different files.
        if step.language == "node":
            found.setdefault((step.folder, step.words), step)
        elif (step.folder, ()) not in found:
            found.setdefault((step.folder, _parts_tested(step)), step)
    return list(found.values())


def _parts_tested(step: ShellStep) -> tuple[str, ...]:
    arguments = step.argv[_name_length(step) :]
    paths = [word for word in arguments if re.fullmatch(r"[^-].*/.*|\./|tests?|--doc", word)]
    if step.language == "go" and "." in arguments:
        paths.append(".")  # This is one package, and not all.
    if step.program == "cargo":
        paths += step.values("-p", "--package")
    return tuple(map(posixpath.normpath, paths))
