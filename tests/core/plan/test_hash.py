"""Retyping a plan never changes its hash. Changing its meaning always does."""

import copy
import json
import random

import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.render import derived_files, plan_text
from gitbeat.core.plan.source import load_plan
from tests.core.heartbeat.test_decide import World
from tests.support.project import plan

TRICKY = [
    "no",
    "1.10",
    "null",
    "2024-01-01",
    "a: b",
    "#12",
    "- x",
    "é 機能 😀",
    "one\ntwo",
    'it\'s "so"',
    "0o17",
    "x\u2028y",
]
TEXT = st.sampled_from(TRICKY) | st.text("ab :#-'\n", min_size=1, max_size=8).filter(str.strip)


@st.composite
def plans(draw):
    packages = []
    for number in range(draw(st.integers(1, 3))):
        criteria = [
            {"id": f"AC-{n}", "statement": draw(TEXT), "verify": draw(TEXT)}
            for n in range(draw(st.integers(0, 2)))
        ]
        packages.append(
            {
                "id": f"WP{number}",
                "title": draw(TEXT),
                "dependencies": [f"WP{n}" for n in range(number) if draw(st.booleans())],
                "owned_files": ["src/**", f"file{number}.py"],
                "risk": draw(st.sampled_from(["L0", "L1", "L2"])),
                "estimated_diff": draw(st.integers(1, 99)),
                "phase": draw(TEXT),
                "prompt": {
                    "objective": draw(TEXT),
                    "non_goals": draw(st.lists(TEXT, max_size=2)),
                    "acceptance": criteria,
                },
            }
        )
    return {"title": draw(TEXT), "work_packages": packages}


def shuffled(data, chance):
    if isinstance(data, dict):
        return {key: shuffled(data[key], chance) for key in chance.sample(list(data), len(data))}
    return [shuffled(item, chance) for item in data] if isinstance(data, list) else data


def leaves(data, path=()):
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, key))
    else:
        yield path


@settings(max_examples=60)
@given(plans(), st.integers(0, 999))
def test_retyping_changes_nothing(data, seed):
    chance, model = random.Random(seed), Plan.model_validate(data)
    retyped = shuffled(data | chance.choice([{}, {"version": 1, "autorun": False}]), chance)
    text = yaml.safe_dump(
        retyped,
        sort_keys=False,
        indent=chance.choice([2, 4]),
        width=chance.choice([20, 200]),
        default_flow_style=chance.choice([True, False, None]),
        default_style=chance.choice([None, '"', "'"]),
        explicit_start=chance.random() < 0.5,
    )
    saved = f"# a comment\n{text}\n\n".replace("\n", chance.choice(["\n", "\r\n"]))
    forms = [
        saved.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])),
        plan_text(model),
        json.dumps(data, ensure_ascii=False).replace("\u2028", "\\u2028").encode(),
    ]
    for content in forms:
        loaded = load_plan(content, "wps.yaml").plan
        assert loaded.hash() == model.hash()
        assert derived_files(loaded) == derived_files(model)


@settings(max_examples=60)
@given(plans(), st.data())
def test_changing_any_value_changes_the_hash(data, more):
    *parents, last = more.draw(st.sampled_from(list(leaves(data))))
    changed = holder = copy.deepcopy(data)
    for key in parents:
        holder = holder[key]
    old = holder[last]
    holder[last] = (
        {"L0": "L1", "L1": "L2", "L2": "L0"}[old]
        if last == "risk"
        else old + (1 if isinstance(old, int) else "x")
    )
    assert Plan.model_validate(changed).hash() != Plan.model_validate(data).hash()


@settings(max_examples=40)
@given(st.lists(st.integers(0, 119), max_size=60))
def test_no_event_changes_a_hash_or_a_derived_file(luck):
    world = World(luck)
    while world.beat():
        pass
    accepted = [event for event in world.events if isinstance(event, ev.Planned)]
    assume(accepted)
    as_written = Plan.model_validate_json(accepted[-1].plan.model_dump_json())
    state = fold(ev.any_event().validate_json(event.model_dump_json()) for event in world.events)
    assert state.planning.plan.hash() == accepted[-1].plan_hash
    assert derived_files(state.planning.plan) == derived_files(as_written)


def test_the_hash_is_the_same_in_every_release():
    assert (
        Plan.model_validate(plan()).hash()
        == "8ededc922b2ca2900a71bf30a0ee4473b59014148b542911425d482a971282fc"
    )
