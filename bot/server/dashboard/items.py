"""One log as the dashboard shows it: a line that is kept in memory, and a page that is read when asked for."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Literal

from gitbeat.bot.server.dashboard.spend import Spend
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.report.wording import headline, next_step
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import fact
from gitbeat.core.log.fold import apply
from gitbeat.core.log.ref import UnreadableLog, read_events
from gitbeat.core.log.state import State
from gitbeat.core.text import clip, one_line
from gitbeat.core.verdict import CheckResult, Finding
from gitbeat.core.workspace.store import Store

MAX_DIFF = 200_000  # characters
MAX_STEPS = 500
MAX_EMPTY = 10  # attempts that changed nothing, and are passed over

Group = Literal["waiting", "working", "ready", "idle", "closed"]


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    repo: str
    name: str
    head: str
    group: Group
    since: datetime  # when it came to stand as it does
    headline: str
    title: str = ""
    thread: int | None = None
    failed: bool = False
    why: str = ""
    next_step: str = ""
    spend: Spend = field(default_factory=Spend)


@dataclass
class Step:
    """The facts of one commit to the log: a beat's, or what was observed between two."""

    at: datetime
    facts: list[str] = field(default_factory=list)
    beat: ev.Beat | None = None
    failed: bool = False


@dataclass(frozen=True)
class Detail:
    state: State
    next_action: str | None
    steps: list[Step]
    earlier_steps: int
    failures: list[CheckResult]
    findings: list[Finding]
    attempt: ev.PacketGenerated | None  # the last that changed anything
    diff: str | None  # None where the log holds none


def read_item(store: Store, repo: str, name: str, head: str) -> Item:
    try:
        state, since = _fold(read_events(store, head, name))
    except UnreadableLog as error:
        committed = datetime.fromtimestamp(int(store.git("log", "-1", "--format=%ct", head)), UTC)
        return Item(
            repo, name, head, "waiting", committed, "Its log cannot be read", failed=True, why=str(error)
        )
    group = _group(state)
    is_red = bool(state.ci and state.ci.state == "failed")
    return Item(
        repo,
        name,
        head,
        group,
        since,
        headline(state),
        title=state.present_title,
        thread=state.thread,
        failed=not state.closed and (is_red or state.phase == "escalated"),
        why=one_line(_why(state), 400) if group == "waiting" else "",
        next_step=next_step(state, terminal=not state.thread) if group in ("waiting", "ready") else "",
        spend=Spend.of(state.accounting.spent.runs),
    )


def read_detail(store: Store, item: Item) -> Detail:
    head = item.head
    events = read_events(store, head, item.name)
    state, _ = _fold(events)
    packets = {(each.task, each.attempt): each for each in events if isinstance(each, ev.PacketGenerated)}
    attempt = patch = None
    for result in [each for each in events if isinstance(each, ev.Implemented)][: -MAX_EMPTY - 1 : -1]:
        attempt = packets.get((result.task, result.attempt))
        if (patch := store.read(head, attempt.patch_file) if attempt else None) != b"":
            break
    # The last verdict: once a later one has passed, an earlier failure is only history.
    verdict = next(filter(None, (getattr(each, "verdict", None) for each in reversed(events))), None)
    # A repair that fails hides the failure that it was to mend.
    verdicts = [verdict, *([state.branch.released] if state.branch.released != verdict else [])]
    findings = [*(verdict.findings if verdict else ()), *state.findings]
    steps = _steps(store, head, events)
    return Detail(
        state,
        decide(state).action,
        steps[-MAX_STEPS:],
        max(len(steps) - MAX_STEPS, 0),
        [each.failure for each in verdicts if each and each.failure],
        list({each.model_dump_json(): each for each in findings}.values()),
        attempt,
        None if patch is None else clip(patch.decode(errors="replace"), MAX_DIFF),
    )


def _fold(events: list[ev.Event]) -> tuple[State, datetime]:
    """A remark, such as `/beat status`, does not start the wait again."""
    state, standing, since = State(), None, datetime.fromtimestamp(0, UTC)
    for event in events:
        apply(state, event)
        if (now := (state.phase, state.ci and state.ci.state)) != standing:
            standing, since = now, event.at.astimezone(UTC)
    return state, since


def _group(state: State) -> Group:
    if state.closed:
        return "closed"
    if state.waiting and not state.ended:
        return "waiting"
    if decide(state).action:
        return "working"
    if not state.active:
        return "idle"
    if state.all_clear:
        return "ready"
    if state.objections:
        return "waiting"
    return "working" if state.ci and state.ci.state == "running" else "waiting"


def _why(state: State) -> str:
    if state.escalation:
        return state.escalation.reason
    if question := state.conversation.question:
        return f"The planner asks: {question.question}"
    if state.phase == "awaiting_approval":
        return f"It waits because {state.planning.approval_reason}."
    if state.phase == "contested":
        said = (each.summary if isinstance(each, Finding) else each.text for each in state.objections)
        return f"In the reviewer's view: {' '.join(said)}"
    return (state.ci and state.ci.seq and fact(state.ci)) or ""


def _steps(store: Store, head: str, events: list[ev.Event]) -> list[Step]:
    # Each commit's events are in a file that is named for the first.
    files = {PurePosixPath(path).stem.lstrip("0") for path in store.files(head, "events")}
    steps: list[Step] = []
    for event in events:
        if not steps or str(event.seq) in files or (steps[-1].beat and isinstance(event, ev.Beat)):
            steps.append(Step(event.at))
        step = steps[-1]
        step.facts += filter(None, [fact(event)])
        step.failed |= _is_failure(event)
        if isinstance(event, ev.Beat):
            step.beat = event
    return [step for step in steps if step.beat or step.facts]


def _is_failure(event: ev.Event) -> bool:
    if isinstance(event, ev.Gated | ev.ReleaseGated | ev.PushGated):
        return not event.verdict.passed
    return isinstance(event, ev.Escalated) or (isinstance(event, ev.CiSeen) and event.state == "failed")
