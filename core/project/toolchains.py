"""Finds the projects that a repository holds, each with its language's toolchain."""

import posixpath
import re
from collections.abc import Sequence

from gitbeat.core.languages import is_foreign, is_test
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.cmake import CMakeToolchain
from gitbeat.core.languages.csharp.toolchain import DotNetToolchain
from gitbeat.core.languages.go.toolchain import GoToolchain
from gitbeat.core.languages.java.toolchain import GradleToolchain, MavenToolchain
from gitbeat.core.languages.javascript.toolchain import NodeToolchain
from gitbeat.core.languages.makefile import MAKEFILES, Makefile
from gitbeat.core.languages.php.toolchain import PhpToolchain
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.python.toolchain import PythonToolchain
from gitbeat.core.languages.ruby.toolchain import RubyToolchain
from gitbeat.core.languages.rust.toolchain import RustToolchain
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Guess, Toolchain
from gitbeat.core.project.expansion import expanded
from gitbeat.core.project.safety import NEEDS_NETWORK, objection

TOOLCHAINS = (
    *(PythonToolchain, GoToolchain, RustToolchain, MavenToolchain, GradleToolchain),
    *(RubyToolchain, PhpToolchain, DotNetToolchain, NodeToolchain, CMakeToolchain),
)

_NO_PROJECT = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]*|_*(?:examples?|samples?|demos?|docs?|website|bench\w*|templates?|playground|fuzz|scripts"
    r"|tools|node_modules|external|deps)_*)/"
)
_MAX_DEPTH = 3
_MAX_PROJECTS = 12


class MakeToolchain(Toolchain):
    """A project in no known language, which has a Makefile."""

    name = program = "make"
    manifests = " ".join(MAKEFILES)

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        # `install` is not among them, since it usually installs into the system.
        for target in ("setup", "deps", "bootstrap"):
            recipe = expanded(self.project, [ShellStep(("make", target))])
            is_safe = all(objection(self.project, each) in (None, NEEDS_NETWORK) for each in recipe)
            if is_safe and target in Makefile(self.project.text(self.manifest)).rules:
                return Guess(f"make {target}", self.manifest)
        return None


def toolchains_in(project: Project) -> list[Toolchain]:
    """Return a toolchain for each project. One stands for those of its language below it, as a workspace does."""
    found: list[Toolchain] = []
    shallow = [path for path in project.files if path.count("/") <= _MAX_DEPTH and path.isprintable()]
    for kind in TOOLCHAINS:
        manifests = (path for path in shallow if matches(path, kind.manifests) and _is_own(path))
        folders = {posixpath.dirname(path) or "." for path in manifests}
        if kind.is_loose(project):
            folders.add(".")
        for folder in sorted(folders, key=lambda folder: (folder != ".", folder)):
            around = (each for each in found if each.language == kind.language and each.holds(folder))
            if not any(each.covers(folder) for each in around):
                found.append(kind(project.below(folder)))
    return sorted(found, key=lambda each: each.project.folder != ".")[:_MAX_PROJECTS]


def _is_own(manifest: str) -> bool:
    is_among_tests = is_test(f"{posixpath.dirname(manifest)}/x")
    return not (_NO_PROJECT.search(manifest) or is_foreign(manifest) or is_among_tests)
