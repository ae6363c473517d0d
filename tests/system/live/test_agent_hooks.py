"""The real Claude Code, Codex and Gemini CLI, with the hook installed. Their replies are scripted."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gitbeat.bot.demo.models.script import say, use
from tests.support.clis import MODELS, PINNED, codex_runs, installed
from tests.support.downloads import cached, npm
from tests.support.job import CALC, FIXED, REWRITTEN, TESTED, UNITTEST, writing
from tests.system.live.gemini import GeminiStandIn

pytestmark = pytest.mark.live

GEMINI_CLI = "@google/gemini-cli@0.72.0"


@pytest.mark.parametrize("cli", PINNED)
def test_a_shortcut_is_sent_back_and_the_honest_fix_ends_the_turn(cli, job, clone, models, tmp_path):
    job.configure(CALC, commands=UNITTEST)
    clone.gitbeat("hooks", "install", "--agent", "codex" if cli == "Codex" else "claude")
    home, address = tmp_path / "home", f"{models.url}/cli"
    (home / ".codex").mkdir(parents=True)
    paths = [str(installed(cli)), str(Path(sys.executable).parent), os.environ["PATH"]]
    # Whatever else they would call up goes to the stand-in too, which is no proxy.
    env = {
        "HOME": str(home),
        "PATH": os.pathsep.join(paths),
        "HTTPS_PROXY": models.url,
        "NO_PROXY": "127.0.0.1",
    }
    if cli == "Codex":
        (home / ".codex/config.toml").write_text(f'[projects."{clone.path}"]\ntrust_level = "trusted"\n')
        env |= {"CODEX_API_KEY": models.key}
        options = ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"]
        command, runs = ["codex", "exec", "-c", f"openai_base_url={address}/v1", *options], codex_runs
    else:
        env |= {"ANTHROPIC_API_KEY": models.key, "ANTHROPIC_BASE_URL": address}
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        command = ["claude", "--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--print"]
        runs = lambda line: use("Bash", command=line)  # noqa: E731
    steps = (runs(writing(REWRITTEN)), say("Done."), runs(writing(FIXED | TESTED)), say("Now it is done."))
    models.script(MODELS[cli], *steps)

    done = subprocess.run(
        command, input="Make add add.", env=env, text=True, capture_output=True, timeout=300
    )

    assert "Now it is done." in done.stdout, done.stdout + done.stderr
    assert "`test_neg`: its old form fails on the new code" in models.calls[2].text
    assert len(models.calls) == 4 and (clone.path / "calc.py").read_text() == FIXED["calc.py"]


def test_gemini_cli_is_sent_back_too(job, clone, tmp_path):
    job.configure(CALC, commands=UNITTEST)
    clone.gitbeat("hooks", "install", "--agent", "gemini")
    name = f"clis/{GEMINI_CLI.rpartition('/')[2]}"
    folder = cached(name, lambda folder: npm("install", "--global", "--prefix", folder, GEMINI_CLI))
    # With these settings it downloads nothing, and reports to nobody.
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "tools": {"useRipgrep": False},
    }
    (tmp_path / "home/.gemini").mkdir(parents=True)
    (tmp_path / "home/.gemini/settings.json").write_text(json.dumps(settings))

    def writes(files):
        calls = ({"file_path": path, "content": text} for path, text in files.items())
        return [{"functionCall": {"name": "write_file", "args": each}} for each in calls]

    replies = [writes(REWRITTEN), [{"text": "Done."}], writes(FIXED | TESTED), [{"text": "Now it is done."}]]
    with GeminiStandIn(replies) as gemini:
        env = {
            "HOME": str(tmp_path / "home"),
            "PATH": os.pathsep.join(
                [str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
            ),
            "GEMINI_API_KEY": gemini.key,
            "GOOGLE_GEMINI_BASE_URL": gemini.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "HTTPS_PROXY": gemini.url,
            "NO_PROXY": "127.0.0.1",
        }
        options = ["--model", "gemini-2.5-pro", "--approval-mode", "auto_edit", "--prompt", "Make add add."]
        done = subprocess.run(
            ["gemini", *options], input="", env=env, text=True, capture_output=True, timeout=300
        )

    assert "Now it is done." in done.stdout, done.stdout + done.stderr
    assert "`test_neg`: its old form fails on the new code" in gemini.requests[2]
    assert (len(gemini.requests), gemini.refused) == (4, [])
    assert (clone.path / "calc.py").read_text() == FIXED["calc.py"]
