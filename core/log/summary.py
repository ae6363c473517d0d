"""The state as plain data, for `STATE.yaml` and `status --json`."""

from gitbeat.core.log.state import State


def summary(state: State) -> dict[str, object]:
    planned, spent = state.planning.planned, state.accounting.spent
    return {
        "item": state.item,
        "phase": state.phase,
        "branch": state.branch.name,
        "plan_hash": planned.plan_hash if planned else None,
        "plan_base_commit": planned.plan_base_commit if planned else None,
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


def _rounded(costs: dict[str, float | None]) -> dict[str, float | None]:
    return {name: usd and round(usd, 6) for name, usd in costs.items()}


def says_closed(written: bytes) -> bool:
    """Of a STATE.yaml. Parsing one for each of many items would be slow."""
    return b"\nphase: closed\n" in written
