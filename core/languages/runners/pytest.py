"""pytest."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, total
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection

_HEADING = r"_+ (?!_ )\S.* _+$"
_SUMMARY = r"(?:FAILED|ERROR) \S+(?:::|\.py\b)"
_PLACE = re.compile(r"\S+:\d+:(?: in \S+| \w+)?$")
_FOREIGN = re.compile(r"(?:site|dist)-packages/|/lib/python3|<frozen ")


class Pytest(TestRunner):
    command = "pytest"
    frames = _FOREIGN.pattern

    def inject(self, into: Injection) -> None:
        # By an entry point, since `-p` would fail a command that sets its own PYTHONPATH.
        about = {
            "gitbeat_reporter-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: gitbeat-reporter\nVersion: 1\n",
            "gitbeat_reporter-1.dist-info/entry_points.txt": "[pytest11]\ngitbeat_pytest = gitbeat_pytest\n",
        }
        into.python("gitbeat_pytest.py", "for_pytest.py", about)
        if into.mentions("PYTEST_DISABLE_PLUGIN_AUTOLOAD|--disable-plugin-autoload"):
            into.name_module("PYTEST_PLUGINS", "gitbeat_pytest")

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        summaries = [line for line in lines if re.match(_SUMMARY, line)]
        # With pytest's short summary comes the id that reruns the test.
        ids = {_name(line): line.split(" - ")[0] for line in summaries}
        told = set()
        for heading, *body in between(lines, _HEADING, r"={3,}|-+ (?:Captured|generated|coverage)"):
            name = heading.strip("_ ")
            if any(line.startswith("E ") for line in body):
                told.add(name.split(" of ")[-1].removeprefix("ERROR collecting "))
                yield [
                    ids.get(name, name if name.startswith("ERROR ") else f"FAILED {name}"),
                    *_pytest_body(body),
                ]
            elif name in ids:  # a doctest, or another style of traceback
                told.add(name)
                yield [ids[name], *body]
        # Without tracebacks there is only the summary. An excerpt that is read again looks the same.
        for block in between(lines, _SUMMARY, r"(?![>E ] |\S+:\d+:|…)"):
            if _name(block[0]) not in told:
                yield block

    def counts(self, lines: list[str]) -> Iterator[int]:
        counted = (
            r"\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)"
        )
        for line in lines:
            if re.match(rf"(?:=+ )?(?:no tests ran|{counted}(?:, {counted})*) in [\d.]+ ?s", line):
                yield total(r"\b(\d+) (?:subtests )?(?:x?passed|failed)", line)
            elif re.fullmatch(r"[.sxX]+ +\[ *\d+%\]", line):  # all that -qq prints
                yield line.count(".") + line.count("X")


def _name(summary: str) -> str:
    test_id = summary.split(" - ")[0].split(" ", 1)[1]
    return test_id.split("::", 1)[-1].replace("::", ".")


def _pytest_body(body: list[str]) -> Iterator[str]:
    source: list[str] = []
    for above, line in zip(["", *body], body, strict=False):
        if line.startswith(">"):
            source = [line]
        elif _PLACE.match(line):
            if not _FOREIGN.search(line):
                yield from [*source, line]
            source = []
        elif line.startswith("E "):
            yield from [*source, line]
            source = []
        elif ": in " in above and _PLACE.match(above) and not _FOREIGN.search(above):
            yield line
