"""Starts one leaf for each assignment of a phase, all at once. After the last phase, merges the plan."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.leaf import REFERENCES, elaborate
from gitbeat.core.agents.view import request_entries
from gitbeat.core.background import in_parallel
from gitbeat.core.heartbeat.actions.accept import accept_plan
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.planning.objections import objections
from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State
from gitbeat.core.plan.outline import Assignment, Elaboration, Outline, Phase, merge
from gitbeat.core.templates import render
from gitbeat.core.text import one_line


def perform(context: Context) -> Outcome:
    draft = context.state.planning.draft
    assert draft
    outline, phase, results = draft.outline, draft.next_phase, dict(draft.results)
    if wanted := draft.to_elaborate:
        _run_leaves(context, outline, wanted, results)
    events: list[ev.Event] = []
    if phase:
        failures = sum(each.id not in results for each in phase.assignments)
        events.append(
            ev.PhaseCompleted(phase=phase.id, assignments=len(phase.assignments), failures=failures)
        )
    files = {f"outline/{name}": text for name, text in _index(outline, results).items()}
    if len(results) < len(outline.assignments):
        return Outcome(events, files, checkpoint=True)
    plan, dropped = merge(outline, results, taken=context.state.done)
    events += [
        ev.Noted(text=f"the dependency of {edge} was dropped, since it made a cycle") for edge in dropped
    ]
    merged = accept_plan(context, plan, seen=draft.seen)
    return replace(merged, events=[*events, *merged.events], files=files)


def _run_leaves(
    context: Context,
    outline: Outline,
    wanted: list[tuple[Phase, Assignment]],
    results: dict[str, Elaboration],
) -> None:
    store, tip, draft = context.store, context.tip, context.state.planning.draft
    assert draft
    references = {
        "request.md": "\n".join(map(str, request_entries(context.events))),
        **_index(outline, results),
    }
    tree = store.with_files(tip, {f"{REFERENCES}/{name}": text.encode() for name, text in references.items()})
    reader = context.reader("leaf", tip, tree=tree)
    packages = [package for result in results.values() for package in result.work_packages]
    created = [path for package in packages for path in package.create_intent]
    against = partial(objections, State(), context.config, [*store.files(tip), *created])

    def leaf(phase: Phase, assignment: Assignment) -> None:
        agent = context.agent("leaf", reader.model, reader.toolbox, assignment.id)
        try:
            results[assignment.id] = result = elaborate(
                agent, outline, phase, assignment, context.config, against, draft.hints
            )
            event = ev.Elaborated(
                actor=context.the_planner, assignment=assignment.id, status="elaborated", result=result
            )
        except ModelError as error:
            event = ev.Elaborated(
                assignment=assignment.id, status="elaboration_failed", reason=one_line(str(error), 300)
            )
        context.keep(Outcome([event]))

    in_parallel([partial(leaf, *pair) for pair in wanted])


def _index(outline: Outline, results: Mapping[str, Elaboration]) -> dict[str, str]:
    files = {
        f"{name}.json": result.model_dump_json(indent=1, exclude_defaults=True)
        for name, result in results.items()
    }
    index = render("heartbeat/actions/index.md", outline=outline, results=results)
    return {"INDEX.md": index + "\n", **files}
