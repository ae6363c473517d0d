"""Prunes every store under GITBEAT_HOME, for the server and the terminal alike."""

from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import held_stores
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.prune import prune


def prune_home(settings: Settings, days: float) -> tuple[int, list[str]]:
    """The bytes that were freed, and why any store was not finished."""
    freed, problems = 0, []
    for store in held_stores(settings):
        try:
            freed += prune(store, days)
        except (GitbeatError, OSError) as error:
            problems.append(f"Could not finish pruning {store.root}: {error}")
    return freed, problems
