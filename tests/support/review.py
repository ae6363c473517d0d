"""Points for scripted reviewers, and a gate that has one."""

import json

from tests.support.project import reviews


def point(kind, path, source, /, **more):
    return {
        "text": f"It breaks {path}.",
        "blocking": True,
        "kind": kind,
        "test": {"path": path, "source": source},
    } | more


def review(clone, models, *points, args=(), code=0):
    models.script_reviews(reviews(*points))
    return json.loads(clone.gitbeat("gate", "--review", "--json", *args, code=code))


def shown(report):
    """Return the kind of each finding of the review, by the path of its test."""
    return {each["test"].partition("::")[0]: each["kind"] for each in report["findings"] if each["source"]}
