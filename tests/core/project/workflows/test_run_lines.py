import pytest

from gitbeat.core.project.workflows.file import read_workflows
from gitbeat.core.project.workflows.run_lines import run_line

CI = b"""
name: CI
jobs:
  lint:
    steps:
      - uses: actions/checkout@v4
      - run: |
          ruff check .
          mypy
      - {name: Web, run: npm test, working-directory: my web}
      - {name: Upload, run: "send ${{ secrets.TOKEN }}"}
      - {name: Sha, run: "show ${{ github.sha }}"}
      - {name: Script, run: print(1), shell: python}
      - {name: Twice, run: a}
      - {name: Twice, run: b}
  test:
    strategy: {matrix: {os: [ubuntu, macos], python: [3.1, 3.10], include: [{python: 3.10, more: -x}]}}
    steps: [{name: Test, run: "tox -e py${{ matrix.python }} ${{ matrix.more }}"}]
  named:
    name: Node ${{ matrix.node }} / unit
    strategy: {matrix: {node: [20, 22]}}
    steps: [{name: "Test on ${{ matrix.node }}", run: "npm test -- ${{ matrix.node }}"}]
  made:
    strategy: {matrix: "${{ fromJSON(needs.plan.outputs.matrix) }}"}
    steps: [{run: make}]
  call: {uses: ./.github/workflows/shared.yml, with: {target: docs}}
"""
SHARED = b"jobs: {build: {name: Build, steps: [{name: Make, run: 'make ${{ inputs.target }}'}]}}"
WORKFLOWS = read_workflows({".github/workflows/ci.yml": CI, ".github/workflows/shared.yml": SHARED})


@pytest.mark.parametrize(
    ("job", "step", "line"),
    [
        ("lint", "Run ruff check .", "ruff check .\nmypy"),
        ("lint", "Web", "cd 'my web'\nnpm test"),
        ("test (ubuntu, 3.10)", "Test", "tox -e py3.10 -x"),
        ("test (macos, 3.1)", "Test", "tox -e py3.1"),
        ("Node 22 / unit", "Test on 22", "npm test -- 22"),
        ("made (a, b)", "Run make", "make"),
        ("call / Build", "Make", "make docs"),
        *(("lint", step, None) for step in ("Upload", "Sha", "Script", "Twice", "Run actions/checkout@v4")),
        ("other", "Test", None),
    ],
)
def test_a_step_is_found_by_the_names_that_github_shows(job, step, line):
    assert run_line(WORKFLOWS, job, step, "CI") == line
