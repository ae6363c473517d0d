"""Writes demo.svg from a real run of `gitbeat demo`: the issue, the work after its approval, and the pull request."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

WIDTH = 110

if __name__ == "__main__":
    env = os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(WIDTH), "TERM": "xterm-256color"}
    run = subprocess.run(
        [sys.executable, "-m", "gitbeat.bot.cli", "demo"], env=env, check=True, capture_output=True, text=True
    )
    lines = run.stdout.splitlines()

    def find(text):
        return next(number for number, line in enumerate(lines) if text in Text.from_ansi(line).plain)

    shown = [
        *lines[: find("status ▸")],
        "  …",
        *lines[find("maintainer approved") : find("pull request #2 opened") + 1],
        *lines[find("pull request #2:") : find("git log ")],
    ]
    console = Console(record=True, width=WIDTH, force_terminal=True, file=io.StringIO())
    console.print(Text.from_ansi("\n".join(shown)))
    # Without its fonts, the picture loads nothing from elsewhere.
    picture = re.sub(r"(?s)@font-face \{.*?\}|<!--.*?-->", "", console.export_svg(title="make demo"))
    Path(__file__).with_name("demo.svg").write_text(re.sub(r"(?m)\s+$", "", picture) + "\n", encoding="utf-8")
