"""A tree's files, as git lists them. What is worked out from them is kept, since a large tree makes that slow."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

from gitbeat.core.paths import with_folders

REGULAR, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


def entry(mode: str, object_id: str) -> str:
    """As `git ls-tree` prints it."""
    return f"{mode} {'commit' if mode == SUBMODULE else 'blob'} {object_id}"


class Listing:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = entries

    @classmethod
    def parse(cls, records: Iterable[str]) -> Self:
        split = (record.partition("\t") for record in records)
        return cls({path: about for about, _, path in split})

    def edited(self, changes: Mapping[str, str | None]) -> "Listing":
        """None removes a path."""
        kept = {path: about for path, about in changes.items() if about}
        entries = {**self.entries, **kept}
        for path in changes.keys() - kept.keys():
            del entries[path]
        if not kept.keys() <= self.entries.keys():
            return Listing({path: entries[path] for path in sorted(entries, key=os.fsencode)})
        edited = Listing(entries)
        if len(entries) == len(self.entries):
            edited.folders = self.folders
        return edited

    def mode(self, path: str) -> str:
        """Empty for a path that is no file of the tree."""
        return self.entries.get(path, "")[:6]

    def id(self, path: str) -> str:
        return self.entries[path].rpartition(" ")[2]

    def is_regular(self, path: str) -> bool:
        return self.mode(path).startswith("100")

    def named(self, *names: str) -> list[str]:
        """In any folder."""
        folders = ["", *(f"{folder}/" for folder in self.folders)]
        return sorted(path for each in folders for name in names if (path := each + name) in self.entries)

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(with_folders({path.rpartition("/")[0] for path in self.entries}))

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, about in self.entries.items() if about[:6] == SUBMODULE]
