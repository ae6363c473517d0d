"""Finds the steps that failed in the log of an Actions job."""

import re
from dataclasses import dataclass

from gitbeat.core.languages.failures.excerpt import failure_excerpt
from gitbeat.core.languages.output import plain_lines, shortened
from gitbeat.core.text import clip

MAX_STEPS = 2
MAX_TESTS = 3
_STEP = re.compile(r"(?m)^(?=##\[group\]Run |Post job cleanup\.)")
_EXITED = "##[error]Process completed with exit code"
# The runner prints a step's script in bold cyan, a line at a time, above its settings.
_SCRIPT_LINE = re.compile(r"(?m)^\x1b\[36;1m(.*)\x1b\[0m\r?$")
_MARK = re.compile(r"(?m)^(?:##\[(?:group|endgroup|error|warning|notice|command)\]|\[command\])")
_ANT_TASK = re.compile(r"^ +\[[a-z]+\] ?")
_FAILED_TEST = re.compile(r"<<< (?:FAILURE|ERROR)!$|Caused an ERROR$|\sFAILED(?::|$)")
_VERDICT = re.compile(r"\[ERROR\] +\S|What went wrong|: error\b|^Caused by: |^error\b")
_FILLER = re.compile(
    r"^\s*at \S|\[(?:ERROR|INFO)\][ -]*$|\[Help 1\] http|[Rr]e-run Maven|For more information|Download(?:ing|ed) from"
)


@dataclass(frozen=True)
class FailedStep:
    script: str  # It is empty for a step that uses an action, and for the log of another service.
    excerpt: str


def failed_steps(log: str, limit: int = 2000) -> list[FailedStep]:
    """Return the first steps that failed. A log that marks none is taken as one step."""
    steps = _STEP.split(log)
    # A step that passes can print an error too, so one that exited with a failure comes first.
    failed = [step for step in steps if _EXITED in step] or [step for step in steps if "##[error]" in step]
    return [_read(step, limit) for step in failed[:MAX_STEPS] or [log]]


def _read(step: str, limit: int) -> FailedStep:
    script, output = "", step
    if step.startswith("##[group]Run "):
        header, _, output = step.partition("##[endgroup]")
        script = "\n".join(_SCRIPT_LINE.findall(header))
    if "##[error]" in output:
        ending = output.find("\n", output.rindex("##[error]"))
        output = output[:ending] if ending >= 0 else output
    lines = plain_lines(_MARK.sub("", output))
    excerpt = failure_excerpt("\n".join(lines), limit)
    return FailedStep(script, "\n…\n".join(filter(None, [excerpt, _verdicts(lines, excerpt, limit)])))


def _verdicts(lines: list[str], excerpt: str, limit: int) -> str:
    """Return the build tool's own errors that the excerpt lacks. One step may run many tools, and loud ones."""
    bare = (_ANT_TASK.sub("", line) for line in lines)
    said = [line for line in bare if line.strip() and not _FILLER.search(line)]
    tests = [said[max(at - 1, 0) : at + 3] for at, line in enumerate(said) if _FAILED_TEST.search(line)]
    errors = [said[at : at + 2] for at, line in enumerate(said) if _VERDICT.search(line)]
    found = dict.fromkeys(shortened(line, 240) for block in [*tests[:MAX_TESTS], *errors] for line in block)
    return clip("\n".join(line for line in found if line.strip() not in excerpt), limit)
