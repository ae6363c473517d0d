"""A tree's files, as git lists them. What is worked out from them is kept, since a large tree makes that slow."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

from gitbeat.core.paths import with_folders

REGULAR, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class Listing:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = entries

    @classmethod
    def parse(cls, records: Iterable[str]) -> Self:
        split = (record.partition("\t") for record in records)
        return cls({path: about for about, _, path in split})

    def mode(self, path: str) -> str:
        """Return the file's mode, or nothing for a path that is no file of the tree."""
        return self.entries.get(path, "")[:6]

    def id(self, path: str) -> str:
        return self.entries[path].rpartition(" ")[2]

    def is_regular(self, path: str) -> bool:
        return self.mode(path).startswith("100")

    def named(self, *names: str) -> list[str]:
        """Return the files that have one of these names, in any folder."""
        prefixes = ["", *(f"{folder}/" for folder in self.folders)]
        return sorted(self.entries.keys() & {prefix + name for prefix in prefixes for name in names})

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(with_folders({path.rpartition("/")[0] for path in self.entries}))

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, about in self.entries.items() if about[:6] == SUBMODULE]
