"""What a revision changed, for the person who is asked to approve it."""

from collections.abc import Iterator, Sequence

from gitbeat.core.markdown import code
from gitbeat.core.plan.model import Criterion, WorkPackage
from gitbeat.core.text import listed, one_line


def difference(old: Sequence[WorkPackage], new: Sequence[WorkPackage]) -> list[str]:
    """Return one line for each change. A first plan has none."""
    before, after = ({package.id: package for package in packages} for packages in (old, new))
    lines = [f"{name} is dropped: {one_line(before[name].title)}" for name in before if name not in after]
    for name, package in after.items() if old else ():
        if name not in before:
            lines.append(f"{name} is new: {one_line(package.title)}")
        elif package != before[name]:
            changes = list(_changes(before[name], package)) or ["is worded differently"]
            lines += [f"{name} {change}" for change in changes]
    return lines


def _changes(old: WorkPackage, new: WorkPackage) -> Iterator[str]:
    lists = {
        "change": (old.owned.entries, new.owned.entries),
        "change or remove the tests": (old.changes_tests, new.changes_tests),
    }
    for what, (before, after) in lists.items():
        for when, paths, others in (("now also", after, before), ("no longer", before, after)):
            if only := [code(path) for path in paths if path not in others]:
                yield f"may {when} {what} {listed(only, 50)}"
    if old.risk != new.risk:
        yield f"goes from risk {old.risk} to {new.risk}"
    had, has = ([_criterion(each) for each in package.prompt.acceptance] for package in (old, new))
    yield from (f"loses {each}" for each in had if each not in has)
    yield from (f"gains {each}" for each in has if each not in had)
    for field in ("objective", "context", "test_strategy"):
        if (was := getattr(old.prompt, field)) != getattr(new.prompt, field):
            yield f"has a new {field.replace('_', ' ')}" + (f", in place of “{one_line(was)}”" if was else "")


def _criterion(criterion: Criterion) -> str:
    check = code(criterion.verify) if criterion.verify else "judged"
    if criterion.holds_already:
        check += "; holds already"
    return f"{criterion.id}, “{one_line(criterion.statement)}” ({check})"
