"""`command:LINE`: another coding agent's CLI, in place of a model API. It brings its own tools."""

import re
from collections.abc import Mapping, Sequence

from gitbeat.core.agents.conversation import Model, ModelError, Reply, ToolResult, Turn, Usage, View
from gitbeat.core.agents.entries import Entry
from gitbeat.core.workspace.sandbox import Ran
from gitbeat.core.workspace.shell import Shell


class CommandFailed(ModelError):
    def __init__(self, model: Model, ran: Ran, *, confined: bool) -> None:
        summary = f"The command in {model.setting} {ran.ending}."
        if confined and re.search("No such file|not found|cannot open", ran.output):
            summary += " In the sandbox, a script of your own must be under GITBEAT_SANDBOX_PATHS."
        self.output = ran.output[-2000:]
        super().__init__(f"{summary}\n{self.output}")


class CommandConversation:
    """A CLI keeps no history, so each send starts it anew with all of the turns on standard input."""

    def __init__(self, model: Model, view: View, shell: Shell, env: Mapping[str, str]) -> None:
        self._model = model
        self._system = view.system
        self._turns = list(view.turns)
        self._shell = shell
        self._env = env

    def send(self) -> Reply:
        turns = [
            turn.text if turn.role == "user" else str(Entry("you, earlier", turn.text))
            for turn in self._turns
        ]
        ran = self._shell.run(
            self._model.name,
            "agent",
            "\n\n".join([self._system, *turns]) + "\n",
            self._env,
            with_services=self._env.get("GITBEAT_ROLE") == "executor",
        )
        if not ran.ok:
            raise CommandFailed(self._model, ran, confined=bool(self._shell.sandbox.bubblewrap))
        self._turns.append(Turn("assistant", ran.output[-20_000:]))
        return Reply(ran.output, [], "done", Usage())

    def add_results(self, results: Sequence[ToolResult]) -> None:
        raise AssertionError("a command makes no tool calls")

    def add_text(self, text: str) -> None:
        self._turns.append(Turn("user", text))
