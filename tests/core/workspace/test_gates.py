"""Whole jobs, with the executor and the gate in the sandbox."""

import pytest

from tests.support.job import calc_package
from tests.support.programs import need
from tests.support.project import package
from tests.support.shop import gate

FIX = "command:sed -i 's/a - b/a + b/' {}"
PROJECTS = {
    "python3": (
        "calc.py",
        "def add(a, b):\n    return a - b\n",
        {"test_calc.py": "import calc\n\nassert calc.add(2, 3) == 5\n"},
        {"setup": "python3 -m venv --without-pip .venv", "test": ".venv/bin/python test_calc.py"},
    ),
    "node": (
        "calc.js",
        "exports.add = (a, b) => a - b;\n",
        {"calc.test.js": "require('assert').equal(require('./calc').add(2, 3), 5);\n"},
        {"test": "node --test"},
    ),
    "cargo": (
        "src/lib.rs",
        "pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn adds() { assert_eq!(add(2, 3), 5) }\n",
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            ".gitignore": "Cargo.lock\n",
        },
        {"test": "cargo test --lib"},
    ),
    "go": (
        "calc.go",
        "package main\n\nfunc add(a, b int) int { return a - b }\nfunc main() { _ = 1 / (add(2, 3) + 1) }\n",
        {"go.mod": "module calc\n\ngo 1.19\n"},
        {"test": "go run ."},
    ),
}


@pytest.mark.parametrize("program", PROJECTS)
def test_a_project_is_red_and_then_passes_a_real_gate(walled, job, monkeypatch, program):
    need(program)
    source, text, files, commands = PROJECTS[program]
    job.configure({source: text, **files}, commands=commands)
    monkeypatch.setenv("GITBEAT_EXECUTOR", FIX.format(source))
    job.run(calc_package(commands["test"], owned_files=[source]))
    assert job.landed() == [source]
    assert job.clone.events(type="release_gated")[0]["ticks"][0]["proof"] == "proved"


COMPILED = {
    "go": (
        {
            "go.mod": "module calc\n\ngo 1.19\n",
            "calc.go": "package calc\n\nfunc Neg(a int) int { return -a }\n",
            "calc_test.go": 'package calc\n\nimport "testing"\n\n'
            "func TestNeg(t *testing.T) {\n\tif Neg(1) != -1 {\n\t\tt.Fail()\n\t}\n}\n",
        },
        {
            "calc.go": "\nfunc Add(a, b int) int { return a + b }\n",
            "calc_test.go": "\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n",
        },
        ("go test ./...", "calc_test.go::TestAdd", "calc_test.go::TestNeg"),
    ),
    "cargo": (
        PROJECTS["cargo"][2]
        | {
            "src/lib.rs": "pub fn neg(a: i32) -> i32 { -a }\n#[test]\nfn negates() { assert_eq!(neg(1), -1) }\n"
        },
        {
            "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n"
            "#[test]\nfn adds() { assert_eq!(add(2, 3), 5) }\n"
        },
        ("cargo test --lib", "src/lib.rs::adds", "src/lib.rs::negates"),
    ),
}


@pytest.mark.parametrize("program", COMPILED)
def test_a_new_function_is_proved_on_hollow_code_and_a_rewritten_test_is_found(walled, job, program):
    need(program)
    files, added, (line, proving, rewritten) = COMPILED[program]
    job.configure(files, commands={"test": line}, untested_seconds=0)
    job.clone.write(
        {path: files[path].replace("-a", "a").replace("-1", "1") + text for path, text in added.items()}
    )

    report = gate(job.clone)

    assert proving in report["proving_tests"]
    assert [(each["kind"], each["test"]) for each in report["findings"]] == [
        ("expectation_changed", rewritten)
    ]


@pytest.mark.fast
def test_repository_code_reaches_nothing_that_was_planted(walled, home, job, connect, tmp_path, monkeypatch):
    (home / "token").write_text("planted-in-home")
    (tmp_path / "outside").write_text("untouched")
    monkeypatch.setenv("GITHUB_TOKEN", "planted-in-environment")
    monkeypatch.setenv("GITBEAT_HOME", str(tmp_path / "state"))
    look = f"""set -eu
        refused() {{ if "$@"; then echo "allowed: $*"; exit 1; fi; }}
        git status --short && git diff HEAD && git log --oneline
        objects=$(cat .git/objects/info/alternates)
        refused grep -qs planted-in-environment /proc/[0-9]*/environ /proc/[0-9]*/cmdline
        refused cat {home}/token
        refused cat {tmp_path}/outside
        refused ls {job.clone.path}
        refused cat "$objects/../config"
        refused touch "$objects/new"
        ln -s {tmp_path}/outside link; echo changed > link || true; rm link
    """
    job.configure({"look.sh": look}, commands={"setup": f"sh look.sh && {connect}"})
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:sh look.sh && {connect} && echo hello > greeting.txt")
    job.run(
        calc_package(f"sh look.sh && ! {connect} && grep hello greeting.txt", owned_files=["greeting.txt"])
    )
    assert job.landed() == ["greeting.txt"]
    assert (tmp_path / "outside").read_text() == "untouched"


def test_an_agents_script_that_the_sandbox_hides_names_the_setting(walled, job, tmp_path, monkeypatch):
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents" / "greet.sh").write_text("echo hello > greeting.txt\n")
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:sh {tmp_path}/agents/greet.sh")
    assert "must be under GITBEAT_SANDBOX_PATHS" in job.run(package(), code=3)
    monkeypatch.setenv("GITBEAT_SANDBOX_PATHS", str(tmp_path / "agents"))
    job.clone.gitbeat("retry", "job")
