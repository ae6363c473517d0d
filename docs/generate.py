"""Writes the parts of the manual that come from the code. With --check, fails where they have drifted."""

import re
import sys
from pathlib import Path

import click

from gitbeat.bot.cli.main import main
from gitbeat.bot.settings import Settings
from gitbeat.core.config import Config
from gitbeat.core.heartbeat.checks.package import CHECKS
from gitbeat.core.heartbeat.commands.verbs import SECTIONS, THREAD
from gitbeat.core.heartbeat.decide import TABLE
from gitbeat.core.plan.model import Plan

DOCS = Path(__file__).parent
MARKED = re.compile(r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)")


def table(head, rows):
    lines = [head, ["---"] * len(head), *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def default_of(field):
    if field.is_required():
        return "required"
    shown = field.default
    if field.default_factory or shown in (None, "", []):
        return ""
    return f"`{str(shown).lower() if isinstance(shown, bool) else shown}`"


def keys(model, prefix=""):
    for name, field in model.model_fields.items():
        yield [f"`{prefix}{name}`", default_of(field), field.description]
        for inner in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if hasattr(inner, "model_fields"):
                yield from keys(inner, f"{prefix}{name}{'.' if inner is field.annotation else '[].'}")


def usage(command, context):
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from usage(inner, click.Context(inner, context, name))
        return
    options = [param for param in command.params if isinstance(param, click.Option)]
    words = [
        context.command_path,
        *(piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"),
    ]
    notes = "".join(
        "<br>`{}`: {}".format(*record) for option in options if (record := option.get_help_record(context))
    )
    yield [f"`{' '.join(words)}`", " ".join(command.help.split()) + notes]


def terminal():
    root, text = click.Context(main, info_name="gitbeat"), ""
    for section, verbs in SECTIONS.items():
        commands = {verb.name: main.get_command(root, verb.name) for verb in verbs}
        rows = [
            row
            for name, command in commands.items()
            for row in usage(command, click.Context(command, root, name))
        ]
        text += f"\n### {section}\n\n{table(['Command', 'Does'], rows)}"
    return text


PARTS = {
    "terminal": terminal,
    "thread": lambda: table(
        ["Command", "Does"],
        ([f"`{f'/beat {name} {verb.thread}'.strip()}`", verb.does] for name, verb in THREAD.items()),
    ),
    "config": lambda: table(["Key", "Default", "Meaning"], keys(Config)),
    "plan": lambda: table(
        ["Key", "Default", "Meaning"],
        ([key.replace("work_packages[].", "…"), *rest] for key, *rest in keys(Plan)),
    ),
    "settings": lambda: table(
        ["Variable", "Default", "Meaning"], ([key.upper(), *rest] for key, *rest in keys(Settings))
    ),
    "checks": lambda: table(["Check", "Rule"], ([f"`{name}`", rule] for name, rule in CHECKS.items())),
    "decide": lambda: table(
        ["When", "Action"], ([row.when, f"`{row.action}`" if row.action else "idle"] for row in TABLE)
    ),
}

if __name__ == "__main__":
    stale = []
    for page in sorted(DOCS.glob("*.md")):
        text = page.read_text(encoding="utf-8")
        fresh = MARKED.sub(lambda match: f"{match[1]}{PARTS[match[2]]()}{match[3]}", text)
        if fresh != text and "--check" in sys.argv:
            stale.append(f"docs/{page.name} is stale. Run: make docs")
        elif fresh != text:
            page.write_text(fresh, encoding="utf-8")
    sys.exit("\n".join(stale) or None)
