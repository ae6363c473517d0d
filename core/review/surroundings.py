"""What the reviewer is shown of a change: its source diff, and the code that uses or resembles what changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from posixpath import dirname, splitext

from gitbeat.core.gate.crosswise.nearest import changed_names, edits_of
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.languages import is_a, is_foreign
from gitbeat.core.packet.pack.kinds import nearness
from gitbeat.core.text import one_line

MAX_NAMES, MAX_USES, MAX_LOOKALIKES = 12, 8, 15  # The uses are counted for each name.
MAX_FILES = 200  # that are read for uses, and for lookalikes
EXAMPLE_LINES = 40
_COMMENT = re.compile(r"\s*(?:#|//|/?\*)")
LIKENESS = 0.7  # the share of their tokens that two lines have in common


@dataclass(frozen=True)
class Surroundings:
    change: Split

    @cached_property
    def paths(self) -> list[str]:
        """Return the changed files but for tests, which the gate's report covers, and for what nobody edits by hand."""
        roles = self.change.roles
        paths = [path for path in self.change.paths if not (roles.is_for_tests(path) or is_foreign(path))]
        but_for_locks = [path for path in self.change.paths if not is_a(path, "locks")]
        return paths or but_for_locks or list(self.change.paths)

    def diff(self) -> str:
        """Return the diff with the code first, so that it is the prose which a limit cuts."""
        store, base = self.change.store, self.change.base
        prose = [path for path in self.paths if self.change.roles.of(path) == "prose"]
        parts = ([path for path in self.paths if path not in prose], prose)
        trees = (store.restore(base, self.change.tree, paths) for paths in parts if paths)
        return "".join(store.patch(base, tree, "--unified=8").decode(errors="replace") for tree in trees)

    def uses(self) -> Iterator[str]:
        """Yield the lines of code, outside the edits, that name a function which changed."""
        names = changed_names(self.change)[:MAX_NAMES]
        lines = list(self._lines(self.change.store.grep(self.change.tree, names))) if names else []
        for name in names:
            naming = re.compile(rf"(?<!def )(?<!func )(?<!function )(?<!fn )\b{re.escape(name)}\b")
            found = [f"{place}: {one_line(text, 160)}" for place, text in lines if naming.search(text)]
            yield from found[:MAX_USES]
            if found[MAX_USES:]:
                yield f"({len(found) - MAX_USES} more lines name {name})"

    def lookalikes(self) -> list[str]:
        """Return the lines near the change that are still much as its replaced lines were."""
        replaced = [_tokens(line) for _, old, _ in self._edits for line in old]
        replaced = [each for each in replaced if len(each) >= 6][:50]
        kinds = {(dirname(path), splitext(path)[1]) for path in self.change.sources}
        near = [path for path in self._files if (dirname(path), splitext(path)[1]) in kinds]
        scored = []
        for place, text in self._lines(near) if replaced else ():
            own = _tokens(text)
            if (likeness := max(len(own & each) / len(own | each) for each in replaced)) >= LIKENESS:
                scored.append((-likeness, f"{place}: {one_line(text, 160)}"))
        return [line for _, line in sorted(scored)[:MAX_LOOKALIKES]]

    def example(self) -> tuple[str, str] | None:
        """Return the path and the beginning of the nearest file of tests, which shows their place and style."""
        change = self.change
        tests = [path for path in change.paths if path in change.after and change.roles.of(path) == "tests"]
        tests = tests or [path for path in change.roles.seen.collected if path in self._files]
        if not (tests := [path for path in tests if change.roles.of(path) == "tests"]):
            return None
        path = max(tests, key=lambda test: nearness([*change.sources, ""][0], test))
        text = (change.store.read(change.tree, path) or b"").decode(errors="replace")
        return path, "\n".join(text.splitlines()[:EXAMPLE_LINES])[:3000]

    @cached_property
    def _files(self) -> dict[str, None]:
        return dict.fromkeys(self.change.store.files(self.change.tree))

    @cached_property
    def _edits(self) -> list[tuple[str, list[str], range]]:
        """Return each edit's file, the lines that it took away, and the numbers of those that it put in their place."""
        change = self.change
        paths = (path for path in change.sources if path in change.after)
        return [
            (path, *edit) for path in paths for edit in edits_of(change.old_version(path), change.after[path])
        ]

    def _lines(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Yield the place and the text of each line of code that the change left alone."""
        sources = [path for path in paths[: 5 * MAX_FILES] if self.change.roles.is_source(path)][:MAX_FILES]
        edited = {(path, number) for path, _, lines in self._edits for number in lines}
        for path, content in self.change.store.read_many(self.change.tree, sources).items():
            for number, text in enumerate(content.decode(errors="replace").split("\n"), 1):
                if (path, number) not in edited and len(text) < 400 and not _COMMENT.match(text):
                    yield f"{path}:{number}", text


def _tokens(line: str) -> set[str]:
    return set(re.findall(r"\w+|[^\w\s]", line))
