"""Each in a process of its own, since `configure` takes over the process's logging."""

import json
import os
import pty
import subprocess
import sys

import pytest

from gitbeat.bot.server.logs import Secrets
from gitbeat.bot.settings import Settings

PRELUDE = """
import logging, os, threading, warnings
from gitbeat.bot.server.logs import configure
from gitbeat.bot.settings import load_settings
configure(load_settings())
secret = os.environ["GITBEAT_WEBHOOK_SECRET"]
"""
EVERY_SOURCE = """
logging.getLogger("gitbeat.a").info("two\\nlines %s", secret, extra={"fields": {"seq": 3, "task": secret}})
logging.getLogger("waitress").warning("found %s", "ghp_" + "a1B2" * 9)
logging.getLogger("gitbeat.a").info("too few for %s %s", secret)
warnings.warn(secret)
thread = threading.Thread(target=lambda: int(secret))
thread.start()
thread.join()
raise RuntimeError(secret)
"""


def run(script, stderr=subprocess.PIPE):
    env = {**os.environ, "GITBEAT_WEBHOOK_SECRET": 'a "planted" secret é'}
    return subprocess.run([sys.executable, "-c", PRELUDE + script], env=env, stderr=stderr, text=True).stderr


def test_every_source_gives_one_redacted_object_a_line():
    output = run(EVERY_SOURCE)
    ours, waitress, unfit, warning, thread, main = map(json.loads, output.splitlines())
    assert "planted" not in output
    assert ours.pop("time").endswith("+00:00")
    assert ours == {
        "level": "info",
        "logger": "gitbeat.a",
        "message": "two\nlines [redacted]",
        "seq": 3,
        "task": "[redacted]",
    }
    assert (waitress["logger"], waitress["message"]) == ("waitress", "found [redacted]")
    assert unfit["message"].startswith("too few for")
    assert "UserWarning: [redacted]" in warning["message"]
    assert "ValueError" in thread["traceback"]
    assert main["traceback"].endswith("RuntimeError: [redacted]")


def test_dbos_keeps_no_handler_of_its_own():
    output = run(
        "from dbos import DBOS\n"
        "DBOS(config={'name': 'test', 'system_database_url': 'sqlite:///' + os.environ['GITBEAT_HOME'] + '/q'})\n"
        "DBOS.logger.error(secret)"
    )
    last = [json.loads(line) for line in output.splitlines()][-1]
    assert (last["logger"], last["message"]) == ("dbos", "[redacted]")


def test_a_terminal_gets_plain_text_and_no_escape_sequences():
    reader, terminal = pty.openpty()
    run(
        "logging.getLogger('gitbeat').info('\\x1b[2J' + secret, extra={'fields': {'wake': 'a/b#1'}})",
        terminal,
    )
    os.close(terminal)
    with os.fdopen(reader) as screen:
        assert screen.readline().endswith(" info a/b#1: ?[2J[redacted]\n")


@pytest.mark.parametrize(
    ("url", "text", "redacted"),
    [
        ("postgresql://bot:open%20sesame@db/q", "open sesame, open%20sesame", "[redacted], [redacted]"),
        ("postgresql://bot:open@sesame@db/q", "tried open@sesame", "tried [redacted]"),
        ("postgresql://db/q?user=bot&password=open-sesame", "tried open-sesame", "tried [redacted]"),
        ("postgres://bot:pw@db/q", "postgresql://bot:pw@db/q", "postgresql://bot:[redacted]@db/q"),
        ("postgres://db:5432/q", "http://db:5432/q", "http://db:5432/q"),
    ],
)
def test_the_databases_password_is_a_secret(url, text, redacted):
    assert Secrets(Settings(gitbeat_database_url=url))(text) == redacted
