"""Whether GitHub takes the bot's token. While it does not, the server says so once and asks it next to nothing."""

import logging
import threading
import time
from collections.abc import Callable

from gitbeat.core.errors import GitbeatError, Revoked, Unreachable

# GitHub has been known to refuse a good token for a while. After the last of these, only a restart helps.
RETRY_SECONDS = (10, 60, 300, 1800, 7200)
PROBLEM = "GitHub refuses the bot's token or key. Replace it, and restart the server."

logger = logging.getLogger(__name__)


class Access:
    def __init__(self, ask: Callable[[str], object]) -> None:
        """`ask` makes one request about a repository."""
        self.refused_on: str | None = None  # a repository
        self._ask = ask
        self._tries: list[float] = []
        self._lock = threading.Lock()

    def refused(self, repo: str, error: Revoked) -> None:
        with self._lock:
            if not self.refused_on:
                logger.error("%s Work waits until that is mended and the server is restarted.", error)
                self.refused_on = repo
                self._tries = [time.monotonic() + seconds for seconds in RETRY_SECONDS]

    def try_again(self) -> None:
        if not (self.refused_on and self._tries and time.monotonic() >= self._tries[0]):
            return
        del self._tries[0]
        try:
            self._ask(self.refused_on)
        except Unreachable:
            return
        except GitbeatError:
            pass  # any other answer is to a token that was taken
        logger.warning("GitHub takes the bot's token again, and work goes on.")
        self.refused_on = None
