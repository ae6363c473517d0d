"""The workflows that run the bot and the gate in GitHub Actions."""

import json
import re
from pathlib import Path

import yaml

from gitbeat.bot.starter.layout import fill
from gitbeat.bot.starter.source import is_pinned
from gitbeat.core.config import CONFIG_PATH, Config

WORKFLOW_PATH = ".github/workflows/gitbeat.yml"
GATE_PATH = ".github/workflows/gitbeat-gate.yml"
_INSTALLS = {
    **{name: f"pipx install {name}" for name in ("uv", "poetry", "pdm")},
    **{name: f"npm install --global {name}" for name in ("pnpm", "bun")},
    "yarn": "corepack enable",
}


def workflow(root: Path, source: str, config: Config) -> bytes:
    """`source` is the `uses:` line. With `./`, the repository is gitbeat's own."""
    prefix = config.branch.partition("{")[0].replace("'", "''")
    watched = json.dumps(names, ensure_ascii=False) if (names := ci_workflows(root)) else None
    return fill(
        "workflow.yaml",
        source=source,
        prefix=prefix,
        watched=watched,
        installs=_installs(config),
        gate_pulls=config.gate_pulls,
    ).encode()


def gate_workflow(source: str, config: Config) -> bytes:
    return fill("gate.yaml", source=source, installs=_installs(config)).encode()


def _installs(config: Config) -> list[str]:
    """For a `setup` that a person wrote. The one from `init` fetches its own package manager."""
    called = re.findall(r"(?:^|&&|;) *(\w+) ", config.commands.setup or "")
    return [line for program, line in _INSTALLS.items() if program in called]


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
