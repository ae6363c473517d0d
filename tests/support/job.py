"""Runs one plan in a clone, with a shell line as the executor."""

import shlex

import yaml

from tests.support.project import PYTHON, package, plan

CALC = {
    "calc.py": "def add(a, b):\n    return a - b\n\n\ndef neg(a):\n    return -a\n",
    "tests/__init__.py": "",
    "tests/test_calc.py": (
        "import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n"
        "    def test_neg(self):\n        self.assertEqual(calc.neg(1), -1)\n\n"
        "    def test_zero(self):\n        self.assertEqual(calc.add(0, 0), 0)\n"
    ),
}
UNITTEST = {"test": f"{PYTHON} -m unittest", "test_one": f"{PYTHON} -m unittest {{id}}"}
FIX = "sed -i.bak 's/a - b/a + b/' calc.py; rm calc.py.bak"

TESTS = "tests/test_calc.py"
FIXED = {"calc.py": CALC["calc.py"].replace("a - b", "a + b")}
TESTED = {TESTS: CALC[TESTS] + "\n    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n"}
IDLE = {TESTS: CALC[TESTS] + "\n    def test_add(self):\n        self.assertEqual(calc.add(2, 0), 2)\n"}
# It fixes `add`, breaks `neg`, and has the test of `neg` expect that.
REWRITTEN = {
    "calc.py": FIXED["calc.py"].replace("-a", "a"),
    TESTS: TESTED[TESTS].replace("neg(1), -1", "neg(1), 1"),
}


def writing(files):
    """A shell line that leaves these files."""
    return "; ".join(f"printf %s {shlex.quote(text)} > {path}" for path, text in files.items())


def calc_package(verify=f"{PYTHON} -c 'import calc; assert calc.add(2, 3) == 5'", **more):
    acceptance = [{"id": "AC-01", "statement": "2 + 3 is 5.", "verify": verify}]
    prompt = {"objective": "add adds.", "acceptance": acceptance, **more.pop("prompt", {})}
    return package(**{"title": "Fix add", "owned_files": ["calc.py", "tests"], "prompt": prompt, **more})


class Job:
    def __init__(self, clone, monkeypatch):
        self.clone = clone
        self.monkeypatch = monkeypatch

    def configure(self, files=(), **config):
        self.clone.commit(
            {**dict(files), ".gitbeat/config.yaml": yaml.safe_dump({"approval": "never", **config})}
        )

    def executor(self, *attempts):
        """One shell line for each attempt. The last is used from then on."""
        counter = self.clone.path.parent / "attempts"
        cases = [f"{number}) {line};;" for number, line in enumerate(attempts[:-1], 1)] + [
            f"*) {attempts[-1]};;"
        ]
        counter.write_text("")
        self.monkeypatch.setenv(
            "GITBEAT_EXECUTOR",
            f"command:echo >> {counter}; case $(($(wc -l < {counter}))) in {' '.join(cases)} esac",
        )

    def run(self, *packages, code=0):
        return self.clone.gitbeat("run", "--plan", self.clone.write_plan(plan(*packages)), code=code)

    def checks(self, attempt=-1, type="gated"):
        return self.clone.events(type=type)[attempt]["verdict"]["checks"]

    def packet(self, number):
        return self.clone.git("show", f"refs/gitbeat/log/job:tasks/TASK_{number:03}.md")

    def landed(self):
        return self.clone.git("diff", "--name-only", "--no-renames", "main", "gitbeat/job").splitlines()
