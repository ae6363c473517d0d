"""What a runner that is about to be killed does."""

import os

import gitbeat.bot.github.forge
import gitbeat.core.agents.providers.anthropic  # noqa: F401  (loaded once, before the fork)
from gitbeat.bot.settings import load_settings
from gitbeat.bot.wiring import github_runner
from gitbeat.core.heartbeat.wakes.items import wake_thread


def work(env, repo, number):
    os.setsid()
    os.environ.clear()
    os.environ.update(env)
    wake_thread(github_runner(load_settings(), repo), number)
