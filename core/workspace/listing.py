"""A tree's files, as git lists them. What is worked out from them is kept, since a large tree makes that slow."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from gitbeat.core.paths import with_folders

PROGRAM, LINK, SUBMODULE = "100755", "120000", "160000"


class Listing:
    def __init__(self, records: Iterable[str]) -> None:
        split = (record.partition("\t") for record in records)
        self.entries: Mapping[str, str] = {path: about for about, _, path in split}  # "mode type id"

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
        return sorted(self.entries.keys() & {folder + name for folder in folders for name in names})

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(with_folders({path.rpartition("/")[0] for path in self.entries}))

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, about in self.entries.items() if about[:6] == SUBMODULE]
