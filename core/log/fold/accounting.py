"""The item's life, its claim and its spend."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State


def apply_item(state: State, event: ev.Event) -> None:
    match event:
        case ev.Opened():
            state.item, state.title, state.thread = event.item, event.title, event.thread
            state.plan_folder = event.plan_folder
            state.sources.update(event.handled)
        case ev.Located():
            state.base, state.branch, state.adopted = event.base, event.branch, event.adopted
        case ev.Escalated():
            state.escalation = event
            if event.cause == "crashes":
                state.asks = []  # one of them may be what kills the runners
        case ev.Ended():
            state.ended = state.ended or event
        case ev.Closed():
            state.closed = True
        case ev.Reopened():
            state.ended, state.closed = None, False
        case ev.PullOpened():
            state.pull = event


def apply_accounting(state: State, event: ev.Event) -> None:
    match event:
        case ev.Claimed():
            if state.claim and state.claim.token != event.token:
                state.dead_claims += 1
            state.claim = event
        case ev.Released():
            state.claim, state.dead_claims = None, 0
        case ev.Budgeted():
            state.budget = event
        case ev.Beat():
            state.spent.beats += 1
            state.spent.hours += event.seconds / 3600
        case ev.Spent():
            state.spent.usd += event.usd or 0
            state.spent.runs.append(event)
            for totals, key in ((state.spent.by_role, event.role), (state.spent.by_task, event.task)):
                if key:
                    totals[key] = totals.get(key) if event.usd is None else (totals.get(key) or 0) + event.usd
        case ev.OpStarted():
            state.ops[event.op] = event
        case ev.OpFinished():
            state.ops.pop(event.op, None)
        case ev.Told():
            state.told.add(event.key)
