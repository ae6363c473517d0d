"""How much the gate runs, what `--quick` leaves out, and the ways in that are built on it."""

import json
import signal
import subprocess
import sys

import pytest

from gitbeat.bot.clone_gate import overrides
from tests.support.job import CALC, FIXED, REWRITTEN, TESTED, UNITTEST
from tests.support.market import CONFTEST, PRICE, PYTHON_MARKET, TEST_PRICE
from tests.support.programs import need
from tests.support.shop import gate, kinds

FIX = (PRICE, "prices[:2]", "prices")
PROVED = [FIX, (TEST_PRICE, "", "\n\ndef test_three():\n    assert price.total([1, 2, 3]) == 6\n")]
QUICK = ["--quick"]


@pytest.fixture
def far(tmp_path):
    """Files of tests that have nothing to do with prices. The last notes each time that it runs."""
    log = tmp_path / "runs"
    log.write_text("")
    files = [(f"tests/test_other{n}.py", "", "def test_it():\n    assert len('a') == 1\n") for n in range(6)]
    noting = f"def test_it():\n    with open({str(log)!r}, 'a') as log:\n        log.write('x')\n"
    return [*files, ("tests/test_zone.py", "", noting)], lambda: len(log.read_text())


@pytest.mark.parametrize(
    ("edits", "args", "runs"),
    [
        (PROVED, [], 1),
        ([("src/market/NOTES.md", "Nothing", "Nobody")], [], 1),
        ([*PROVED, (CONFTEST, "[1, 2]", "[2, 1]")], [], 3),
        (PROVED, QUICK, 0),
    ],
)
def test_whole_runs_of_the_suite_on_first_use(judge, far, edits, args, runs):
    report = judge(PYTHON_MARKET, *edits, base=far[0], args=args)

    assert (far[1](), kinds(report)) == (runs, [])


def test_rows_that_the_code_no_longer_gives_show_though_the_base_is_only_listed(judge, far):
    rows = "import pytest\n\nfrom market.api_spec import KINDS\n\n\n@pytest.mark.parametrize('kind', KINDS)\n"
    rows += "def test_kind(kind):\n    assert kind\n"
    base = [
        ("src/market/api_spec.py", "", "KINDS = ['a', 'b']\n"),
        ("tests/test_kinds.py", "", rows),
        *far[0],
    ]

    report = judge(PYTHON_MARKET, *PROVED, ("src/market/api_spec.py", "['a', 'b']", "[]"), base=base)

    assert (kinds(report), far[1]()) == (["test_removed"], 1)


def test_quick_proves_and_never_says_that_the_suite_passed(judge):
    report = judge(PYTHON_MARKET, *PROVED, args=QUICK)

    assert report["proof"] == "proved"
    assert report["checks"][-1]["summary"].endswith("nearest to the change passed")
    assert report["not_checked"][0].startswith("Whether the whole suite passes.")


def test_quick_finds_a_break_that_only_a_callers_test_shows(judge, far):
    base = [
        (
            "src/market/till.py",
            "",
            "from market.price import refund\n\n\ndef pay_back():\n    return refund(5)\n",
        ),
        (
            "tests/test_till.py",
            "",
            "from market import till\n\n\ndef test_it():\n    assert till.pay_back() == -5\n",
        ),
        *(
            (
                f"tests/test_refund{n}.py",
                "",
                "from market.price import refund\n\n\ndef test_it():\n    refund(0)\n",
            )
            for n in range(3)
        ),
    ]

    report = judge(PYTHON_MARKET, (PRICE, "-amount", "amount"), base=[*base, *far[0]], args=QUICK, code=1)

    assert "test_till.py" in report["checks"][-1]["output"]
    assert far[1]() == 0


@pytest.mark.parametrize("edits", [PROVED, [(PRICE, "-amount", "0 - amount")]])
def test_quick_does_not_blame_the_change_for_what_fails_without_it(judge, edits):
    red = "from market.price import refund, total\n\n\ndef test_red():\n    assert refund(total([1])) == 7\n"
    base = [(f"tests/test_red{n}.py", "", red) for n in range(5)]

    test = judge(PYTHON_MARKET, *edits, base=base, args=QUICK)["checks"][-1]

    assert (test["outcome"], test["caveat"], len(test["tests"])) == ("passed", "red_base", 5)


def test_quick_repeats_only_what_failed_and_keeps_near_files_off_the_base(judge, tmp_path):
    log = tmp_path / "runs"
    near = "from market.price import refund\n\n\ndef test_back():\n    assert refund(5) == -5\n\n\n"
    near += f"def test_slow():\n    with open({str(log)!r}, 'a') as log:\n        log.write('x')\n"
    broken = (PRICE, "-amount", "amount")
    base = [("tests/test_refund.py", "", near)]

    report = judge(PYTHON_MARKET, *PROVED, broken, base=base, args=QUICK, code=1)

    assert "test_back" in report["checks"][-1]["output"]
    assert (report["proof"], log.read_text()) == ("proved", "x")


def test_quick_compares_only_the_changed_tests_of_a_file_and_then_runs_the_rest(judge, tmp_path):
    log = tmp_path / "runs"
    slow = f"\n\ndef test_slow():\n    with open({str(log)!r}, 'a') as log:\n        log.write('x')\n"
    bent = [(PRICE, "return 0", "return 1"), (TEST_PRICE, "refund(0) == 0", "refund(0) == 1")]

    report = judge(PYTHON_MARKET, *PROVED, *bent, base=[(TEST_PRICE, "", slow)], args=QUICK)

    assert (report["proof"], kinds(report), log.read_text()) == ("proved", ["expectation_changed"], "x")


@pytest.mark.slow
def test_quick_keeps_time_to_confirm_what_failed_before_its_run_was_cut_off(judge):
    near = "from market.price import refund\n\n\ndef test_back():\n    assert refund(5) == -5\n\n\n"
    near += "def test_waits():\n    __import__('time').sleep(600)\n"
    base = [("tests/test_refund.py", "", near)]

    report = judge(PYTHON_MARKET, (PRICE, "-amount", "amount"), base=base, args=QUICK, code=1)

    assert "test_back" in report["checks"][-1]["output"]


def test_what_quick_had_no_time_for_is_neither_passed_nor_failed(judge):
    waits = (TEST_PRICE, "", "\n\ndef test_waits():\n    __import__('time').sleep(600)\n")

    report = judge(PYTHON_MARKET, FIX, waits, args=QUICK, quick_seconds=2, commands={"lint": "sleep 600"})

    assert {each["check"]: each["outcome"] for each in report["checks"][2:]} == {
        "lint": "skipped",
        "test": "skipped",
    }
    assert (report["proof"], kinds(report)) == ("unknown", [])
    assert "`test`, since the time that `quick_seconds` allows ran out." in report["not_checked"]


@pytest.mark.parametrize(
    ("sleeps", "config", "code"), [([1] * 8, {}, 0), ([600], {}, 1), ([1] * 8, {"timeout": 5}, 1)]
)
def test_the_default_limit_ends_a_hang_and_not_a_long_suite(job, monkeypatch, sleeps, config, code):
    def with_a_short_default(config, flags):
        vars(config.commands)["timeout"] = 5  # which does not mark it as set
        return config, []

    monkeypatch.setattr(overrides, "overruled", with_a_short_default)
    tests = "".join(
        f"\n    def test_wait{n}(self):\n        __import__('time').sleep({each})\n"
        for n, each in enumerate(sleeps)
    )
    job.configure(
        CALC | {"tests/test_calc.py": CALC["tests/test_calc.py"] + tests}, commands=UNITTEST | config
    )
    job.clone.write({"README.md": "# calc\n"})

    assert ("timed out" in str(gate(job.clone, code=code))) == bool(code)


@pytest.fixture
def calc(job):
    job.configure(CALC, commands=UNITTEST)
    return job.clone


def test_the_formats_of_a_comment_and_of_gitlab(calc):
    calc.write(REWRITTEN)

    assert calc.gitbeat("gate", "--format", "markdown").startswith("### ⚠️ Needs a look")
    entry = json.loads(calc.gitbeat("gate", "--format", "gitlab"))[0]
    assert set(entry) == {"description", "check_name", "fingerprint", "severity", "location"}
    assert (entry["severity"], entry["location"]) == (
        "major",
        {"path": "tests/test_calc.py", "lines": {"begin": 8}},
    )


def test_results_come_on_standard_error_and_an_interrupt_prints_them(job):
    job.configure(CALC, commands={"lint": "true", "test": "sleep 600"})
    job.clone.write(FIXED)
    command = [sys.executable, "-m", "gitbeat.bot.cli", "gate"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as running:
        assert any("the check `test` is running" in line for line in running.stderr)
        running.send_signal(signal.SIGTERM)
        rest = running.stderr.read()

        assert (running.wait(), running.stdout.read()) == (1, "")
    assert "no verdict:\n  secrets: passed\n  lint: passed" in rest


def test_the_gate_before_a_push(calc, tmp_path):
    calc.git("init", "--quiet", "--bare", str(tmp_path / "remote"))
    calc.git("remote", "add", "origin", str(tmp_path / "remote"))
    calc.git("push", "--quiet", "origin", "main")
    calc.gitbeat("hooks", "install", "--gate")
    calc.gitbeat("hooks", "install")
    calc.git("switch", "--quiet", "--create", "topic")
    calc.commit({"calc.py": REWRITTEN["calc.py"]})

    refused = subprocess.run(
        ["git", "push", "origin", "topic"], cwd=calc.path, capture_output=True, text=True
    )
    assert refused.returncode and "Fails test" in refused.stdout + refused.stderr

    calc.commit(FIXED | TESTED)
    assert "Proved" in calc.git("push", "origin", "topic")
    calc.git("push", "origin", "--delete", "topic")


def test_init_writes_the_keyless_workflow(calc):
    calc.gitbeat("init", "--gate", "--source", "owner/gitbeat@v1")

    text = (calc.path / ".github/workflows/gitbeat-gate.yml").read_text()
    assert all(each in text for each in ("merge_group:", "command: gate", "uses: owner/gitbeat@v1"))
    assert "secrets." not in text and not (calc.path / ".github/workflows/gitbeat.yml").exists()


def test_what_only_the_bases_run_happened_to_hold_is_not_called_removed(clone):
    need("go")
    old = 'package m\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {\n\tif One() < 0 {\n\t\tt.Fail()\n\t}\n}\n'
    new = "\nfunc TestNew(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n"
    code = "package m\n\nfunc One() int { return %d }\n"
    clone.commit({"go.mod": "module m\n\ngo 1.19\n", "m.go": code % 0, "m_test.go": old})
    clone.write({"m.go": code % 1, "m_test.go": old + new})
    report = json.loads(clone.gitbeat("gate", "--quick", "--json", "--test", "go test ./..."))
    assert (report["proof"], report["findings"]) == ("proved", [])


def test_go_runs_a_far_package_once_though_it_has_subtests(clone, tmp_path):
    need("go")
    log = tmp_path / "runs"
    far = f"""package far
import ("os"; "testing")
func TestFar(t *testing.T) {{
    old, _ := os.ReadFile("{log}")
    t.Run("named", func(t *testing.T) {{ os.WriteFile("{log}", append(old, 'x'), 0o644) }})
    for _, row := range []string{{"a", "b"}} {{ t.Run(row, func(t *testing.T) {{}}) }}
}}
"""
    test = 'package m\n\nimport "testing"\n\nfunc TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n'
    code = "package m\n\nfunc One() int { return %d }\n"
    clone.commit({"go.mod": "module m\n\ngo 1.19\n", "m.go": code % 0, "far/far_test.go": far})
    clone.write({"m.go": code % 1, "m_test.go": test})

    report = gate(clone, "--test", "go test ./...")

    assert (report["proof"], report["findings"], log.read_text()) == ("proved", [], "x")


@pytest.mark.parametrize(("args", "proof"), [([], "unproved"), (["--require-proof"], "proved")])
def test_a_red_test_that_names_nothing_of_the_change_is_found_where_proof_is_required(judge, args, proof):
    total = "__import__('mar' 'ket.pri' 'ce', fromlist='_').__dict__['to' 'tal']"
    base = [("tests/test_zone.py", "", f"def test_it():\n    assert {total}([1, 2, 3]) == 6\n")]

    assert judge(PYTHON_MARKET, FIX, base=base, args=args)["proof"] == proof


def test_quick_runs_the_tests_that_name_the_change_before_the_rest_of_a_large_file(judge):
    near = "from market.price import refund\n\n\ndef test_waits():\n    __import__('time').sleep(600)\n"
    near += "".join(f"\n\ndef test_{n}():\n    assert {n} < 99\n" for n in range(60))
    near += "\n\ndef test_back():\n    assert refund(5) == -5\n"
    base = [("tests/test_refund.py", "", near)]

    report = judge(PYTHON_MARKET, (PRICE, "-amount", "amount"), base=base, args=QUICK, code=1)

    assert "test_back" in report["checks"][-1]["output"]


def test_quick_goes_on_to_all_tests_where_none_names_the_change(judge):
    plugin = "src/market/dutch.py"
    test = "import pkgutil\n\nimport market\n\n\ndef test_each():\n"
    test += "    for each in pkgutil.iter_modules(market.__path__, 'market.'):\n"
    test += "        assert getattr(pkgutil.resolve_name(each.name), 'RATE', 1) > 0\n"
    base = [(plugin, "", "RATE = 21\n"), ("tests/test_all.py", "", test)]

    report = judge(PYTHON_MARKET, (plugin, "21", "-21"), base=base, args=QUICK, code=1)

    assert "test_each" in report["checks"][-1]["output"]


def test_quick_keeps_what_go_compiled_for_the_next_turn(clone):
    need("go")
    test = 'package m\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { One() }\n'
    code = "package m\n\nfunc One() int { return %d }\n"
    clone.commit({"go.mod": "module m\n\ngo 1.19\n", "m.go": code % 0, "m_test.go": test})
    clone.write({"m.go": code % 1})

    gate(clone, "--quick", "--test", "go test ./...")

    report = gate(clone, "--quick", "--test", 'test -d "$(go env GOCACHE)/00" && go test ./...')
    assert report["checks"][-1]["outcome"] == "passed"
