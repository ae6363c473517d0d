"""The one branch that an item may push to, whatever its log says."""

import contextlib
from collections.abc import Iterator, Sequence

from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import Thread
from gitbeat.core.heartbeat.heads import Heads, config_at
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.events import Located
from gitbeat.core.log.journal import Journal
from gitbeat.core.markdown import code
from gitbeat.core.problems import Invalid

MAX_CONFIGS = 50


def require_own_branch(runner: Runner, journal: Journal, heads: Heads, threads: Sequence[Thread]) -> None:
    located = [event for event in journal.events if isinstance(event, Located)]
    if not located:
        return
    name, pull = located[-1].branch, threads[0].pull if threads else None
    if runner.forge and name == runner.default_branch():
        is_own = False
    elif located[-1].adopted:
        its_item = pull and f"{journal.item}-".startswith(f"pr-{pull.number}-")
        is_own = bool(pull and its_item and not pull.from_fork and pull.branch == name)
    else:
        is_own = located[0] == located[-1] in journal.written_here or name in (
            pattern.replace("{item}", journal.item) for pattern in _patterns(runner, heads)
        )
    if not is_own:
        raise GitbeatError(
            f"The log names {code(name)} as the work branch, which this item may not push to. "
            "Nothing was pushed there. Stop this item, and run it again."
        )


def _patterns(runner: Runner, heads: Heads) -> Iterator[str]:
    """Yield today's pattern for branches, and those that the default branch has had."""
    yield heads.config().branch
    yield Config().branch
    head = heads.base(runner.default_branch())
    for commit in runner.store.git("rev-list", f"-{MAX_CONFIGS}", head, "--", CONFIG_PATH).split():
        with contextlib.suppress(Invalid):
            yield config_at(runner.store, commit).branch
