"""The lines that docs/models.md gives for another agent's CLI."""

import re
import shlex
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs" / "models.md"


def exported(heading):
    section = DOCS.read_text().partition(f"### {heading}\n")[2].partition("\n#")[0]
    return dict(shlex.split(line)[0].split("=", 1) for line in re.findall(r"^export (.*)", section, re.M))
