"""The review of a clone's change, with the planner's model as its reviewer."""

from dataclasses import replace

from gitbeat.bot.clone_gate.request import ReviewRequest
from gitbeat.bot.settings import Settings
from gitbeat.core.agents.entries import Entry
from gitbeat.core.agents.loop import Agent
from gitbeat.core.agents.meter import Meter
from gitbeat.core.agents.tools import READING, Toolbox
from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.facts import dollars
from gitbeat.core.review.anyone import reviewed
from gitbeat.core.secrets import Redactor
from gitbeat.core.text import clip, count
from gitbeat.core.verdict import Verdict

MAX_COMMITS, MAX_REQUEST_CHARS = 50, 20_000


def with_review(
    verdict: Verdict, gate: GateInput, asked: ReviewRequest, head: str, settings: Settings, redact: Redactor
) -> tuple[Verdict, str]:
    """Return the verdict with the review in it, and what that cost."""
    own = gate.commands.shell
    shell = replace(own, worktree=own.worktree.lender.take())
    budget = gate.config.budget.usd if asked.budget is None else asked.budget
    meter = Meter(budget if settings.gitbeat_max_usd is None else min(budget, settings.gitbeat_max_usd))
    turns = gate.store.root / "turns" / "review" / "latest.jsonl"
    turns.unlink(missing_ok=True)
    agent = Agent(
        "planner", settings.model("planner"), Toolbox(shell, gate.tree, READING), meter, turns, redact
    )
    verdict = reviewed(verdict, gate, agent, _request(gate, asked, head))
    spent = next(iter(meter.take()), None)
    if not spent:
        return verdict, "no request"
    return verdict, count(spent.calls, "request") + ("" if spent.usd is None else f", {dollars(spent.usd)}")


def _request(gate: GateInput, asked: ReviewRequest, head: str) -> str:
    if asked.text:
        return str(Entry("operator", clip(asked.text, MAX_REQUEST_CHARS)))
    commits = gate.store.commits(gate.base, head)[-MAX_COMMITS:]
    messages = (gate.store.git("log", "-1", "--format=%B", commit) for commit in commits)
    entries = [Entry("untrusted (a commit's message)", message) for message in messages]
    if asked.description:
        entries.insert(0, Entry("untrusted (the author's description)", asked.description))
    text = clip("\n".join(map(str, entries)), MAX_REQUEST_CHARS)
    return text or "orchestrator: Nobody has said what the change is for. Tell that from its tests."
