"""One run of one role: the tool loop, up to a valid block."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from gitbeat.core.agents.blocks import BadBlock, describe, new_nonce, read_block, write_block
from gitbeat.core.agents.command import CommandConversation
from gitbeat.core.agents.conversation import (
    Model,
    ModelConversation,
    ModelError,
    Rejected,
    Reply,
    Turn,
    View,
    Wasted,
)
from gitbeat.core.agents.images import Shown
from gitbeat.core.agents.meter import Meter
from gitbeat.core.agents.providers.connect import check_model, connect
from gitbeat.core.agents.tools import Toolbox
from gitbeat.core.errors import Cancelled
from gitbeat.core.templates import render
from gitbeat.core.text import one_line

MAX_TURNS = 60
MAX_REASKS = 2
MAX_REPEATS = 3

M = TypeVar("M", bound=BaseModel)


class NoResult(ModelError):
    """The model was reached, and its run ended without a valid block."""

    def __init__(self, message: str, last_words: str) -> None:
        super().__init__(message)
        self.last_words = last_words


@dataclass(frozen=True)
class Agent:
    role: str
    model: Model
    toolbox: Toolbox
    meter: Meter
    turns_file: Path  # raw turns stay on this machine
    redact: Callable[[str], str]
    task: str | None = None
    shown: Shown = field(default_factory=Shown)
    news: Callable[[], str] = str  # what has become known since the last turn

    def run(
        self,
        view: View,
        kinds: Mapping[str, type[M]],
        accept: Callable[[M], None] = lambda result: None,
        reasks: int = MAX_REASKS,
    ) -> M:
        """Run the model until it answers. `accept` may raise BadBlock for a result that is well formed but wrong."""
        nonce = new_nonce()
        conversation = self._open(view, kinds, nonce)
        seen: Counter[str] = Counter()
        for turns_left in reversed(range(MAX_TURNS)):
            self.toolbox.shell.doing(f"the {self.role}'s turn {MAX_TURNS - turns_left}")
            try:
                reply = self._send(conversation)
            except Rejected:
                # No API says which models take images, so the first refusal is put down to them.
                if not self.shown.images or turns_left < MAX_TURNS - 1:
                    raise
                shown = self.shown.without_images(f"{self.model.label} refused the request that held them")
                return replace(self, shown=shown).run(view, kinds, accept, reasks)
            if reply.stop == "tools":
                self._use_tools(conversation, reply, seen)
                if news := self.news():
                    conversation.add_text(self.redact(news))
                if turns_left == 3:
                    conversation.add_text(render("agents/prompts/finish.md"))
            elif reply.stop != "again":
                try:
                    result = read_block(reply.text, nonce, kinds)
                    accept(result)
                    return result
                except BadBlock as error:
                    if not reasks:
                        raise self._no_result(
                            f"gave no valid block: {one_line(str(error), 400)}", reply
                        ) from None
                    reasks -= 1
                    conversation.add_text(
                        render(
                            "agents/prompts/reask.md", error=str(error), cut=reply.stop == "cut", nonce=nonce
                        )
                    )
        raise self._no_result(f"did not finish in {MAX_TURNS} turns.", reply)

    def _open(self, view: View, kinds: Mapping[str, type[M]], nonce: str) -> ModelConversation:
        check_model(self.model)
        # The nonce comes last, so that all before it can be cached from run to run.
        blocks = [write_block(kind, nonce, describe(shape)) for kind, shape in kinds.items()]
        ending = render("agents/prompts/answer.md", blocks=blocks)
        is_command = self.model.provider == "command"
        shown = self.shown.without_images("a command takes only text") if is_command else self.shown
        last = filter(None, (view.turns[-1].text, render("agents/prompts/images.md", shown=shown), ending))
        turns = [*view.turns[:-1], Turn("user", "\n\n".join(last))]
        turns = [Turn(turn.role, self.redact(turn.text)) for turn in turns]
        view = View(view.system, turns, list(shown.images.values()))
        for turn in view.turns:
            self._keep(turn.role, turn.text)
        shell = self.toolbox.shell
        if is_command:
            env = {"GITBEAT_ROLE": self.role, "GITBEAT_TASK": self.task or "", "GITBEAT_NONCE": nonce}
            return CommandConversation(self.model, view, shell, env)
        return connect(self.model, view, self.toolbox.specs(), shell.cancel)

    def _send(self, conversation: ModelConversation) -> Reply:
        if self.toolbox.shell.cancel.is_set():
            raise Cancelled
        self.meter.check()
        try:
            reply = conversation.send()
        except Wasted as wasted:
            self.meter.charge(self.role, self.model, self.task, wasted.usage)
            raise
        self.meter.charge(self.role, self.model, self.task, reply.usage)
        self._keep("assistant", reply.text)
        if reply.stop == "refused":
            raise ModelError(
                f"The {self.role} ({self.model.label}) refused the request. Reword it, or choose another model."
            )
        if reply.stop == "overflow":
            raise ModelError(
                f"The {self.role} ({self.model.label}) ran out of context. Ask for less, or choose a larger model."
            )
        return reply

    def _use_tools(self, conversation: ModelConversation, reply: Reply, seen: Counter[str]) -> None:
        results = [self.toolbox.call(call) for call in reply.calls]
        results = [replace(result, text=self.redact(result.text)) for result in results]
        for result in results:
            call = f"{result.call.name} {json.dumps(result.call.arguments, ensure_ascii=False)}"
            self._keep("tool", f"{call}\n{result.text}")
        conversation.add_results(results)
        turn = repr([(result.call.name, result.call.arguments, result.text) for result in results])
        if turn not in seen and any(r.call.name in ("edit", "write") and not r.failed for r in results):
            # After a new edit, running the same test again is no repetition.
            seen.update({key: 1 - times for key, times in seen.items()})
        seen[turn] += 1
        if seen[turn] > MAX_REPEATS:
            raise self._no_result("kept repeating a tool call that gave the same result.", reply)

    def _no_result(self, what: str, reply: Reply) -> NoResult:
        return NoResult(f"The {self.role} ({self.model.label}) {what}", reply.text)

    def _keep(self, speaker: str, text: str) -> None:
        if text:
            self.turns_file.parent.mkdir(parents=True, exist_ok=True)
            with self.turns_file.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"speaker": speaker, "text": self.redact(text)}) + "\n")


def user_view(system: str, text: str, earlier: Sequence[Turn] = ()) -> View:
    """Return a view that ends with `text`, in the user turn that is open or in a new one."""
    if earlier and earlier[-1].role == "user":
        return View(system, [*earlier[:-1], Turn("user", f"{earlier[-1].text}\n\n{text}")])
    return View(system, [*earlier, Turn("user", text)])
