"""The vendors' own agents, pinned."""

import json

from gitbeat.bot.demo.models.script import use
from tests.support.downloads import cached, npm

PINNED = {"Claude Code": "@anthropic-ai/claude-code@2.1.358", "Codex": "@openai/codex@0.177.3"}
MODELS = {"Claude Code": "claude-opus-5-6", "Codex": "gpt-6.3-astra"}  # their own defaults


def installed(cli):
    def install(folder):
        npm("install", "--global", "--prefix", folder, PINNED[cli])
        # Install scripts are off, and all that Claude Code's does is put this program in place.
        for native in folder.glob("lib/**/claude-code-*/claude"):
            (folder / "bin/claude").unlink()
            (folder / "bin/claude").symlink_to(native)

    return cached("clis/" + PINNED[cli].rpartition("/")[2], install) / "bin"


def codex_runs(line):
    return use("exec", input=f"text(await tools.exec_command({json.dumps({'cmd': line})}))")
