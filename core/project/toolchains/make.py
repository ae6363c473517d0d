"""A project in no known language, which has a Makefile."""

from collections.abc import Sequence

from gitbeat.core.project.sources import expanded, make
from gitbeat.core.project.steps.safety import NEEDS_NETWORK, objection
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain

# `install` is not among them, since it usually installs into the system.
_SETUP = ("setup", "deps", "bootstrap")


class Make(Toolchain):
    name = program = "make"
    manifests = " ".join(make.NAMES)

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        rules, _ = make.read(self.project.text(self.manifest))
        for target in (name for name in _SETUP if name in rules):
            objections = {
                objection(self.project, each) for each in expanded(self.project, [Step(("make", target))])
            }
            if objections <= {None, NEEDS_NETWORK}:
                return Guess(f"make {target}", self.manifest)
        return None
