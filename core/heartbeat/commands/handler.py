"""Commands into events. The thread and the terminal only parse: both hand a Command to this."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.heartbeat.checks.package import CHECKS
from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.heartbeat.forge import Pull
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.heartbeat.planning.objections import rewrites
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.shapes import Actor, Background
from gitbeat.core.log.state import ITEM_WIDE, State
from gitbeat.core.plan.base import plan_base_commit
from gitbeat.core.plan.source import PlanSource, load_plan, plan_path
from gitbeat.core.plan.validate import readiness
from gitbeat.core.text import nearest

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

    @property
    def starts_work(self) -> bool:
        return self.verb in ("run", "plan", "next")

    @property
    def opens_item(self) -> bool:
        """It reads the thread, and needs no earlier request."""
        return self.verb in THREAD and THREAD[self.verb].opens


@dataclass(frozen=True)
class CommandHandler:
    """Raises GitbeatError for a command that cannot be carried out. The log then stays as it was."""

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
        if not (text or background.notes):
            raise UsageError("No review comment is open. Say what to fix after the command.")
        request = ev.FixRequested(actor=self._operator, cause="asked", text=text, **dict(background))
        return [*adoption, *self._budget(), request]

    def _sync(self) -> list[ev.Event]:
        return [*self._adopt(), *self._budget(), ev.SyncRequested(actor=self._operator)]

    def _adopt(self) -> list[ev.Event]:
        """On a person's pull request, the first command that pushes makes their branch the work branch."""
        pull = self.own_pull
        if self.state.branch.head:
            return []
        if not pull:
            raise UsageError(f"There is no branch to {self.command.verb} yet.")
        if pull.from_fork:
            raise UsageError(
                "This pull request comes from a fork, which gitbeat cannot push to. `ask` and `review` work."
            )
        if pull.branch == self.runner.default_branch():
            raise UsageError(
                f"This pull request comes from `{pull.branch}`, and gitbeat never pushes to the default branch."
            )
        head, base = self.heads.base(pull.branch), self.heads.base(pull.base)
        start = self.runner.store.merge_base(head, base) or base
        located = ev.Located(base=pull.base, branch=pull.branch, adopted=True)
        return [located, self.heads.pushed(start, head, start)]

    def _retry(self) -> list[ev.Event]:
        state, command = self.state, self.command
        if not (state.escalation or command.budget or (command.text and state.task)):
            return []
        return [*self._budget(), ev.Retried(actor=self._operator, hint=command.text)]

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
        pull = self.own_pull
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
            **dict(command.background),
        )
        return [*self._budget(), asked, ev.OpStarted(op=op, mode_of_work=mode, intent=asked.intent)]

    def _request(self, mode: Literal["run", "plan", "next"]) -> list[ev.Event]:
        state, command, first = self.state, self.command, self.state.conversation.request
        if self.own_pull:
            raise UsageError(
                "On a person's pull request, use `/beat fix`, `sync`, `gate`, `ask` or `review`."
            )
        if state.plan_folder and not first and not command.plan:
            tracked = replace(command, plan=self._tracked_plan(state.plan_folder))
            return replace(self, command=tracked)._request(mode)
        if first and command.base not in (None, state.branch.base):
            raise UsageError(
                f"{state.item} already builds on `{state.branch.base}`. Stop it and run again to change that."
            )
        located = [] if first else [self._locate()]
        # Typing the first command again resumes it.
        text = "" if first and command.text == first.text else command.text
        plan = self._own_plan(located[0].base if located else state.branch.base)
        stopped = state.escalation or state.paused or state.pause_after_commit
        if first and mode == "run" and not (text or plan or stopped or command.budget):
            return []
        request = ev.Requested(actor=self._operator, mode=mode, text=text, **dict(command.background))
        return [*located, *self._budget(), request, *plan]

    def _tracked_plan(self, name: str) -> PlanSource:
        content = self.runner.store.read(self.heads.base(self.runner.default_branch()), plan_path(name))
        if content is None:
            raise UsageError(f"{plan_path(name)} is no longer on the default branch.")
        return load_plan(content, plan_path(name))

    def _locate(self) -> ev.Located:
        command, state = self.command, self.state
        base = (
            command.base or (command.plan and command.plan.plan.base_branch) or self.runner.default_branch()
        )
        self.heads.base(base)
        branch = self.heads.config().branch.replace("{item}", state.item)
        parts = branch.split("/")
        for length in range(1, len(parts) + 1):
            if self.heads.branch(other := "/".join(parts[:length])):
                raise GitbeatError(
                    f"The branch `{other}` already exists, so git cannot make `{branch}`. Rename or delete it, "
                    "or set another pattern, such as `branch: beat/{item}`, in .gitbeat/config.yaml."
                )
        return ev.Located(base=base, branch=branch)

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
