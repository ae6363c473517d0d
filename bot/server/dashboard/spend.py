"""What models cost, added up. A cost that nobody knows is counted apart, and never as zero."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, timedelta

from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import dollars
from gitbeat.core.text import count

DAYS = 30


@dataclass(frozen=True, slots=True)
class Cost:
    usd: float = 0
    runs: int = 0
    unknown: int = 0  # runs that reported no cost
    guessed: float = 0  # the part that is charged at the rate for models with no known price

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.usd + other.usd,
            self.runs + other.runs,
            self.unknown + other.unknown,
            self.guessed + other.guessed,
        )

    def __str__(self) -> str:
        if self.unknown == self.runs:
            return f"unknown ({count(self.runs, 'run')})" if self.runs else "nothing"
        guessed = f" ({dollars(self.guessed)} of it guessed)" if self.guessed else ""
        unknown = f" and {count(self.unknown, 'run')} of unknown cost" if self.unknown else ""
        return dollars(self.usd) + guessed + unknown


@dataclass(frozen=True, slots=True)
class DailySpend:
    parts: dict[tuple[date, str], Cost] = field(default_factory=dict)  # by day and role

    @classmethod
    def of(cls, runs: Iterable[ev.Spent]) -> "DailySpend":
        return together(cls({(run.at.astimezone(UTC).date(), run.role): _cost(run)}) for run in runs)

    @property
    def total(self) -> Cost:
        return sum(self.parts.values(), Cost())

    def by_role(self) -> dict[str, Cost]:
        return dict(sorted(self._by(lambda day, role: role).items()))

    def by_day(self, today: date) -> dict[date, Cost]:
        """Return the cost of each of the last 30 days, oldest first."""
        found = self._by(lambda day, role: day.isoformat())
        days = (today - timedelta(ago) for ago in reversed(range(DAYS)))
        return {day: found.get(day.isoformat(), Cost()) for day in days}

    def _by(self, key: Callable[[date, str], str]) -> dict[str, Cost]:
        totals: dict[str, Cost] = {}
        for part, cost in self.parts.items():
            name = key(*part)
            totals[name] = totals[name] + cost if name in totals else cost
        return totals


def together(spends: Iterable[DailySpend]) -> DailySpend:
    parts: dict[tuple[date, str], Cost] = {}
    for spend in spends:
        for part, cost in spend.parts.items():
            parts[part] = parts[part] + cost if part in parts else cost
    return DailySpend(parts)


def _cost(run: ev.Spent) -> Cost:
    usd = run.usd or 0
    return Cost(usd, 1, int(run.usd is None), 0 if run.priced else usd)
