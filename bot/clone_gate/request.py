"""What a person or a workflow asks to have gated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Request:
    commit: str | None = None  # or a range; with none, the checkout as it stands
    base: str | None = None
    default_branch: str | None = None  # its full ref, where the caller knows it
    config_file: Path | None = None
    commands: Mapping[str, str] = field(default_factory=dict)  # these overrule the config's
    trusts_checkout: bool = True  # whether an uncommitted config is the person's own
