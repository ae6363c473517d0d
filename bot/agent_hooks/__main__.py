"""What an agent's settings start: `gitbeat hooks agent`, without the time that the whole terminal takes to load."""

import sys

from gitbeat.bot.agent_hooks.turn import answer_host

if __name__ == "__main__":
    answer_host(*sys.argv[1:])
