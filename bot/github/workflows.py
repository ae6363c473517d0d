"""Tells which of a commit's workflows its pull request starts."""

from collections.abc import Mapping
from dataclasses import dataclass

from gitbeat.core.project.workflows.file import read_workflows


@dataclass(frozen=True)
class Workflow:
    path: str
    name: str
    certain: bool  # The pull request starts it, whichever files it changes.
    only_on_push: bool  # Only the push of its branch starts it, and a push with GITHUB_TOKEN starts nothing.


def started_by_a_pull(files: Mapping[str, bytes], base: str, branch: str = "") -> list[Workflow]:
    """Return the workflows that a pull request from `branch` into `base` starts, by either of its events."""
    found = []
    for workflow in read_workflows(files):
        on_pull = workflow.starts_for_pull(base)
        if on_pull or workflow.starts_for_push(branch):
            certain = on_pull and not workflow.depends_on_paths("pull_request")
            found.append(Workflow(workflow.path, workflow.name, certain, only_on_push=not on_pull))
    return found
