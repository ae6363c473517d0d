from gitbeat.core.plan.outline import Elaboration, Outline, merge


def planned(*dependencies):
    package = {"id": "W", "title": "T", "owned_files": ["a"], "prompt": {"objective": "It works."}}
    return Elaboration(approach="Plain.", work_packages=[package | {"dependencies": list(dependencies)}])


def test_a_cycle_between_assignments_loses_the_link_that_points_ahead():
    assignments = [{"id": name, "name": name, "goal": "Done."} for name in "ABC"]
    phase = {"id": "P1", "goal": "All.", "scope": "All.", "approach": "Plain.", "assignments": assignments}
    results = {"A": planned("C"), "B": planned("A"), "C": planned("B")}

    plan, dropped = merge(Outline(title="Shop", phases=[phase]), results, taken=["WP01"])

    assert [(each.id, each.dependencies) for each in plan.work_packages] == [
        ("WP02", []),
        ("WP03", ["WP02"]),
        ("WP04", ["WP03"]),
    ]
    assert dropped == ["A on C"]
