"""The commands of Maven and Gradle. Both fetch as they go, so `setup` runs each command once."""

import re
from collections.abc import Iterator, Sequence

from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Convention, Guess, Toolchain


class MavenToolchain(Toolchain):
    name = "Java with Maven"
    language = "java"
    program = "mvn"
    manifests = "pom.xml"
    runners = r"mvnw? (?!.*(?:skipTests|test\.skip)(?!=false))(?:\S+ )*(?:test|verify|package|install)"
    linters = r"mvnw? (?:\S+ )*(?:spotless|checkstyle|pmd|fmt|spotbugs):check"
    test_id = "a class or one method of it, such as `SlugTest#accents`"
    test_report = "**/target/surefire-reports/TEST-*.xml"

    def conventions(self) -> Iterator[Convention]:
        yield "test", "mvn -B test", self.manifest
        yield "lint", "mvn -B spotless:check", self.project.mentioning("spotless-maven-plugin", self.manifest)

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.by_name:
            return step
        rest = step.without(
            r"-X|-U|-V|-e|-o|--show-version|--update-snapshots|clean|site|\S*(?:jacoco|javadoc):\S+"
        )
        # `install` would leave a copy for the next tree's tests to find.
        words = ["verify" if word == "install" else word for word in rest.words[1:]]
        return step.running("./mvnw" if "mvnw" in self.project else "mvn", "--offline", *words)

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        return self.in_turn(f"{each} --fail-never -Dmaven.test.failure.ignore" for each in _online(steps))

    def test_one(self, test: ShellStep) -> ShellStep | None:
        only = ["-Dtest={id}", "-Dsurefire.failIfNoSpecifiedTests=false"]
        return test.without("test|verify|package").plus("test", *only)


class GradleToolchain(Toolchain):
    name = "Java with Gradle"
    language = program = "java"
    manifests = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
    runners = r"gradlew? (?!.*-x test)(?:\S+ )*(?:\S*:)?(?:test|check|build|jvmTest|allTests)"
    linters = r"gradlew? (?:\S+ )*(?:spotlessCheck|ktlintCheck|detekt|checkstyleMain|lint)"
    test_id = "a class or one method of it, such as `SlugTest.accents`"
    test_report = "**/build/test-results/**/TEST-*.xml"

    @property
    def _gradle(self) -> str:
        return "./gradlew" if "gradlew" in self.project else "gradle"

    def conventions(self) -> Iterator[Convention]:
        yield "test", "gradle test", self.manifest
        yield "lint", "gradle spotlessCheck", self.project.mentioning("spotless", self.manifest)

    def fitted(self, step: ShellStep) -> ShellStep | None:
        if step.by_name:
            return step
        rest = step.without(
            r"--(?:no-)?daemon|--offline|--refresh-dependencies|--info|clean|\S*(?:[jJ]acoco|Apply)\S*"
        )
        return step.running(self._gradle, "--offline", "--no-daemon", *rest.words[1:])

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        # A red test must not fail `setup`, but a build that cannot start should.
        return self.in_turn(
            f"({each} --continue || {self._gradle} --no-daemon help)" for each in _online(steps)
        )

    def test_one(self, test: ShellStep) -> ShellStep | None:
        options = [word for word in test.words[1:] if re.match("--offline|--no-daemon|-[PD]", word)]
        return test.running(test.words[0], *options, "test", "--tests", "{id}")


def _online(steps: Sequence[ShellStep]) -> list[str]:
    return [" ".join(step.without("--offline").words) for step in steps if not step.by_name]
