"""What the planner sees of an item: its people, its own answers, the facts, and the executor's reports."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate

from gitbeat.core.agents.blocks import write_block
from gitbeat.core.agents.entries import Entry, defuse
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import evidence, fact
from gitbeat.core.log.shapes import Background, Quote, Report, ReviewNote
from gitbeat.core.text import clip, one_line, tokens

BUDGET_TOKENS = 40_000
LATEST = 12
CI_LOG = "CI's log"  # A repair's packet has these entries in its own task.
REQUEST_CHARS = 24_000  # after its first entry


def planner_entries(events: Sequence[ev.Event], budget: int = BUDGET_TOKENS) -> list[Entry]:
    """Return the planner's view within a budget. Old entries give way, but never the request, plan or latest facts."""
    # A mention that asked for work stands as the request that it became.
    taken_up = {event.mention for event in events if isinstance(event, Background)}
    told = (each for each in events if not (isinstance(each, ev.Asked) and each.op in taken_up))
    pairs = [(event, entry) for event in told for entry in _entries(event)]
    excess = sum(tokens(str(entry)) for _, entry in pairs) - budget
    request = next((event for event in events if isinstance(event, ev.Requested)), None)
    plans = [
        next((event for event in reversed(events) if isinstance(event, kind)), None)
        for kind in (ev.Planned, ev.Outlined)
    ]
    of_request = [n for n, (event, _) in enumerate(pairs) if event is request]
    # Of what the request quotes, the issue itself stays.
    kept = {
        *of_request[:1],
        *of_request[-1:],
        *(n for n, (event, _) in enumerate(pairs) if any(event is plan for plan in plans)),
    }
    shed: set[int] = set()
    for n in sorted(
        set(range(len(pairs) - LATEST)) - kept,
        key=lambda n: ((pairs[n][1].label or "").startswith("operator"), n),
    ):
        if excess <= 0:
            break
        excess -= tokens(str(pairs[n][1]))
        shed.add(n)
    note = [Entry("orchestrator", f"old entries left out of this history: {len(shed)}")] if shed else []
    return note + [entry for n, (_, entry) in enumerate(pairs) if n not in shed]


def request_entries(events: Sequence[ev.Event]) -> list[Entry]:
    """Return what people have said, and what they were asked."""
    kinds = ev.Requested | ev.Replied | ev.Relayed | ev.Questioned | ev.Asked
    return [entry for event in events if isinstance(event, kinds) for entry in _to_others(event)]


def request_text(events: Sequence[ev.Event]) -> str:
    """Return all that people have asked for, later hints and fixes included, and none of the executor's words."""
    asking = ev.Requested | ev.Replied | ev.Relayed | ev.Questioned | ev.Retried | ev.FixRequested
    said = (each for each in events if isinstance(each, asking))
    said = (each for each in said if each.actor.role != "orchestrator" or isinstance(each, ev.Relayed))
    said = (each for each in said if not isinstance(each, ev.Requested) or each.text or each.quotes)
    entries = (
        entry for event in said for entry in _to_others(event) if entry.label not in ("orchestrator", CI_LOG)
    )
    lines = [str(Entry(entry.label, clip(entry.text, 12_000))) for entry in entries]
    sizes = accumulate(map(len, reversed(lines[1:])))
    shed = sum(size > REQUEST_CHARS for size in sizes)
    note = [f"orchestrator: old entries left out: {shed}"] if shed else []
    return "\n".join(lines[:1] + note + lines[1 + shed :])


def pull_request_text(events: Sequence[ev.Event], asked: ev.GateRequested) -> str:
    """Return what a pull request is meant to do: what commands have quoted of it and its issues, and `asked`."""
    said = (each for each in events if isinstance(each, ev.Requested | ev.Asked | ev.FixRequested))
    earlier = [each for each in said if each.actor.role == "operator"]
    entries = [entry for event in (*earlier, asked) for entry in _background(event)]
    words = [each for each in (*earlier, asked) if each.text and not isinstance(each, ev.Asked)]
    entries += [Entry(str(each.actor), each.text) for each in words]
    return clip("\n".join(dict.fromkeys(map(str, entries))), REQUEST_CHARS)


def _to_others(event: ev.Event) -> list[Entry]:
    return [Entry("planner", event.question)] if isinstance(event, ev.Questioned) else list(_entries(event))


def _entries(event: ev.Event) -> Iterator[Entry]:
    speaker = str(event.actor)
    if isinstance(event, Background) and not isinstance(event, ev.GateRequested):
        yield from _background(event)
    match event:
        case ev.Requested() | ev.Asked():
            yield Entry(
                speaker, event.text or f"/beat {'review' if event.mode == 'advisory' else event.mode}"
            )
            return
        case ev.Replied():
            yield Entry(speaker, event.text)
            return
        case ev.Questioned():
            yield _own("QUESTION", {"question": event.question})
            return
        case ev.Retried() if event.hint:
            yield Entry(speaker, event.hint)
        case ev.FixRequested():
            yield Entry(speaker, clip(f"{event.text}\n{event.output}".strip(), 6000) or "/beat fix")
        case ev.PlanKept() if not event.text:
            return
        case ev.Answered(asks_back=True):
            yield _own("QUESTION", {"question": event.text})
        case ev.Answered() | ev.PlanKept() if event.actor.role == "planner":
            yield _own("ANSWER", {"answer": event.text})
        case ev.Rebound() if event.guidance or event.paths:
            yield _own("REBIND", {"guidance": event.guidance})
        case ev.Outlined():
            yield _own("OUTLINE", event.outline.model_dump())
        case ev.Elaborated() if event.result:
            yield Entry(f"leaf for {event.assignment}", event.result.model_dump_json(exclude_defaults=True))
        case ev.Planned() if event.actor.role == "planner" and not event.merged:
            yield _own("PLAN", event.plan.canonical())
        case ev.Planned():
            author = "orchestrator" if event.merged else speaker
            yield Entry(author, "the plan is:\n" + json.dumps(event.plan.canonical(), ensure_ascii=False))
        case ev.Implemented() if event.actor.role == "executor":
            yield Entry(f"{speaker} reports on {event.task}", _report(event.report))
    if line := fact(event):
        yield Entry("orchestrator", f"{line}\n{clip(evidence(event), 1500)}")


def _background(background: Background) -> Iterator[Entry]:
    yield from (_voice(quote, quote.about) for quote in background.quotes)
    for note in (each for each in background.notes if each.path):
        place = one_line(note.place)
        if note.line is None:
            place += ", outdated"
        if note.resolved:
            place += ", resolved"
        if note.hunk:
            yield Entry(f"diff ({place})", note.hunk)
        yield _voice(note, f"on {place}")
        if note.earlier_replies:
            yield Entry("orchestrator", f"older replies left out: {note.earlier_replies}")
        yield from (_voice(reply, "in reply") for reply in note.replies)
    yield from (Entry(CI_LOG, f"{each.check}\n$ {each.script}\n{each.excerpt}") for each in background.ci)
    if background.left_out:
        yield Entry("not read", "; ".join(background.left_out))


def _voice(said: Quote | ReviewNote, about: str) -> Entry:
    who = ", ".join(filter(None, (said.author, about)))
    return Entry(f"{'writer' if said.trusted else 'untrusted'} ({who})", said.text)


def _own(kind: str, body: object) -> Entry:
    return Entry(None, write_block(kind, "EARLIER", defuse(json.dumps(body, ensure_ascii=False))))


def _report(report: Report) -> str:
    lines = [report.summary if report.status == "done" else f"({report.status}) {report.summary}"]
    if report.needs:
        lines.append(f"Needs: {', '.join(report.needs)}")
    lines += [f"Decision: {text}" for text in report.decisions]
    lines += [f"Open risk: {text}" for text in report.open_risks]
    return clip("\n".join(lines), 4000)
