"""The values that an event may hold. Anyone who can push can write a log, and these reach git and the disk."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from gitbeat.core.paths import NOT_IN_A_BRANCH


def is_item_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]{0,99}", name)) and not re.search(r"\.\.|\.$|\.lock$", name)


def _name(name: str) -> str:
    if not is_item_name(name):
        raise ValueError("it is not a name")
    return name


def _ref(name: str) -> str:
    if not name or NOT_IN_A_BRANCH.search(f"refs/heads/{name}"):
        raise ValueError("git does not accept it as a branch's name")
    return name


def _inside(path: str) -> str:
    if path.startswith("/") or "\0" in path or {"..", ".git"} & set(path.split("/")):
        raise ValueError("it is outside the repository's files")
    return path


Name = Annotated[str, AfterValidator(_name)]  # of an item, a plan or a package
RefName = Annotated[str, AfterValidator(_ref)]
FilePath = Annotated[str, AfterValidator(_inside)]
Amount = Annotated[float, Field(ge=0, le=1e15)]
Count = Annotated[int, Field(ge=0, le=10**15)]
Number = Annotated[int, Field(ge=1, le=10**15)]  # of an issue or a pull request
