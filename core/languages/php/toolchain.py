"""The commands of PHP projects, and the scripts of composer.json."""

import re
from collections.abc import Iterator, Sequence

from gitbeat.core.languages.data import strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Convention, Guess, Toolchain
from gitbeat.core.paths import WORKFLOWS

_THROUGH_PHP = r"(?:php (?:-d ?\S+ )*(?:\S*/)?)?"
_LINTERS = {
    "phpstan analyse": "phpstan*.neon*",
    "psalm": "psalm.xml*",
    "phpcs": "*phpcs.xml*",
    "php-cs-fixer fix": ".php-cs-fixer*.php",
}
_SCRIPTS = {"test": ("test", "tests"), "lint": ("lint", "phpstan", "analyse", "cs")}
# These linters come in a package of another name.
_PACKAGES = {"phpcs": "(?:sniffer|standard)", "phpstan": "stan", "psalm.phar": "psalm/phar"}
_APART = "vendor-bin/*/composer.json"  # where composer-bin-plugin keeps tools, each with its own dependencies
_REPORT = ".phpunit.cache/junit.xml"


class PhpToolchain(Toolchain):
    name = "PHP"
    language = "php"
    program = "composer"
    manifests = "composer.json"
    runners = rf"{_THROUGH_PHP}(?:(?:simple-)?phpunit|pest|paratest|artisan test)"
    linters = rf"{_THROUGH_PHP}(?:phpstan|psalm(?:\.phar)?|phpcs|php-cs-fixer|pint|parallel-lint)|php -l$"
    test_id = "a test file, such as `tests/SlugTest.php`"

    def scripts(self, kind: str) -> Iterator[str]:
        scripts = table(self.project.data(self.manifest), "scripts")
        return (f"composer run {name}" for name in _SCRIPTS.get(kind, ()) if name in scripts)

    def other_linters(self) -> Iterator[Guess]:
        if source := self.project.mentioning(r"\bphp (?:-d ?\S+ )*-l\b", WORKFLOWS):
            yield Guess("php -l", source)

    def conventions(self) -> Iterator[Convention]:
        yield "test", "pest" if self._has("pestphp/pest") else "phpunit", self.project.first("phpunit*.xml*")
        for line, settings in _LINTERS.items():
            yield "lint", line, self.project.first(settings)

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.by_name:
            return step
        if step.command == "php -l":
            # Fixtures are often broken on purpose.
            return step.fed_by("git ls-files -z '*.php' ':!:*[Ff]ixtures/*' | xargs -0 -n1")
        # CI may have got a linter from elsewhere than Composer.
        if step.kind == "lint" and not self._has(_PACKAGES.get(step.program, step.program)):
            return None
        if step.kind == "test":
            self.test_report = _REPORT
            return step.plus("--log-junit", _REPORT)
        return step

    def _has(self, pattern: str) -> bool:
        return bool(self.project.mentioning(rf'{pattern}[\w-]*": *"[\^~\d*>]', self.manifest, _APART))

    def path(self, steps: Sequence[ShellStep]) -> list[str]:
        return ["$PWD/vendor/bin"]

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        options = "--no-interaction --no-progress"
        tools = f" && composer bin all update {options}" if self.project.first(_APART) else ""
        if "composer.lock" not in self.project:
            return Guess(f"composer update {options}{tools}", self.manifest)
        # `install` refuses a lock file that lacks a new dependency.
        return Guess(f"(composer install {options} || composer update {options}){tools}", "composer.lock")

    def test_one(self, test: ShellStep) -> ShellStep | None:
        return test.plus("{id}")


def composer_scripts(project: Project, step: ShellStep) -> list[ShellStep] | None:
    """Return the steps of the script that this step runs through Composer, or None if it runs none."""
    if step.program != "composer":
        return None
    name = next((word for word in step.argv[1:] if not re.fullmatch(r"-.*|run|run-script", word)), "")
    scripts = table(project.data("composer.json"), "scripts")
    if name not in scripts:
        return None
    place = step.inside(project.path("composer.json"), name, "php")
    found = []
    for line in strings(scripts[name]):
        # `@name` is another script, and a line with `::` is a method of a class.
        if "::" not in line:
            found += parse(re.sub("^@", "composer ", line.removeprefix("@php ")), place)
    return found
