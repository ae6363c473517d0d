"""The remote's refs as last observed, and the settings that its default branch holds."""

from functools import lru_cache

from gitbeat.core.config import CONFIG_PATH, Config, load_config
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import Pull
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.events import GateRequested, Pushed
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.shapes import Actor
from gitbeat.core.text import listed, one_line
from gitbeat.core.workspace.store import Store


def branch_ref(name: str) -> str:
    return f"refs/heads/{name}"


class NoSuchBranch(GitbeatError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"There is no branch `{name}` with a commit to start from. Create it, or name another."
        )
        self.name = name


class Heads:
    def __init__(self, runner: Runner, journal: Journal) -> None:
        self._runner = runner
        self._journal = journal
        self._branches: dict[str, str | None] = {}

    def refresh(self) -> None:
        """Fetch the log, the item's branches, and every other that has been asked about."""
        self._fetch([*self._branches, *self._own()])
        if new := [name for name in self._own() if name not in self._branches]:
            self._fetch([*self._branches, *new])

    def _own(self) -> list[str]:
        state = self._journal.state
        return [state.branch.base, state.branch.name] if state.branch.name else []

    def _fetch(self, names: list[str]) -> None:
        found = self._runner.store.heads(self._journal.ref, *map(branch_ref, names))
        self._branches = {name: found.get(branch_ref(name)) for name in names}
        self._journal.follow(found.get(self._journal.ref))

    def branch(self, name: str) -> str | None:
        if name not in self._branches:
            if self._runner.store.git.attempt("check-ref-format", branch_ref(name)).code:
                return None
            self._branches[name] = self._runner.store.head(branch_ref(name))
        return self._branches[name]

    def base(self, name: str) -> str:
        if head := self.branch(name):
            return head
        raise NoSuchBranch(name)

    def of_pull(self, number: int) -> str | None:
        """Return a pull request's head from its own ref, which is the only way to a fork's commits."""
        assert self._runner.forge
        return self._runner.store.head(self._runner.forge.pull_ref(number))

    def gate_request(self, pull: Pull) -> GateRequested:
        """Return the request to gate a pull request that comes from this repository itself."""
        return GateRequested(pull=pull.number, head=self.base(pull.branch), base=self.base(pull.base))

    def pushed(self, old: str, head: str, start: str) -> Pushed:
        """Return the event for people's commits since `old`, on a branch that leaves its base at `start`."""
        authors = self._runner.store.git.records("log", "-z", "--format=%an", head, "--not", old, start)
        actor = Actor(role="operator", name=one_line(listed(dict.fromkeys(authors), 3)) or None)
        return Pushed(actor=actor, commit=head, start=start, commits=len(authors))

    def moved(self, name: str, head: str) -> None:
        self._branches[name] = head

    def config(self) -> Config:
        """Return the config in force. It is never a work branch's, since the executor writes those."""
        return self._runner.config or config_at(self._runner.store, self.base(self._runner.default_branch()))


@lru_cache(maxsize=16)
def config_at(store: Store, commit: str) -> Config:
    return load_config(store.read(commit, CONFIG_PATH))
