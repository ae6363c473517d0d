import subprocess
import sys

import pytest


@pytest.mark.fast
def test_the_demo(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "gitbeat.bot.cli", "demo"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    output = " ".join(done.stdout.split())
    story = [
        "replies are scripted",
        "WP01 attempt 1 failed the gate",
        "WP02 committed as",
        "1 with a test that fails",
        "FIX01 committed as",
        "pull request #2 opened",
        "The review caught a fault",
    ]
    assert sorted(story, key=output.index) == story
