"""Loads the demo's project and script."""

from pathlib import Path
from typing import Any

import yaml

from gitbeat.bot.demo.models.script import Step, block, use
from gitbeat.bot.demo.models.standin import DemoModels

PLANNER, EXECUTOR = "claude-opus-5-6", "claude-sonnet-5-6"


def load_sample() -> dict[str, Any]:
    sample: dict[str, Any] = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return sample


def script_models(models: DemoModels, sample: dict[str, Any]) -> None:
    models.script(PLANNER, *map(_step, sample["planner"]))
    models.script(EXECUTOR, *map(_step, sample["executor"]))


def _step(entry: dict[str, Any]) -> Step:
    rest = {key: value for key, value in entry.items() if key not in ("tool", "block")}
    return use(entry["tool"], **rest) if "tool" in entry else block(entry["block"], rest)
