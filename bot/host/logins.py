"""What naming HOME in GITBEAT_AGENT_ENV lends."""

from pathlib import Path

from gitbeat.core.workspace.bubblewrap import AgentHome

# Only the login. A CLI's settings name hooks and servers that it would later run outside the sandbox.
_LOGINS = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "gemini": ".gemini/oauth_creds.json",
    "opencode": ".local/share/opencode/auth.json",
}


def loan(home: Path) -> AgentHome:
    return AgentHome(home, {program: home / file for program, file in _LOGINS.items()})
