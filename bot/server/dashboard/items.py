"""One log as the dashboard shows it: a line that is kept in memory, and a page that is read when asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from gitbeat.bot.server.dashboard.spend import DailySpend
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.now import now_doing
from gitbeat.core.heartbeat.report.compose import gate_comment, gate_state, notice_comment, status_comment
from gitbeat.core.heartbeat.report.pull import evidence, needs_a_look
from gitbeat.core.heartbeat.report.untold import is_current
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
    now: str = ""
    needs_a_look: bool = False
    opened: datetime | None = None  # With the name, it tells the item under any name of its repository.
    spend: DailySpend = field(default_factory=DailySpend)


@dataclass(frozen=True)
class Detail:
    state: State
    comments: list[str]  # The thread and the pull request hold the same Markdown.
    failures: list[CheckResult]
    attempt: ev.PacketGenerated | None  # the last that changed anything
    diff: str | None  # None where the log holds none


def read_item(store: Store, repo: str, name: str, head: str) -> Item:
    try:
        events = read_events(store, head, name)
        state, since = _fold(events)
    except UnreadableLog as error:
        committed = datetime.fromtimestamp(int(store.git("log", "-1", "--format=%ct", head)), UTC)
        return Item(
            repo, name, head, "waiting", committed, "Its log cannot be read", failed=True, why=str(error)
        )
    group = _group(state)
    is_red = bool(state.ci and state.ci.state == "failed") and not state.is_ci_being_rerun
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
        now=now_doing(state),
        needs_a_look=bool(needs_a_look(state)),
        opened=events[0].at,
        spend=DailySpend.of(state.accounting.spent.runs),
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
    return Detail(
        state,
        list(_comments(state, events, head)),
        [each.failure for each in verdicts if each and each.failure],
        attempt,
        None if patch is None else clip(patch.decode(errors="replace"), MAX_DIFF),
    )


def _comments(state: State, events: list[ev.Event], head: str) -> Iterator[str]:
    if state.active:
        yield status_comment(state, events)
    waits = ev.Questioned | ev.ApprovalRequested | ev.Concluded  # The status already gives a stop.
    for notice in state.conversation.notices:
        if isinstance(notice, waits) and is_current(notice, state):
            yield notice_comment(state, notice, notice.type)
    if state.branch.released and (state.is_finished or state.closed) and state.branch.released.passed:
        yield evidence(state, head)
    if gated := state.pull_gate.result:
        yield gate_comment(state, gated)


def _fold(events: list[ev.Event]) -> tuple[State, datetime]:
    """Return the state and when it came to be so. No remark, and no CI under a stop, starts a wait again."""
    state, before, since = State(), None, datetime.fromtimestamp(0, UTC)
    for event in events:
        apply(state, event)
        ci = state.ci.state if state.ci and state.phase == "done" else None
        if (now := (state.phase, ci, state.pull_gate.due)) != before:
            before, since = now, event.at.astimezone(UTC)
    return state, since


def _group(state: State) -> Group:
    if state.closed:
        return "closed"
    if state.waiting and not state.ended:
        return "waiting"
    if decide(state).action:
        return "working"
    if not state.active:
        gated = state.pull_gate.result
        return "waiting" if gated and gate_state(gated) != "success" else "idle"
    if state.all_clear:
        return "ready"
    if state.objections:
        return "waiting"
    return "working" if state.is_ci_being_rerun or (state.ci and state.ci.state == "running") else "waiting"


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
