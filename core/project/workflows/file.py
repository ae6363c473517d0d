"""One workflow: the events that start it, and its jobs."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gitbeat.core.languages.data import parse_data, string, strings, table
from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.project.workflows.expressions import Context, filled
from gitbeat.core.project.workflows.filters import is_selected
from gitbeat.core.project.workflows.matrix import combinations

MAX_DEPTH = 3  # This bounds workflows and actions that call each other.


@dataclass(frozen=True)
class WorkflowFile:
    path: str
    data: dict[str, Any]

    @property
    def name(self) -> str:
        return string(self.data.get("name")) or self.path

    @property
    def events(self) -> dict[str, dict[str, Any]]:
        """Return the filters of each event. A workflow may give one word, a list of them, or a table."""
        on = self.data.get("on")
        return {event: table(on, event) for event in table(on) or strings(on)}

    def starts_for_push(self, branch: str) -> bool:
        """Return whether a push of this branch starts it, if its `paths` allow."""
        return self.starts_for_some_branch() and _takes(self.events["push"], branch)

    def starts_for_some_branch(self) -> bool:
        """Return whether it is there for pushes of branches, and not only of tags."""
        if "push" not in self.events:
            return False
        filters = self.events["push"].keys()
        return bool(filters & {"branches", "branches-ignore"}) or not filters & {"tags", "tags-ignore"}

    def starts_for_pull(self, base: str) -> bool:
        """Return whether each new commit of a pull request into this base starts it, if its `paths` allow."""
        if "pull_request" not in self.events:
            return False
        filters = self.events["pull_request"]
        return "synchronize" in strings(filters.get("types", "synchronize")) and _takes(filters, base)

    def depends_on_paths(self, event: str) -> bool:
        return bool(self.events.get(event, {}).keys() & {"paths", "paths-ignore"})

    @property
    def job_ids(self) -> list[str]:
        return list(table(self.data, "jobs"))

    def variants(self, job_id: str, given: Context) -> Iterator["JobVariant"]:
        """Yield the job once for each combination of its matrix. `given` holds the inputs from a caller."""
        job = table(self.data, "jobs", job_id)
        inputs = default_inputs(table(self.data, "on", "workflow_call")) | dict(given)
        for combination in combinations(table(job, "strategy").get("matrix")):
            context = inputs | combination
            context |= in_context("env", self.data.get("env"), context)
            context |= in_context("env", job.get("env"), context)
            defaults = table(self.data, "defaults", "run") | table(job, "defaults", "run")
            yield JobVariant(job_id, job, combination, context, defaults)


@dataclass(frozen=True)
class JobVariant:
    """A job, with one combination of its matrix."""

    id: str
    settings: dict[str, Any]
    combination: dict[str, str]
    context: dict[str, str]
    step_defaults: dict[str, Any]

    @property
    def called_path(self) -> str:
        """Return the path of the repository's own workflow that it calls, if it calls one."""
        uses = string(self.settings.get("uses"))
        return uses.removeprefix("./") if uses.startswith("./") else ""

    @property
    def given_inputs(self) -> dict[str, str]:
        return in_context("inputs", self.settings.get("with"), self.context)


def is_workflow(path: str) -> bool:
    return posixpath.dirname(path) == WORKFLOWS and path.endswith((".yml", ".yaml"))


def read_workflows(files: Mapping[str, bytes]) -> list[WorkflowFile]:
    """Return the workflows among these files. One that does not parse is left out, as GitHub leaves it."""
    found = []
    for path in filter(is_workflow, files):
        try:
            data = parse_data(path, files[path].decode("utf-8-sig", errors="replace"))
        except ValueError:
            continue
        found.append(WorkflowFile(path, table(data)))
    return found


def in_context(prefix: str, values: object, context: Context) -> dict[str, str]:
    """Return a table such as `env` as expressions see it: filled in, and under dotted names."""
    return {f"{prefix}.{key}": filled(string(value), context) for key, value in table(values).items()}


def default_inputs(holder: dict[str, Any]) -> dict[str, str]:
    defaults = {key: table(each).get("default") for key, each in table(holder, "inputs").items()}
    return in_context("inputs", defaults, {})


def _takes(filters: dict[str, Any], branch: str) -> bool:
    is_wanted = is_selected(branch, strings(filters.get("branches", "**")))
    return is_wanted and not is_selected(branch, strings(filters.get("branches-ignore")))
