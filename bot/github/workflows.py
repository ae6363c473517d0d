"""Which of a commit's workflows its pull request starts, read from their files."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

import yaml

from gitbeat.core.paths import WORKFLOWS


@dataclass(frozen=True)
class Workflow:
    path: str
    name: str
    certain: bool  # no filter can leave the pull request out


def started_by_a_pull(files: Mapping[str, bytes], base: str) -> list[Workflow]:
    found = []
    for path, content in files.items():
        if path.rpartition("/")[0] != WORKFLOWS or not path.endswith((".yml", ".yaml")):
            continue
        try:
            # This loader leaves `on` a word, where the others read it as true.
            data = yaml.load(content, yaml.BaseLoader)
        except yaml.YAMLError:
            continue  # GitHub cannot run it either
        events = _table(_table(data).get("on"))
        pull, push = (_table(events.get(event)) for event in ("pull_request", "push"))
        on_pull = (
            "pull_request" in events
            and "synchronize" in _table(pull.get("types", "synchronize"))
            and _matches(base, pull.get("branches", "*"))
            and not _matches(base, pull.get("branches-ignore"))
        )
        on_push = "push" in events and not push.keys() & {"branches", "tags", "tags-ignore"}
        if on_pull or on_push:
            certain = on_pull and not pull.keys() & {"paths", "paths-ignore"}
            found.append(Workflow(path, str(data.get("name") or path), certain))
    return found


def _matches(branch: str, patterns: object) -> bool:
    """The last pattern that fits decides, and one that starts with `!` excludes."""
    fitting = [pattern for pattern in _table(patterns) if fnmatchcase(branch, pattern.removeprefix("!"))]
    return bool(fitting) and not fitting[-1].startswith("!")


def _table(value: object) -> dict[str, object]:
    """A workflow may give one word, a list of them, or a table."""
    if isinstance(value, dict):
        return value
    return dict.fromkeys(map(str, value if isinstance(value, list) else [value] if value else []))
