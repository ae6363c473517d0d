"""JSON Schemas, generated from the models that do the validating."""

import json

from gitbeat.core.config import Config
from gitbeat.core.log.events import any_event
from gitbeat.core.plan.model import Plan
from gitbeat.core.workspace.version import Version

SCHEMAS = ".gitbeat/schemas"
FOR_EDITORS = ("config.schema.json", "plan.schema.json")  # which `init` writes


def schemas() -> dict[str, bytes]:
    """Return each schema by its file's name."""
    found = {
        "plan": Plan.model_json_schema(),
        "config": Config.model_json_schema(),
        "events": any_event().json_schema(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": (json.dumps(dialect | schema, indent=2, ensure_ascii=False) + "\n").encode()
        for name, schema in found.items()
    }


def outdated(version: Version) -> dict[str, bytes | None]:
    """Return what each schema that is not current holds, by its path. A missing one holds None."""
    wanted = {f"{SCHEMAS}/{name}": content for name, content in schemas().items()}
    present = version.read_many(list(wanted))
    return {
        path: present.get(path)
        for path, content in wanted.items()
        if present.get(path, b"").replace(b"\r\n", b"\n") != content
    }
