"""Commands into events. The thread and the terminal only parse: both hand a Command to this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.checks.package import CHECKS
from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.heartbeat.forge import Pull
from gitbeat.core.heartbeat.heads import Heads, branch_ref
from gitbeat.core.heartbeat.locating import adoption, new_branch
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.heartbeat.planning.objections import rewrites
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.shapes import Actor, Background
from gitbeat.core.log.state import ITEM_WIDE, State
from gitbeat.core.markdown import code
from gitbeat.core.paths import NOT_IN_A_BRANCH
from gitbeat.core.plan.base import plan_base_commit
from gitbeat.core.plan.source import PlanSource, load_plan, plan_path
from gitbeat.core.plan.validate import readiness
from gitbeat.core.text import listed, nearest

MAX_TEXT = 100_000


@dataclass(frozen=True)
class Command:
    verb: str
    by: str
    text: str = ""
    budget: float | None = None
    base: str | None = None
    check: str | None = None
    title: str = ""  # of the item, should this command open it
    background: Background = field(default_factory=Background)
    thread: int | None = None  # on which it was given, if it reads the thread
    plain: bool = False  # a comment that is taken for this command
    plan: PlanSource | None = None  # a person's own
    other_reviewers: Sequence[str] = ()  # bots and strangers whose review comments are open

    @property
    def starts_work(self) -> bool:
        return self.verb in ("run", "plan", "next")

    @property
    def opens_item(self) -> bool:
        """Tell whether the command can be an item's first. Such a command reads the thread."""
        return self.verb in THREAD and THREAD[self.verb].opens


@dataclass(frozen=True)
class CommandHandler:
    """Turns a command into events. One that cannot be carried out raises GitbeatError, and changes nothing."""

    runner: Runner
    heads: Heads
    state: State
    command: Command
    own_pull: Pull | None = None  # where the item is a person's pull request
    pull: Pull | None = None  # that one, or the bot's own

    def events(self) -> list[ev.Event]:
        verb = self.command.verb
        if len(self.command.text) > MAX_TEXT:
            raise UsageError(
                f"The text is over {MAX_TEXT:,} characters. Put the detail in a file and name that."
            )
        if verb in ("help", "status"):
            return [ev.Acknowledged(actor=self._operator, reply=verb)]
        if self.state.ended and verb == "run" and not (self.command.text or self.command.plan):
            return []
        if self.state.ended:
            raise UsageError(f"{self.state.item} is closed. A new run starts a new item.")
        raises_budget = verb == "retry" and self.command.budget
        waives_a_gate = verb == "waive" and self.state.pull_gate.request
        if not (self.state.active or self.command.opens_item or raises_budget or waives_a_gate):
            raise UsageError(f"There is nothing to {verb}: no work has been requested here.")
        handler: Callable[[], list[ev.Event]] = getattr(self, f"_{verb}")
        return handler()

    @property
    def _operator(self) -> Actor:
        return Actor(role="operator", name=self.command.by)

    def _run(self) -> list[ev.Event]:
        return self._request("run")

    def _plan(self) -> list[ev.Event]:
        return self._request("plan")

    def _next(self) -> list[ev.Event]:
        return self._request("next")

    def _ask(self) -> list[ev.Event]:
        if not self.command.text:
            raise UsageError("The question is missing. Write it after the command.")
        return self._asked("query")

    def _review(self) -> list[ev.Event]:
        # A fork's code never runs here, so the planner only reads it.
        if not self.pull or self.command.thread != self.pull.number or self.pull.from_fork:
            return self._asked("advisory")
        check_model(self.runner.planner)
        asked = {
            "actor": self._operator,
            "review": True,
            "text": self.command.text,
            **dict(self.command.background),
        }
        return [*self._budget(), self.heads.gate_request(self.pull).model_copy(update=asked)]

    def _gate(self) -> list[ev.Event]:
        if not self.pull:
            raise UsageError("`/beat gate` is for a pull request. In a clone, run `gitbeat gate`.")
        if self.pull.from_fork:
            raise UsageError(
                "This pull request comes from a fork, whose code never runs where the bot's secrets are. "
                "Gate it with the Action's `command: gate`, or with `gitbeat gate` in a clone."
            )
        return [self.heads.gate_request(self.pull).model_copy(update={"actor": self._operator})]

    def _fix(self) -> list[ev.Event]:
        text, background = self.command.text, self.command.background
        adoption = self._adopt()
        if not (text or background.notes or background.ci):
            raise UsageError(_nothing_to_fix(self.command.other_reviewers))
        request = ev.FixRequested(actor=self._operator, cause="asked", text=text, **dict(background))
        return [*adoption, *self._budget(), request]

    def _sync(self) -> list[ev.Event]:
        return [*self._adopt(), *self._budget(), ev.SyncRequested(actor=self._operator)]

    def _backport(self) -> list[ev.Event]:
        pull, words = self.own_pull, self.command.text.split()
        # People write "to `release-1`." as readily as the bare name.
        names = [
            word.strip("`'\"").rstrip(".").strip("`") for word in words if word.lower() not in ("to", "onto")
        ]
        if not (pull and pull.merged):
            raise UsageError("`/beat backport BRANCH` is for a merged pull request. Give it there.")
        if self.state.backport:
            raise UsageError(
                "A backport waits here. `/beat stop` ends it, and then another can be asked for."
            )
        if len(names) != 1 or not names[0] or NOT_IN_A_BRANCH.search(branch_ref(names[0])):
            raise UsageError(
                "Name one branch, as in `/beat backport release-1`. Give each a comment of its own."
            )
        return [*self._budget(), ev.BackportRequested(actor=self._operator, pull=pull.number, base=names[0])]

    def _adopt(self) -> list[ev.Event]:
        """On a person's pull request, the first command that pushes makes their branch the work branch."""
        if self.state.branch.head:
            return []
        if not self.own_pull or self.state.backport:
            raise UsageError(f"There is no branch to {self.command.verb} yet.")
        return adoption(self.runner, self.heads, self.own_pull)

    def _relocate(self) -> list[ev.Event]:
        """Until its first push, a stopped item follows the config to another branch. Rules may refuse a name."""
        branch = self.state.branch
        if branch.head or not (self.state.escalation and branch.name and self.heads.branch(branch.base)):
            return []
        located = new_branch(self.heads, self.state.item, branch.base)
        return [located] if located.branch != branch.name else []

    def _retarget(self, base: str) -> list[ev.Event]:
        branch, head = self.state.branch, self.heads.base(base)
        if not branch.head:
            return [new_branch(self.heads, self.state.item, base)]
        if self.state.pull_number:
            raise UsageError(
                f"Change the base of #{self.state.pull_number} on GitHub, and gitbeat follows it."
            )
        if self.heads.branch(branch.base):
            raise UsageError(
                f"{self.state.item} already builds on `{branch.base}`. Stop it and run again to change that."
            )
        return [ev.Retargeted(base=base, start=self.runner.store.merge_base(branch.head, head))]

    def _retry(self) -> list[ev.Event]:
        state, command = self.state, self.command
        if not (state.escalation or command.budget or (command.text and state.task)):
            return []
        return [*self._relocate(), *self._budget(), ev.Retried(actor=self._operator, hint=command.text)]

    def _waive(self) -> list[ev.Event]:
        check, task = (self.command.check or "").lower(), self.state.task
        if check not in CHECKS:
            raise UsageError(
                f"Name a check to waive, such as `{nearest(check, CHECKS)}`. They are: {', '.join(CHECKS)}."
            )
        if not self.command.text:
            raise UsageError(f"Give the reason after `{check}`. It shows in the pull request.")
        gated, review = self.state.pull_gate.request, self.state.branch.review
        if check == "review" and review and review.objections and not self.state.is_review_waived:
            tasks = self.state.tasks.values()
            others = [each.id for each in tasks if not (each.fix and each.fix.cause == "planner_review")]
            waiver = ev.Waived(actor=self._operator, check=check, reason=self.command.text)
            return [waiver, *abandon(self.state, others)]
        if check == "review" and not gated:
            raise UsageError("No blocking point of a review stands.")
        if gated and not (task or self.state.branch.ungated_push or self.state.escalation):
            waiver = ev.Waived(actor=self._operator, check=check, reason=self.command.text, head=gated.head)
            return [waiver, ev.GateRequested(pull=gated.pull, head=gated.head, base=gated.base)]
        scope = task.id if task and check not in ITEM_WIDE and not self.state.branch.ungated_push else None
        if not (scope or check in ITEM_WIDE or self.state.branch.ungated_push):
            raise UsageError(f"A waiver of `{check}` is for the package at hand, and there is none.")
        return [ev.Waived(actor=self._operator, check=check, reason=self.command.text, task=scope)]

    def _pause(self) -> list[ev.Event]:
        return [ev.Paused(actor=self._operator)]

    def _resume(self) -> list[ev.Event]:
        stopped = self.state.paused or self.state.escalation or self.state.pause_after_commit
        return [*self._budget(), ev.Resumed(actor=self._operator)] if stopped else []

    def _approve(self) -> list[ev.Event]:
        # An approval binds to a plan that was shown or that a person wrote, never to one still being written.
        state, planning, accepted = self.state, self.state.planning, self.state.planning.planned
        is_theirs = accepted and accepted.actor.role == "operator" and not planning.repair
        seen = planning.approval_requested or is_theirs
        is_revised = state.needs_plan and not (state.conversation.may_keep_plan and not planning.draft)
        if is_revised or state.escalation or not planning.approval_reason or not seen:
            raise UsageError("No plan is waiting for approval.")
        return [ev.Approved(actor=self._operator, plan_hash=planning.proposal)]

    def _reply(self) -> list[ev.Event]:
        if not self.command.text:
            raise UsageError("The reply is empty.")
        return [ev.Replied(actor=self._operator, text=self.command.text)]

    def _stop(self) -> list[ev.Event]:
        return [ev.Ended(actor=self._operator, how="stopped")]

    def _asked(self, mode: Literal["query", "advisory"]) -> list[ev.Event]:
        op, command = f"ask-{self.state.seq + 1}", self.command
        pull = None if self.state.backport else self.own_pull
        commits = (self.heads.base(pull.base), self.heads.of_pull(pull.number)) if pull else (None, None)
        asked = ev.Asked(
            pull_base=commits[0],
            pull_head=commits[1],
            from_fork=bool(pull and pull.from_fork),
            actor=self._operator,
            op=op,
            mode=mode,
            text=command.text,
            plain=command.plain,
            may=self._what_a_mention_may_do() if command.plain else "answer",
            **dict(command.background),
        )
        # A mention never raises a budget, not even one of beats or hours.
        budget = [] if command.plain and self.state.accounting.budget else self._budget()
        return [*budget, asked, ev.OpStarted(op=op, mode_of_work=mode, intent=asked.intent)]

    def _what_a_mention_may_do(self) -> Literal["answer", "plan", "repair", "backport"]:
        state, pull = self.state, self.own_pull
        if state.backport:
            return "repair" if state.branch.head else "answer"
        if pull and pull.merged:
            return "backport"
        if pull and (pull.from_fork or pull.branch == self.runner.default_branch()):
            return "answer"
        return "repair" if pull or state.pull_number else "plan"

    def _request(self, mode: Literal["run", "plan", "next"]) -> list[ev.Event]:
        state, command, first = self.state, self.command, self.state.conversation.request
        if state.backport:
            raise UsageError("A backport has no plan. `/beat fix what to change` asks for a change to it.")
        if self.own_pull:
            raise UsageError(
                "On a person's pull request, use `/beat fix`, `sync`, `gate`, `ask` or `review`."
            )
        if state.plan_folder and not first and not command.plan:
            tracked = replace(command, plan=self._tracked_plan(state.plan_folder))
            return replace(self, command=tracked)._request(mode)
        base = command.base or state.branch.base
        if not (first or state.branch.head):
            base = (
                command.base
                or (command.plan and command.plan.plan.base_branch)
                or self.runner.default_branch()
            )
            located: list[ev.Event] = [new_branch(self.heads, state.item, base)]
        else:
            located = self._relocate() if base == state.branch.base else self._retarget(base)
        # Typing the first command again resumes it.
        text = "" if first and command.text == first.text else command.text
        plan = self._own_plan(base)
        stopped = state.escalation or state.paused or state.pause_after_commit
        if first and mode == "run" and not (text or plan or located or stopped or command.budget):
            return []
        request = ev.Requested(actor=self._operator, mode=mode, text=text, **dict(command.background))
        return [*located, *self._budget(), request, *plan]

    def _tracked_plan(self, name: str) -> PlanSource:
        content = self.runner.store.read(self.heads.base(self.runner.default_branch()), plan_path(name))
        if content is None:
            raise UsageError(f"{plan_path(name)} is no longer on the default branch.")
        return load_plan(content, plan_path(name))

    def _own_plan(self, base: str) -> list[ev.Event]:
        source, state, planning = self.command.plan, self.state, self.state.planning
        known = (planning.persons_plan, planning.planned and planning.planned.plan_hash)
        if not source or source.plan.hash() in known:
            return []
        store, config = self.runner.store, self.heads.config()
        tip = state.branch.head or self.heads.base(base)
        commit = plan_base_commit(store, tip, source.name, source.plan.hash())
        source.require(
            readiness(
                source.plan,
                [path for each in {commit, tip} for path in store.files(each)],
                config,
                state.done,
            )
        )
        source.require(rewrites(state, source.plan))
        dropped = abandon(state, [package.id for package in source.plan.work_packages])
        return [*dropped, planned(source.plan, self._operator, commit, store.files(tip), state, config)]

    def _budget(self) -> list[ev.Event]:
        """Going on after a stop grants beats and hours anew. Dollars rise only when a person says so."""
        limits, accounts, usd = self.heads.config().budget, self.state.accounting, self.command.budget
        if accounts.budget and usd is None and not accounts.exhausted:
            return []
        if usd is None:
            usd = max(limits.usd, accounts.budget.usd if accounts.budget else 0)
        if self.runner.max_usd is not None:
            usd = min(usd, self.runner.max_usd)
        spent = accounts.spent
        return [ev.Budgeted(usd=usd, beats=spent.beats + limits.beats, hours=spent.hours + limits.hours)]


def _nothing_to_fix(other_reviewers: Sequence[str]) -> str:
    if not other_reviewers:
        return "No review comment is open, and CI is not red. Say what to fix after the command."
    return (
        f"The open review comments are by {listed(map(code, other_reviewers))}, and not by anyone who can write here. "
        f"To take them, comment {code(f'/beat fix the comments of {other_reviewers[0]}')}."
    )
