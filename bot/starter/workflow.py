"""The workflows that run the bot and the gate in GitHub Actions."""

import json
from pathlib import Path

from gitbeat.bot.starter.layout import fill
from gitbeat.bot.starter.source import is_pinned
from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.languages.shell import simple_commands
from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.project.workflows.file import read_workflows
from gitbeat.core.project.workflows.filters import escaped

WORKFLOW_PATH = ".github/workflows/gitbeat.yml"
SWEEP_PATH = ".github/workflows/gitbeat-sweep.yml"
GATE_PATH = ".github/workflows/gitbeat-gate.yml"
_INSTALLS = {
    **{name: f"pipx install {name}" for name in ("uv", "poetry", "pdm")},
    **{name: f"npm install --global {name}" for name in ("pnpm", "bun")},
    "yarn": "corepack enable",
}


def workflow(root: Path, source: str, config: Config) -> bytes:
    """Return the bot's workflow, with `source` as its `uses:` line."""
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


def sweep_workflow() -> bytes:
    return fill("sweep.yaml", path=WORKFLOW_PATH).encode()


def gate_workflow(source: str, config: Config) -> bytes:
    return fill("gate.yaml", source=source, installs=_installs(config)).encode()


def _installs(config: Config) -> list[str]:
    """Return what a `setup` that a person wrote needs. The one from `init` fetches its own package manager."""
    called = [words[0] for words in simple_commands(config.commands.setup or "")]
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
    """Return the workflows that a push or a pull request starts, as the patterns that `workflow_run` takes."""
    paths = (path for path in root.glob(f"{WORKFLOWS}/*") if path.is_file() and path != root / WORKFLOW_PATH)
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    names = {each.name for each in read_workflows(files) if each.events.keys() & {"push", "pull_request"}}
    return [escaped(name) for name in sorted(names)]
