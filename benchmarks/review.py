"""What checking a review's points adds to the gate, in starts of the runner. The reviewer is scripted."""

import json
import shlex
import tempfile
from pathlib import Path

from benchmarks.gate import attempt, project
from benchmarks.stage import gitbeat

# A runner loads the first at each start. No change touches the second, so it runs only with the whole suite.
STARTS = "with open({log!r}, 'a') as log:\n    print('start', file=log)\n"
WHOLE = "def test_counted():\n    with open({log!r}, 'a') as log:\n        print('whole', file=log)\n"
# Each has its kind, what its test asserts, and whether that bears it out. The change makes `add` add.
POINTS = [
    ("regression", "calc.add(3, 1) == 2", True),
    ("unmet", "calc.add(1, 1) == 3", True),
    *(("regression", f"calc.add({number}, 0) == {number}", False) for number in range(3)),
    *(("regression", f"calc.add({number}, 0) == 9", False) for number in range(2)),
    ("related", "calc.add(4, 1) == 3", False),
    ("related", "calc.ad(1, 1) == 2", False),
    ("unmet", "calc.add(1, 1) ==", False),
]


def reviewer(points):
    """Return a shell line that answers with these points."""
    claims = [
        {
            "text": "It is wrong.",
            "kind": kind,
            "quote": "Make add add",
            "test": {
                "path": f"tests/test_{n}.py",
                "source": f"import calc\n\n\ndef test_it():\n    assert {claim}\n",
            },
        }
        for n, (kind, claim, _) in enumerate(points)
    ]
    body, nonce = shlex.quote(json.dumps({"summary": "", "points": claims})), "NONCE=$GITBEAT_NONCE"
    return f'command:printf "%s\\n" "<<<REVIEW:V1:{nonce}>>>" {body} "<<<END_REVIEW:{nonce}>>>"'


def counts(clone, log, points=None):
    """Return the starts of the runner and the runs of the whole suite. With no points, there is no review."""
    log.write_text("")
    args = ["gate", "fix", "--base", "main", "--json", *["--review"] * (points is not None)]
    done = gitbeat(clone, *args, GITBEAT_SANDBOX="none", GITBEAT_PLANNER=reviewer(points or []))
    # A review that dropped every claim unseen would be cheap too.
    shown = [each for each in json.loads(done.stdout)["findings"] if each["source"]]
    assert len(shown) == sum(holds for _, _, holds in points or []), done.stdout
    return log.read_text().count("start"), log.read_text().count("whole")


def measure():
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "runs")
        files = {"tests/conftest.py": STARTS, "tests/test_counted.py": WHOLE}
        files = {path: text.format(log=str(log)) for path, text in files.items()}
        clone = project(Path(folder), {"test": "python -m pytest -q"}, files)
        attempt(clone, 0)
        counts(clone, log)  # The first gate also runs the base's suite.
        alone, silent, ten = (counts(clone, log, points) for points in (None, [], POINTS))
    yield "Starts of the runner to check ten points, of which two survive", ten[0] - alone[0], 4 + 2 * 2
    yield "Runs of the whole suite to check them", ten[1] - alone[1], 0
    yield "Starts of the runner for a review with nothing to say", silent[0] - alone[0], 0
