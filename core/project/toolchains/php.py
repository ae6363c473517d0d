"""PHP, with Composer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.languages.data import table
from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain

_THROUGH_PHP = r"(?:php (?:-d ?\S+ )*(?:\S*/)?)?"
_LINTERS = {
    "phpstan analyse": "phpstan*.neon*",
    "psalm": "psalm.xml*",
    "phpcs": "*phpcs.xml*",
    "php-cs-fixer fix": ".php-cs-fixer*.php",
}
_APART = "vendor-bin/*/composer.json"  # where composer-bin-plugin keeps tools, each with its own dependencies
_REPORT = ".phpunit.cache/junit.xml"


class Php(Toolchain):
    name = "PHP"
    language = "php"
    program = "composer"
    manifests = "composer.json"
    runners = rf"{_THROUGH_PHP}(?:(?:simple-)?phpunit|pest|paratest|artisan test)"
    linters = rf"{_THROUGH_PHP}(?:phpstan|psalm(?:\.phar)?|phpcs|php-cs-fixer|pint|parallel-lint)|php -l$"
    test_id = "a test file, such as `tests/SlugTest.php`"

    def scripts(self, kind: str) -> Iterator[Guess]:
        names = {
            "test": "test tests",
            "lint": "lint phpstan analyse cs",
        }.get(kind, "").split()
        scripts = table(self.project.data(self.manifest), "scripts")
        return (Guess(f"composer run {name}", "") for name in names if name in scripts)

    def other_linters(self) -> Iterator[Guess]:
        if source := self.project.mentioning(r"\bphp (?:-d ?\S+ )*-l\b", WORKFLOWS):
            yield Guess("php -l", source)

    def conventions(self, kind: str) -> Iterator[Guess]:
        if kind == "test" and (settings := self.project.first("phpunit*.xml*")):
            yield Guess("pest" if self._has("pestphp/pest") else "phpunit", settings)
        elif kind == "lint":
            found = {line: self.project.first(pattern) for line, pattern in _LINTERS.items()}
            yield from (Guess(line, settings) for line, settings in found.items() if settings)

    def fitted(self, step: Step) -> Step | None:
        if step.by_name:
            return step
        if step.command == "php -l":
            # Fixtures are often broken on purpose.
            return replace(step, feed="git ls-files -z '*.php' ':!:*[Ff]ixtures/*' | xargs -0 -n1", calls=())
        # CI may have got a linter from elsewhere than Composer.
        if step.kind == "lint" and not self._has(
            {"phpcs": "(?:sniffer|standard)", "phpstan": "stan", "psalm.phar": "psalm/phar"}.get(
                step.program, step.program
            )
        ):
            return None
        if step.kind == "test":
            self.test_report = _REPORT
            return step.running([*step.words, "--log-junit", _REPORT])
        return step

    def _has(self, pattern: str) -> bool:
        return bool(self.project.mentioning(rf'{pattern}[\w-]*": *"[\^~\d*>]', self.manifest, _APART))

    def path(self, steps: Sequence[Step]) -> list[str]:
        return ["$PWD/vendor/bin"]

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        options = "--no-interaction --no-progress"
        tools = f" && composer bin all update {options}" * bool(self.project.first(_APART))
        if "composer.lock" not in self.project:
            return Guess(f"composer update {options}{tools}", self.manifest)
        # `install` refuses a lock file that lacks a new dependency.
        return Guess(f"(composer install {options} || composer update {options}){tools}", "composer.lock")

    def test_one(self, test: Step) -> Step | None:
        return test.running([*test.words, "{id}"])
