"""Works out an install's sources from what setup read and what it left.

Whatever setup read counts, unless that is known to leave nothing that can go stale.
"""

import posixpath
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from gitbeat.core.config import Commands
from gitbeat.core.languages import is_test, language_of, patterns
from gitbeat.core.languages.base import matches
from gitbeat.core.workspace import copying
from gitbeat.core.workspace.products import Products
from gitbeat.core.workspace.reads import Reads, ReadWatch
from gitbeat.core.workspace.sandbox import CHECKOUT
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.sources import Sources

_GITS_OWN = ".gitignore .gitattributes .gitbeat/"
# Installers read these to describe a package.
_DESCRIPTIONS = "README* LICENSE* LICENCE* COPYING* NOTICE* AUTHORS* CHANGE* HISTORY* *.md *.rst"


@dataclass(frozen=True)
class Compiler:
    """This is a tool that brings its own output up to date whenever it runs the tests."""

    programs: str
    sources: str
    output: str


_JVM = "src/main/ src/test/ *.java *.kt *.scala *.groovy"
_COMPILERS = (
    Compiler("cargo", "*.rs", "target/"),
    Compiler("go", "*.go", ""),
    Compiler("mvn mvnw", _JVM, "target/"),
    Compiler("gradle gradlew", _JVM, "build/ .gradle/ .kotlin/"),
    Compiler("dotnet", "*.cs *.fs", "obj/ bin/"),
)


def compilers(commands: Commands) -> list[Compiler]:
    words = set(re.findall(r"\w+", f"{commands.test} {commands.build}"))
    return [each for each in _COMPILERS if words.intersection(each.programs.split())]


class Trace:
    """This is what one run of setup did. The install's key already stands for the paths that `is_keyed` tells."""

    def __init__(
        self,
        shell: Shell,
        tree: str,
        reads: Reads,
        tops: Collection[str],
        rewritten: Collection[str],
        is_keyed: Callable[[str], bool],
    ) -> None:
        store = shell.worktree.store
        self._shell, self._reads, self._listing = shell, reads, store.listing(tree)
        self._products = Products(shell.worktree.area, tops)
        self._read = {path for path in reads.files if not (is_keyed(path) or matches(path, _GITS_OWN))}
        # A file system that shares blocks copies a file without reading it.
        listed = {path for path in self._listing.entries if posixpath.dirname(path) in reads.folders}
        unread = {path for path in listed - reads.files if not (is_keyed(path) or matches(path, ".*"))}
        copies = self._products.copies(self._read | unread, lambda path: store.read(tree, path))
        copied = {path for path in copies if path in self._read or not matches(path, _DESCRIPTIONS)}
        self._read |= copied
        self._compilers = compilers(shell.commands)
        outputs = " ".join(each.output for each in self._compilers)
        made = [*self._products.own, *(name for path in copied for name in copies[path])]
        made += [f"{CHECKOUT}/{path}" for path in rewritten]
        self._made = [path for path in made if not matches(path, outputs)]

    def sources(self, *, has_binaries: bool) -> Sources:
        if self._installs_elsewhere():
            return Sources()
        # The build of each tree removes stale binaries, and has them made again.
        ignored = patterns("native_sources") if has_binaries else ""
        return self._of_products(ignored) if self._made else self._of_packages(ignored)

    def can_be_rebuilt(self) -> bool:
        return bool(self._made and self._read and self._reads.is_seen)

    def after_build(self, sources: Sources, line: str) -> Sources:
        """Run the build. If it writes every product anew, edits to what it reads need no setup."""
        worktree = self._shell.worktree
        before, watch = self._times(), ReadWatch(worktree.path, self._listing)
        if self._shell.run_step("build", line):
            return sources
        read = watch.reads().files
        if before & self._times():
            return sources
        files = [path for path in sources.files if path not in read]
        return replace(sources, files=files, rebuilt=sorted(read.intersection(sources.files)))

    def _times(self) -> set[tuple[str, int]]:
        found = copying.walk(self._shell.worktree.area, self._made)
        return {(path, status.st_ctime_ns) for path, status in found}

    def _of_products(self, ignored: str) -> Sources:
        """Setup copied or built something, so all that it looked at counts."""
        files = sorted(path for path in self._read if not matches(path, ignored))
        tests = {path for path in self._listing.entries if is_test(path)}
        return Sources(
            files=files,
            folders=sorted(self._reads.folders),
            ignored=f"{ignored} {_GITS_OWN}",
            has_tests=not tests or not tests.isdisjoint(files),
        )

    def _of_packages(self, ignored: str) -> Sources:
        """Setup left only packages, metadata and links. A generator may still have written among them."""
        ignored = " ".join([ignored, _DESCRIPTIONS, *(each.sources for each in self._compilers)])
        read = {path for path in self._read - self._products.linked if not matches(path, ignored)}
        # An editable install runs the tree's own modules, and reads some to find the version.
        modules = {path for path in read if path.endswith(".py") and self._products.has_python_project}
        files = read - modules
        if not self._reads.is_seen:
            files = {path for path in files if not (language_of(path) or is_test(path))}
        folders = {posixpath.dirname(path) for path in files} & (self._reads.folders - {""})
        return Sources(sorted(files), versions=sorted(modules), folders=sorted(folders), ignored=ignored)

    def _installs_elsewhere(self) -> bool:
        """Return whether pip wrote to an environment outside, which no stored install could put back."""
        uses_pip = re.search(r"\bpip3? install\b", self._shell.commands.setup or "")
        return bool(uses_pip) and not (
            self._shell.sandbox.bubblewrap or self._products.has_python_environment
        )
