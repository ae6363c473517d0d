"""What `init` knows of each language's tools, one file for each, and which projects a repository holds."""

import posixpath
import re

from gitbeat.core.languages import is_foreign, is_test
from gitbeat.core.languages.base import matches
from gitbeat.core.project.toolchains.base import Toolchain
from gitbeat.core.project.toolchains.cmake import CMake
from gitbeat.core.project.toolchains.dotnet import DotNet
from gitbeat.core.project.toolchains.go import Go
from gitbeat.core.project.toolchains.java import Gradle, Maven
from gitbeat.core.project.toolchains.node import Node
from gitbeat.core.project.toolchains.php import Php
from gitbeat.core.project.toolchains.python import Python
from gitbeat.core.project.toolchains.ruby import Ruby
from gitbeat.core.project.toolchains.rust import Rust
from gitbeat.core.project.tracked import Project

TOOLCHAINS = (Python, Go, Rust, Maven, Gradle, Ruby, Php, DotNet, Node, CMake)

_NO_PROJECT = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]*|_*(?:examples?|samples?|demos?|docs?|website|bench\w*|templates?|playground|fuzz|scripts"
    r"|tools|node_modules|external|deps)_*)/"
)
_MAX_DEPTH = 3
_MAX_PROJECTS = 12


def toolchains_in(project: Project) -> list[Toolchain]:
    """A project stands for those of its language below it, as a workspace does."""
    found: list[Toolchain] = []
    shallow = [path for path in project.files if path.count("/") <= _MAX_DEPTH and path.isprintable()]
    for kind in TOOLCHAINS:
        manifests = (path for path in shallow if matches(path, kind.manifests) and _is_own(path))
        folders = {posixpath.dirname(path) or "." for path in manifests} | (
            {"."} if kind.is_loose(project) else set()
        )
        for folder in sorted(folders, key=lambda folder: (folder != ".", folder)):
            around = (each for each in found if each.language == kind.language and each.holds(folder))
            if not any(each.covers(folder) for each in around):
                found.append(kind(project.below(folder)))
    return sorted(found, key=lambda each: each.project.folder != ".")[:_MAX_PROJECTS]


def _is_own(manifest: str) -> bool:
    return not (
        _NO_PROJECT.search(manifest) or is_foreign(manifest) or is_test(f"{posixpath.dirname(manifest)}/x")
    )
