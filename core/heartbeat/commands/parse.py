"""Finds commands in what people write. A command starts a line, outside code, quotes and HTML."""

import re
from dataclasses import dataclass

from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.commands.amounts import dollars_in
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.commands.prose import plain_pieces
from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.markdown import code
from gitbeat.core.text import nearest, one_line

_START = re.compile(r" {0,3}/beat(?=\s|$)", re.IGNORECASE)
# Phones turn two hyphens into a dash.
_OPTION = re.compile(r"(?<!\S)(?:--|[\u2013\u2014])([a-z]+)(?![\w-])(?:[= \t]+(\S+))?")
_TAG = "\ue000"


@dataclass(frozen=True)
class Said:
    before: str  # what stands above the first command
    commands: list[str]  # each from after `/beat` up to the next


def split(body: str) -> Said:
    lines = re.split(r"\r\n?|\n", body.replace(_TAG, ""))
    starts = _command_lines(lines)
    spans = zip(starts, [*starts[1:], len(lines)], strict=False)
    commands = [_START.sub("", "\n".join(lines[start:end]), count=1).rstrip() for start, end in spans]
    return Said("\n".join(lines[: starts[0]] if starts else lines).strip(), commands)


def parse(typed: str, by: str) -> Command:
    """Read one command, or raise a UsageError that names the nearest thing that would have worked."""
    first, _, below = typed.partition("\n")
    word, *rest = first.split(maxsplit=1) or ["help"]
    verb = word.lower().rstrip(".,:;!")
    if verb not in THREAD:
        raise UsageError(
            f"{code('/beat ' + one_line(word, 40))} is not a command. Did you mean `/beat {nearest(verb, THREAD)}`? "
            "`/beat help` lists them all."
        )
    allowed = re.findall(r"--(\w+)", THREAD[verb].thread or "")
    options: dict[str, str] = {}
    line = "".join(rest)
    without_options = _OPTION.sub(lambda match: " " * len(match[0]), line)
    words = [each.start() for each in re.finditer(r"\S+", without_options)]

    def take(match: re.Match[str]) -> str:
        if match[0][0] != "-" and words and words[0] < match.start() < words[-1]:
            return match[0]  # within a sentence, a dash is a dash
        if match[1] in allowed and match[2]:
            options[match[1]] = match[2].strip("`")
            return ""
        # Any other flag is part of the text: "add a --verbose flag".
        if close := nearest(match[1], allowed, 0.8):
            raise UsageError(f"`--{match[1]}` is not understood. Type: `/beat {verb} --{close} VALUE`")
        is_budget = match[1] == "budget" and re.fullmatch(r"\$?[\d.]+", match[2] or "")
        if is_budget or not THREAD[verb].thread:
            usage = f"/beat {verb} {THREAD[verb].thread}".strip()
            raise UsageError(f"`/beat {verb}` does not take `--{match[1]}`. Type: `{usage}`")
        return match[0]

    text = f"{_OPTION.sub(take, line).strip()}\n{below}".strip()
    if verb == "waive":
        check, *reason = text.split(maxsplit=1) or [""]
        return Command(verb, by, "".join(reason), check=check.strip("`:,"))
    budget = dollars_in(options["budget"]) if "budget" in options else None
    return Command(verb, by, text, budget=budget, base=options.get("base"))


def _command_lines(lines: list[str]) -> list[int]:
    """Tag each line that could be a command, and see which tags Markdown leaves as plain text."""
    tagged = [
        _START.sub(rf"\g<0>{_TAG}{n}", line, count=1) if _START.match(line) else line
        for n, line in enumerate(lines)
    ]
    if tagged == lines:
        return []
    pieces = plain_pieces("\n".join(tagged), quoted=True)
    found = [int(number) for piece in pieces for number in re.findall(rf"{_TAG}(\d+)", piece)]
    return sorted(number for number in set(found) if number < len(lines) and _START.match(lines[number]))
