"""`gitbeat demo`: the real server, a stand-in for GitHub, and a maintainer who types two commands."""

import os
import secrets
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from gitbeat.bot import sandboxing
from gitbeat.bot.clone_gate.consent import require_consent
from gitbeat.bot.demo.github.hub import DemoGitHub, Hook
from gitbeat.bot.demo.github.state import Issue
from gitbeat.bot.demo.models.standin import DemoModels
from gitbeat.bot.demo.sample import load_sample, script_models
from gitbeat.bot.demo.screen import Screen
from gitbeat.bot.demo.server import ServerProcess, without_credentials
from gitbeat.bot.settings import load_settings
from gitbeat.bot.terminal import say
from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.errors import GitbeatError

SCRIPTED_SECONDS, LIVE_SECONDS = 180, 1800
_MODEL_SETTINGS = (
    "ANTHROPIC_",
    "OPENAI_",
    "GITBEAT_PLANNER",
    "GITBEAT_EXECUTOR",
    "GITBEAT_AGENT_ENV",
    "GITBEAT_MAX_USD",
    "GITBEAT_MODEL_TIMEOUT",
    "GITBEAT_SANDBOX_",
)
# What the maintainer says to each kind of notice.
_REPLIES = {"approval_requested": "/beat approve", "questioned": "Use your judgement."}


def show(*, live: bool) -> None:
    sample, screen, secret = load_sample(), Screen(), secrets.token_hex(16)
    settings = load_settings()
    walled = sandboxing.sandbox(settings).bubblewrap is not None
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gitbeat-demo-")))
        hub = stack.enter_context(DemoGitHub(root / "github"))
        env = without_credentials() | {
            # The sample's `python3` is the one that runs gitbeat.
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "GITBEAT_HOME": str(root / "home"),
            "GITBEAT_SANDBOX": "bubblewrap" if walled else "none",
            "GITBEAT_WEBHOOK_SECRET": secret,
            "GITHUB_TOKEN": hub.accounts.issue_token("gitbeat[bot]"),
            "GITHUB_API_URL": hub.api_url,
            "GITHUB_SERVER_URL": hub.url,
        }
        if live:
            check_model(settings.model("planner"))
            check_model(settings.model("executor"))
            require_consent(settings, "The live demo runs commands and code that a model writes")
            env |= {name: value for name, value in os.environ.items() if name.startswith(_MODEL_SETTINGS)}
        else:
            models = stack.enter_context(DemoModels())
            script_models(models, sample)
            env |= {"ANTHROPIC_BASE_URL": models.url, "ANTHROPIC_API_KEY": models.key}
        screen.introduce(live=live)
        if not walled:
            say("The sample's commands run without a sandbox.\n")
        repo = hub.create_repo("demo/textkit", sample["files"])
        repo.grant("maintainer", "write")
        server = stack.enter_context(ServerProcess(env, root / "server.log"))
        hook = Hook(f"{server.url}/webhook", secret)
        issue = repo.open_issue("reporter", sample["issue"]["title"], sample["issue"]["body"])
        screen.issue(issue)
        _comment(issue, hook, "/beat run")
        _follow(issue, hook, screen, server, LIVE_SECONDS if live else SCRIPTED_SECONDS)
        screen.conclude(issue, repo.pulls[0], live=live)


def _comment(issue: Issue, hook: Hook, text: str) -> None:
    """The maintainer comments, and GitHub tells the server."""
    event = issue.comment("maintainer", text).event("created")
    # If the server has died, `_follow` says so and shows its log.
    with suppress(OSError):
        hook.send("issue_comment", event)


def _follow(issue: Issue, hook: Hook, screen: Screen, server: ServerProcess, seconds: int) -> None:
    """Show the thread as it grows, up to the pull request."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and server.process.poll() is None:
        for comment in screen.catch_up(issue):
            first_line = comment.body.partition("\n")[0]
            if " pull_opened-" in first_line:
                return
            if " escalated-" in first_line:
                raise GitbeatError("The run stopped for a person, as the last comment says.")
            for notice, reply in _REPLIES.items():
                if f" {notice}-" in first_line:
                    _comment(issue, hook, reply)
        time.sleep(0.05)
    raise GitbeatError(f"The demo did not reach a pull request. The server's log:\n{server.log.read_text()}")
