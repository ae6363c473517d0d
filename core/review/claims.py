"""A point as the reviewer writes it, and what can be said against its test before anything runs."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.secrets import added_secrets
from gitbeat.core.languages import is_a
from gitbeat.core.paths import is_repo_path, with_folders

MAX_SOURCE_CHARS = 20_000


class TestFile(BaseModel):
    path: str = Field(description="A new file, where the test command collects it.")
    source: str


class Claim(BaseModel):
    text: str = Field(
        description="For the maintainer: the input, what it should give, and what it gives now."
    )
    path: str | None = Field(None, description="The file of code to mend.")
    line: int | None = Field(None, description="In that file as it is now.")
    blocking: bool = Field(False, description="True only if a maintainer would not merge it so.")
    kind: Literal["regression", "unmet", "related"] | None = Field(None, description="Only with a test.")
    quote: str | None = Field(None, description="For `unmet`: the exact words that the test checks.")
    test: TestFile | None = None


def fault_in(gate: GateInput, test: TestFile) -> str | None:
    """Return why the file may not be run as a test. The words read on from "the test"."""
    path, store = test.path, gate.store
    if fault := fault_in_path(gate, path):
        return fault
    if len(test.source) > MAX_SOURCE_CHARS:
        return f"is over {MAX_SOURCE_CHARS:,} characters"
    content = test.source.encode(errors="replace")
    if added_secrets(store, gate.tree, store.with_files(gate.tree, {path: content}), gate.known_secrets):
        return "holds what looks like a secret"
    return "is in a file that is not for tests" if is_a(path, "support", "settings", "manifests") else None


def fault_in_path(gate: GateInput, path: str) -> str | None:
    if not (is_repo_path(path) and re.fullmatch(r"[\w.@][\w./@+()\[\] -]{0,250}", path)):
        return "is not at a plain path inside the repository"
    # Some file systems tell no two names apart by their case.
    files = {each.lower() for tree in (gate.base, gate.tree) for each in gate.store.files(tree)}
    if path.lower() in with_folders(files) or files & with_folders([path.lower()]):
        return "would replace a file that exists"
    return "is at a protected path" if gate.config.protected_among([path]) else None
