"""How each agent's program declares a hook, calls it, and is answered."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Host:
    name: str
    file: str  # of its project settings
    events: tuple[str, str]  # the start of a session, and the end of a turn
    is_nested: bool = True  # Its hooks stand in groups, and its file has no version.
    command_key: str = "command"
    timeout: tuple[str, int] = ("timeout", 600)

    def entry(self, command: str) -> Json:
        hook = {"type": "command", self.command_key: command, self.timeout[0]: self.timeout[1]}
        return {"hooks": [hook]} if self.is_nested else hook

    def sending_back(self, text: str) -> Json:
        return {"followup_message": text} if self.name == "cursor" else {"decision": "block", "reason": text}

    def telling(self, text: str) -> Json:
        """Return words for the person. Cursor has no key for them, and logs a hook's standard error."""
        return {} if self.name == "cursor" else {"systemMessage": text}


HOSTS = {
    host.name: host
    for host in (
        Host("claude", ".claude/settings.json", ("SessionStart", "Stop")),
        Host("codex", ".codex/hooks.json", ("SessionStart", "Stop")),
        Host("gemini", ".gemini/settings.json", ("SessionStart", "AfterAgent"), timeout=("timeout", 600_000)),
        Host(
            "copilot",
            ".github/hooks/gitbeat.json",
            ("sessionStart", "agentStop"),
            False,
            "bash",
            ("timeoutSec", 600),
        ),
        Host("cursor", ".cursor/hooks.json", ("sessionStart", "stop"), False),
    )
}


@dataclass(frozen=True)
class HookInput:
    """What a host sends on standard input, in whichever spelling."""

    given: Json

    @property
    def session(self) -> str:
        return str(self._first("session_id", "sessionId", "conversation_id") or "")

    @property
    def folder(self) -> str:
        roots = self.given.get("workspace_roots")
        return str(self.given.get("cwd") or (roots[0] if isinstance(roots, list) and roots else "."))

    @property
    def was_sent_back(self) -> bool:
        """Return whether this turn has ended before, and a hook made it go on."""
        return bool(self._first("stop_hook_active", "stopHookActive", "loop_count"))

    @property
    def calls_for_a_look(self) -> bool:
        """An agent that was interrupted, or only waits for a task of its own, has not said that it is done."""
        return self.given.get("status", "completed") == "completed" and not self.given.get("background_tasks")

    def _first(self, *keys: str) -> object:
        return next(filter(None, map(self.given.get, keys)), None)
