"""All that is known of a test runner, one file for each. A command may chain several, so all are asked."""

from gitbeat.core.languages.output import plain_lines
from gitbeat.core.languages.runners.cargo import Cargo
from gitbeat.core.languages.runners.go import GoTest
from gitbeat.core.languages.runners.jest import Jest
from gitbeat.core.languages.runners.mocha import Mocha
from gitbeat.core.languages.runners.node import NodeTest
from gitbeat.core.languages.runners.pytest import Pytest
from gitbeat.core.languages.runners.unittest import Unittest

RUNNERS = (Pytest(), Unittest(), NodeTest(), Jest(), Mocha(), Cargo(), GoTest())


def ran_no_test(output: str) -> bool:
    """Tells a test that passed from a command that passed because it ran none."""
    lines = plain_lines(output)
    counts = [count for runner in RUNNERS for count in runner.counts(lines)]
    return bool(counts) and not any(counts)
