"""`go test`."""

import re
from collections.abc import Iterator
from pathlib import Path

from gitbeat.core.languages.output import between, indented, without
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection
from gitbeat.core.languages.runners.records import Placed, Record, Started, inside, source
from gitbeat.core.languages.runners.results import Names, Outcome, TestResult
from gitbeat.core.languages.runners.titles import names_in

_GO_LOG = r"\s+\S+\.go:\d+: "
# Not from the start of a line, since a test may print without ending its own.
_EVENT = re.compile(r"=== RUN +(\S+)$|--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}


class GoTest(TestRunner):
    command = "go test"
    frames = r"/src/(?:testing|runtime|reflect)/|_testmain\.go"
    log = ".go"

    def inject(self, into: Injection) -> None:
        if not into.shim("go", "for_go.sh") or into.selection is None:
            return
        packages: dict[Path, set[str]] = {}
        for path, tests in into.selection.items():
            if path.endswith(".go"):
                functions = _functions(source(into.root, path))
                # A suite's method is run by a function that may be in any file of the package.
                known = tests and all(names and names[0] in functions for names in tests)
                chosen = {f"^{names[0]}$" for names in tests} if known else {"."}
                packages.setdefault((into.root / path).parent, set()).update(chosen)
        lines = (
            f"{into.seen(package)}//{'|'.join(sorted(chosen))}\n" for package, chosen in packages.items()
        )
        (into.folder / "go-selection").write_text("".join(lines))

    def records(self, lines: Iterator[str], root: Path) -> Iterator[Record]:
        """There is one log of each test binary, and one of `go test` itself."""
        package, concluded = None, False
        places: dict[str, int] = {}  # parallel rows start in their table's order, and end in any
        for line in lines:
            match line.split(" ", 2):
                case ["gitbeat", "package", folder]:
                    package = _Package(root, Path(folder))
                case ["gitbeat", "file", name] if package:
                    package.add(name)
                case ["gitbeat", "unbuilt", folder]:
                    files = sorted(Path(folder).glob("*_test.go")) or sorted(Path(folder).glob("*.go"))
                    paths = [inside(root, file) for file in files] if folder else [""]
                    yield from (TestResult(path, (), "", "unloaded") for path in paths)
                # A panic ends a binary before its verdict, and before its other tests.
                case ["gitbeat", "exit", code] if concluded or code == "0":
                    yield "end"
                case _ if not package:
                    concluded = concluded or bool(re.match(r'FAIL\t|\{.*"Action":"fail"', line))
                case _ if event := _EVENT.search(line[-2000:]):
                    if result := package.result(event[1] or event[3], _OUTCOMES.get(event[2], "failed")):
                        place = places.setdefault(event[1] or event[3], len(places))
                        yield Started(result) if event[1] else Placed(result, place)
                    concluded = False
                case _:
                    concluded = concluded or line.lstrip("\x16") in ("PASS", "FAIL")

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        # With -v a test's messages come before its verdict, under its name.
        said: dict[str, list[str]] = {}
        for heading, *body in between(lines, r"=== (?:RUN|CONT|NAME) ", r"\s*--- (?:FAIL|PASS|SKIP)|=== "):
            messages = said.setdefault(heading.split()[-1], [])
            messages += [line for block in indented(body, _GO_LOG) for line in block]
        for block in indented(lines, r"\s*--- FAIL: \S"):
            yield [block[0], *said.pop(block[0].split()[2], []), *without(block[1:], r"\s*--- (?:PASS|SKIP)")]
        if any(re.match(r"goroutine \d+ .*:$", line) for line in lines):
            for block in between(lines, r"panic: |fatal error: ", r"FAIL|exit status|created by "):
                yield without(block, r"goroutine \d+ |\tpanic: ")
        yield from between(lines, "WARNING: DATA RACE", r"={10}|Goroutine ")
        if any(re.match(r"FAIL\s.*\[(?:build|setup) failed\]", line) for line in lines):
            yield from indented(lines, r"(?:vet: )?\S+\.go:\d+:\d+: ")

    def counts(self, lines: list[str]) -> Iterator[int]:
        # Only -v shows a skip. A test whose subtests were all skipped or unmatched passes too.
        verdicts = [match for line in lines if (match := re.match(r"\s*--- (PASS|SKIP): (\S+)", line))]
        parents = {match[2][:at] for match in verdicts for at, char in enumerate(match[2]) if char == "/"}
        passed = not verdicts or any(match[1] == "PASS" and match[2] not in parents for match in verdicts)
        for line in lines:
            if re.match(r"ok +\t\S+\t|\? +\t\S+\t\[no test files\]", line):
                yield int(passed and "[no test" not in line)


def _functions(text: str) -> set[str]:
    return set(re.findall(r"^func ((?:Test|Fuzz|Example)\w*)\(", text, re.MULTILINE))


class _Package:
    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder = root, folder
        self.tests: dict[str, tuple[str, Names]] = {}  # by the name that Go prints
        self.methods: dict[str, tuple[str, Names]] = {}

    def add(self, file: str) -> None:
        path = inside(self.root, self.folder / file)
        functions = _functions(text := source(self.root, path))
        for names in [*((name,) for name in functions), *names_in(path, text)]:
            known = self.tests if names[0] in functions else self.methods
            known.setdefault("/".join(names).replace(" ", "_"), (path, names))

    def result(self, printed: str, outcome: Outcome) -> TestResult | None:
        """Name a printed test by its source, with the rest as its row. Return None if no test has that name."""
        for known, name in ((self.methods, printed.partition("/")[2]), (self.tests, printed)):
            parts = name.split("/")
            for end in range(len(parts), 0, -1):
                if found := known.get(prefix := "/".join(parts[:end])):
                    return TestResult(*found, name.removeprefix(prefix), outcome)
        return None
