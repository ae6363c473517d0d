"""What an action is given, and what it gives back. Only the loop writes the log."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gitbeat.core.agents.conversation import Model
from gitbeat.core.agents.images import Shown, gather
from gitbeat.core.agents.loop import Agent
from gitbeat.core.agents.meter import Meter
from gitbeat.core.agents.planner import Planner
from gitbeat.core.agents.tools import READING, Toolbox
from gitbeat.core.agents.workbench import PlannersToolbox
from gitbeat.core.config import Config
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.checks.judgement import Judgement
from gitbeat.core.heartbeat.decide import Row
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.report.titles import commit_message
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.events import Asked, Event, Noted
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.state import ITEM_WIDE, State
from gitbeat.core.log.task import Task
from gitbeat.core.markdown import code
from gitbeat.core.packet.notes import repository_notes
from gitbeat.core.paths import Scope
from gitbeat.core.verdict import Verdict
from gitbeat.core.workspace.repository import Author
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Store
from gitbeat.core.workspace.worktree import Worktrees


@dataclass(frozen=True)
class Landing:
    """A commit for the remote, and the events that name it. The remote takes all of it or none."""

    commit: str
    events: Sequence[Event]
    ref: str | None = None  # a new ref; by default the work branch moves


@dataclass(frozen=True)
class Outcome:
    events: Sequence[Event] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # for the log's tree
    landing: Landing | None = None
    checkpoint: bool = False


@dataclass(frozen=True)
class Context:
    runner: Runner
    state: State
    row: Row  # of the decision table, which chose this action
    events: Sequence[Event]
    read: Callable[[str], bytes | None]  # a file of the log
    load_config: Callable[[], Config]
    base_head: Callable[[], str]
    meter: Meter
    cancel: threading.Event
    keep: Callable[[Outcome], None]  # for what is finished, and is recorded even if the action then fails
    worktrees: Worktrees  # lent until the action ends
    author: Callable[[], Author]
    doing: Callable[[str], None]
    log_head: str | None
    heads: Heads  # Only an action that is not long may use it.
    _shells: dict[str, Shell] = field(default_factory=dict)
    _noted: list[str] = field(default_factory=list)

    @property
    def store(self) -> Store:
        return self.runner.store

    @property
    def config(self) -> Config:
        return self.load_config()

    @property
    def tip(self) -> str:
        """Return the branch's head or, until it has one, the base's."""
        return self.state.branch.head or self.base_head()

    def commit(self, tree: str, parents: Sequence[str], text: str) -> str:
        """Write a commit for the work branch, by the bot's own account and with a message in the repository's style."""
        author = self.author()
        return self.store.commit(tree, parents, commit_message(text, self.config, str(author)), author=author)

    def start_of(self, task: Task) -> str:
        """Return the commit that an attempt starts from. For a merge it is git's own result, with its markers."""
        if not (task.fix and task.fix.merge):
            return self.tip
        tree, _ = self.store.merge(self.tip, task.fix.merge)
        return self.store.commit(tree, [self.tip, task.fix.merge], "git's own merge\n", timeless=True)

    @property
    def the_planner(self) -> Actor:
        return Actor(role="planner", name=self.runner.planner.label)

    @property
    def may_run(self) -> bool:
        """Tell whether the planner may run commands. Once it has read a stranger's text, that takes the sandbox."""
        return bool(self.runner.sandbox().bubblewrap) or not self.state.conversation.read_untrusted

    def executor_for(self, task: Task) -> Model:
        return self.runner.planner if task.taken_over else self.runner.executor

    def shell(self, user: str) -> Shell:
        """Return a clean worktree, which is that user's alone until the action ends."""
        if user not in self._shells:
            trusted = self.state.branch.start or self.base_head()
            self._shells[user] = Shell(
                self.worktrees.take(),
                self.runner.sandbox(),
                self.config.commands,
                self.cancel,
                trusted,
                self.state.item,
                self.doing,
            )
        return self._shells[user]

    def gate_input(self, base: str, tree: str) -> GateInput:
        commands = CommandRunner(self.shell("gate"), base, self.state.item)
        return GateInput(commands, self.config, base, tree, known_secrets=self.runner.redact.known)

    def waived(self, task: Task | None = None, *, pushed: bool = False) -> set[str]:
        """Return the checks that are waived. A waiver of a person's push never covers an executor."""
        return {
            waiver.check
            for waiver in self.state.conversation.waivers
            if not waiver.head
            if waiver.check in ITEM_WIDE or (task and waiver.task == task.id) or (pushed and not waiver.task)
        }

    def check(self, gate: GateInput, *checks: str) -> Verdict:
        """Run these checks of the gate, up to the first failure that is not waived for the whole item."""
        judgement = Judgement(gate, self.waived())
        judgement.run(*checks)
        return judgement.verdict

    def agent(self, role: str, model: Model, toolbox: Toolbox, task: str | None) -> Agent:
        turns = (
            self.store.root / "turns" / self.state.item / f"{self.state.seq:06}-{role}-{task or 'item'}.jsonl"
        )
        return Agent(role, model, toolbox, self.meter, turns, self.runner.redact, task)

    def images(self, *, of_questions: bool) -> Shown:
        """Gather the request's images, and note those that cannot be shown."""
        events = [event for event in self.events if of_questions or not isinstance(event, Asked)]
        return gather(events, self.runner.attachments, self.note_once) if self.runner.attachments else Shown()

    def note_once(self, line: str, *, warns: bool = False) -> None:
        noted = (event.text for event in self.events if isinstance(event, Noted))
        if line not in (*noted, *self._noted):
            self._noted.append(line)
            self.keep(Outcome([Noted(text=line, warns=warns)]))

    def notes(self, commit: str, scope: Scope | None) -> dict[str, str]:
        """Return the repository's notes, and warn of any that a model does not get whole."""
        notes, cut = repository_notes(self.store, commit, scope)
        for path in cut:
            self.note_once(f"{code(path)} is too long for the models to be given all of it", warns=True)
        return notes

    def reader(self, role: str, commit: str, task: str | None = None, tree: str | None = None) -> Agent:
        """Return the planner's model, with tools that only read. What a CLI writes goes with the next reset."""
        shell = self.shell("reader")
        shell.worktree.reset(commit, tree)
        return self.agent(role, self.runner.planner, Toolbox(shell, tree or commit, READING), task)

    def planner(self, commit: str, task: str | None = None, *, may_run: bool = False) -> Planner:
        files, agent = self.store.files(commit), self.reader("planner", commit, task)
        if may_run and self.may_run:
            agent = replace(agent, toolbox=PlannersToolbox(agent.toolbox.shell, commit))
        agent = replace(agent, shown=self.images(of_questions=True))
        notes = self.notes(commit, self.state.tasks[task].package.owned if task else None)
        return Planner(agent, self.events, self.config, files, notes)
