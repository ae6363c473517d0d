"""Java and its neighbours, with Maven or Gradle. Both fetch as they go, so `setup` runs each command once."""

import re
from collections.abc import Iterator, Sequence

from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain

_ID = "a class or one method of it, such as `{}`"


class Maven(Toolchain):
    name = "Java with Maven"
    language = "java"
    program = "mvn"
    manifests = "pom.xml"
    runners = r"mvnw? (?!.*(?:skipTests|test\.skip)(?!=false))(?:\S+ )*(?:test|verify|package|install)"
    linters = r"mvnw? (?:\S+ )*(?:spotless|checkstyle|pmd|fmt|spotbugs):check"
    test_id = _ID.format("SlugTest#accents")
    test_report = "**/target/surefire-reports/TEST-*.xml"

    def conventions(self, kind: str) -> Iterator[Guess]:
        if kind == "test":
            yield Guess("mvn -B test", self.manifest)
        elif kind == "lint" and self.project.mentioning("spotless-maven-plugin", self.manifest):
            yield Guess("mvn -B spotless:check", self.manifest)

    def fitted(self, step: Step) -> Step | None:
        if step.by_name:
            return step
        # `install` would leave a copy for the next tree's tests to find.
        rest = step.without(
            r"-X|-U|-V|-e|-o|--show-version|--update-snapshots|clean|site|\S*(?:jacoco|javadoc):\S+"
        )
        words = ["verify" if word == "install" else word for word in rest.words[1:]]
        return step.running(["./mvnw" if "mvnw" in self.project else "mvn", "--offline", *words])

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        lines = [
            " ".join([*step.without("--offline").words, "--fail-never", "-Dmaven.test.failure.ignore"])
            for step in steps
            if not step.by_name
        ]
        return Guess(" && ".join(lines), self.manifest) if lines else None

    def test_one(self, test: Step) -> Step | None:
        only = ["-Dtest={id}", "-Dsurefire.failIfNoSpecifiedTests=false"]
        return test.running([*test.without("test|verify|package").words, "test", *only])


class Gradle(Toolchain):
    name = "Java with Gradle"
    language = "java"
    program = "java"
    manifests = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
    runners = r"gradlew? (?!.*-x test)(?:\S+ )*(?:\S*:)?(?:test|check|build|jvmTest|allTests)"
    linters = r"gradlew? (?:\S+ )*(?:spotlessCheck|ktlintCheck|detekt|checkstyleMain|lint)"
    test_id = _ID.format("SlugTest.accents")
    test_report = "**/build/test-results/**/TEST-*.xml"

    def conventions(self, kind: str) -> Iterator[Guess]:
        if kind == "test":
            yield Guess("gradle test", self.manifest)
        elif kind == "lint" and self.project.mentioning("spotless", self.manifest):
            yield Guess("gradle spotlessCheck", self.manifest)

    def fitted(self, step: Step) -> Step | None:
        if step.by_name:
            return step
        rest = step.without(
            r"--(?:no-)?daemon|--offline|--refresh-dependencies|--info|clean|\S*(?:[jJ]acoco|Apply)\S*"
        )
        program = "./gradlew" if "gradlew" in self.project else "gradle"
        return step.running([program, "--offline", "--no-daemon", *rest.words[1:]])

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        commands = [step.without("--offline") for step in steps if not step.by_name]
        # A red test must not fail `setup`, but a build that cannot start should.
        lines = [
            f"({' '.join(step.words)} --continue || {step.words[0]} --no-daemon help)" for step in commands
        ]
        return Guess(" && ".join(lines), self.manifest) if lines else None

    def test_one(self, test: Step) -> Step | None:
        options = [word for word in test.words[1:] if re.match("--offline|--no-daemon|-[PD]", word)]
        return test.running([test.words[0], *options, "test", "--tests", "{id}"])
