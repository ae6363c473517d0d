"""The state as plain data, for `STATE.yaml` and `status --json`."""

from functools import lru_cache
from typing import Any

from gitbeat.core.log.state import State


def summary(state: State) -> dict[str, Any]:
    planned, spent = state.planning.planned, state.accounting.spent
    return {
        "item": state.item,
        "phase": state.phase,
        "branch": state.branch.name,
        "plan_hash": planned.plan_hash if planned else None,
        "plan_base_commit": planned.plan_base_commit if planned else None,
        "no_change": state.conclusion.kind if state.conclusion else None,
        "pull_request": state.pull_number,
        "ci": state.ci.state if state.ci else None,
        "spent": {
            "usd": round(spent.usd, 6),
            "beats": spent.beats,
            "hours": round(spent.hours, 6),
            "by_role": _rounded(spent.by_role),
            "by_task": _rounded(spent.by_task),
        },
        "criteria": [tick.model_dump() for tick in state.branch.release.ticks]
        if state.branch.release
        else [],
        "tasks": [
            {"id": task.id, "status": task.status, "attempts": task.attempts, "commit": task.commit}
            for task in state.tasks.values()
        ],
    }


def state_file(state: State) -> bytes:
    described = summary(state)
    # A beat changes one task, and writing all of them anew would make each beat of a long plan slow.
    tasks = "".join(_task_entry(tuple(task.items())) for task in described.pop("tasks"))
    listed = f"tasks:\n{tasks}" if tasks else "tasks: []\n"
    return f"# Derived from events/.\n{_yaml(described)}{listed}".encode()


@lru_cache(maxsize=1024)
def _task_entry(fields: tuple[tuple[str, object], ...]) -> str:
    return _yaml([dict(fields)])


def _yaml(value: object) -> str:
    import yaml  # slow to import, and `status` does not need it

    return yaml.dump(value, Dumper=yaml.CSafeDumper, sort_keys=False)


def _rounded(costs: dict[str, float | None]) -> dict[str, float | None]:
    return {name: usd and round(usd, 6) for name, usd in costs.items()}
