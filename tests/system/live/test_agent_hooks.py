"""The real Claude Code and Codex, with the hook installed. Their replies are scripted."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gitbeat.bot.demo.models.script import say, use
from tests.support.clis import MODELS, PINNED, codex_runs, installed
from tests.support.job import CALC, FIXED, REWRITTEN, TESTED, UNITTEST, writing

pytestmark = pytest.mark.live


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
