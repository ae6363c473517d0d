import json
import re

import pytest
import yaml

from gitbeat.core.languages.project import Project
from gitbeat.core.project.survey import survey

_PATH = r'export PATH="[^"]*" && |PATH="[^"]*" '


@pytest.fixture
def surveyed(tmp_path_factory):
    """A mapping is written as JSON or YAML. `ci` is one job, or only its steps, where text is a `run`."""

    def read(files, ci=None):
        if ci:
            job = ci if isinstance(ci, dict) else {"steps": ci}
            steps = [{"run": step} if isinstance(step, str) else step for step in job["steps"]]
            workflow = {"on": ["pull_request"], "jobs": {"test": job | {"steps": steps}}}
            files = files | {".github/workflows/ci.yml": workflow}
        root = tmp_path_factory.mktemp("shop")
        for name, content in files.items():
            dump = json.dumps if name.endswith(".json") else yaml.safe_dump
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content if isinstance(content, str) else dump(content))
        return survey(Project(root, sorted(files), []))

    return read


@pytest.fixture
def lines(surveyed):
    """The commands, without what sets PATH."""

    def read(files, ci=None):
        found = surveyed(files, ci).commands
        return {key: re.sub(_PATH, "", guess.line) for key, guess in found.items()}

    return read
