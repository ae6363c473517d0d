"""What claims, spend and ops do to the state."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.state_parts import Accounting


def apply_accounting(accounts: Accounting, event: ev.Event) -> None:
    match event:
        case ev.Claimed():
            if accounts.claim and accounts.claim.token != event.token:
                accounts.dead_claims += 1
            accounts.claim = event
        case ev.Released():
            accounts.claim, accounts.dead_claims = None, 0
        case ev.Budgeted():
            accounts.budget = event
        case ev.Beat():
            accounts.spent.beats += 1
            accounts.spent.hours += event.seconds / 3600
        case ev.Spent():
            spent = accounts.spent
            spent.usd += event.usd or 0
            spent.runs.append(event)
            for totals, key in ((spent.by_role, event.role), (spent.by_task, event.task)):
                if key:
                    totals[key] = totals.get(key) if event.usd is None else (totals.get(key) or 0) + event.usd
        case ev.OpStarted():
            accounts.ops[event.op] = event
        case ev.OpFinished():
            accounts.ops.pop(event.op, None)
