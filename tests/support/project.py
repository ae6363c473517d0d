"""A tiny project, and the plans and replies that tests script for it."""

import re
import sys

from gitbeat.bot.demo.models.script import block, use

PLANNER, EXECUTOR = "claude-opus-5-6", "claude-sonnet-5-6"
PYTHON = f"{sys.executable} -S"

CONFIG = """\
commands:
  test: sh tests/run.sh
approval: risky
"""

FILES = {
    ".gitbeat/config.yaml": CONFIG,
    ".gitignore": "ignored/\n",
    "README.md": "# shop\n",
    "greeting.txt": "helo\n",
    "farewell.txt": "by\n",
    "tests/run.sh": "! grep -l BROKEN *.txt\n",
}


def package(id="WP01", file="greeting.txt", word="hello", **more):
    """A package that is done when `file` holds the line `word`."""
    criterion = {"id": "AC-01", "statement": f"It says {word}.", "verify": f"grep -qx {word} {file}"}
    prompt = {"objective": f"{file} says {word}.", "acceptance": [criterion], **more.pop("prompt", {})}
    return {"id": id, "title": f"Say {word}", "owned_files": [file], "prompt": prompt, **more}


def second(**more):
    return package("WP02", "farewell.txt", "bye", **{"dependencies": ["WP01"], **more})


def plan(*packages, title="Fix the spelling"):
    return {"title": title, "work_packages": list(packages or [package()])}


def plans(*packages, **more):
    return block("PLAN", plan(*packages, **more))


def report(summary="I fixed it.", **more):
    return block("REPORT", {"status": "done", "summary": summary, **more})


def writes(file="greeting.txt", word="hello", summary="I fixed it."):
    """One whole executor run."""
    return use("write", path=file, content=f"{word}\n"), report(summary)


def rules(*allowed, reason="The request says nothing of it."):
    return block(
        "RULING",
        {"rulings": [{"id": n, "allowed": each, "reason": reason} for n, each in enumerate(allowed, 1)]},
    )


def reviews(*points):
    return block("REVIEW", {"summary": "It adds now.", "points": list(points)})


def answers(text="Because of the vowel."):
    return block("ANSWER", {"answer": text})


def approves_all(call):
    """A judge that says yes to each criterion that it is shown."""
    ids = re.findall(
        r"(?m)^- (\S+): ", call.turns[0].text.rpartition("Judge each criterion:")[2].partition("\n\n")[0]
    )
    return block(
        "VERDICT", {"criteria": [{"id": id, "met": True, "reason": "The diff shows it."} for id in ids]}
    )
