"""The workflow that runs the bot in GitHub Actions."""

import json
from pathlib import Path

import yaml

from gitbeat.bot.setup.layout import fill
from gitbeat.bot.setup.project import Project
from gitbeat.bot.setup.source import is_pinned
from gitbeat.bot.setup.survey import survey
from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.workspace.checkout import Checkout

WORKFLOW_PATH = ".github/workflows/gitbeat.yml"


def workflow(root: Path, source: str, config: Config) -> bytes:
    """`source` is the `uses:` line. With `./`, the repository is gitbeat's own."""
    prefix = config.branch.partition("{")[0].replace("'", "''")
    watched = json.dumps(names, ensure_ascii=False) if (names := ci_workflows(root)) else None
    toolchains = survey(Project.of(Checkout.around(root))).toolchains
    installs = [found.install for found in toolchains if found.install]
    return fill(
        "workflow.yaml",
        source=source,
        prefix=prefix,
        watched=watched,
        installs=installs,
        gate_pulls=config.gate_pulls,
    ).encode()


def remaining_steps(root: Path, source: str, *, written: bool) -> str:
    return fill(
        "remaining.md",
        path=WORKFLOW_PATH,
        config=CONFIG_PATH,
        source=source,
        pinned=is_pinned(source),
        watched=ci_workflows(root),
        written=written,
    )


def ci_workflows(root: Path) -> list[str]:
    """Those that a push or a pull request starts. `workflow_run` has to name each."""
    names = set()
    for path in root.glob(".github/workflows/*.y*ml"):
        try:
            # This loader leaves `on` a word, where the others read it as true.
            data = yaml.load(path.read_bytes(), yaml.BaseLoader)
        except (OSError, yaml.YAMLError):
            continue  # GitHub cannot run it either
        if isinstance(data, dict) and path != root / WORKFLOW_PATH:
            on = data.get("on", [])
            if any(event in ([on] if isinstance(on, str) else on) for event in ("push", "pull_request")):
                names.add(str(data.get("name") or path.relative_to(root).as_posix()))
    # The names are read as patterns.
    return ["".join(f"\\{char}" if char in "*?+![]\\" else char for char in name) for name in sorted(names)]
