"""Names where the hooks keep things, from the repository's git folder. The shell files name the same places."""

from pathlib import Path

NAMES = ("pre-commit", "pre-merge-commit", "commit-msg", "pre-push")
MARKER = "# Written by `gitbeat hooks install`."
SCRIPTS = Path(__file__).parent

HOME = "gitbeat-hooks"
# This is as deep as `hooks`, so that an earlier hook keeps its name and its relative links.
EARLIER = "hooks-before-gitbeat"
PENDING = "GITBEAT_TRAILERS"  # This is in each worktree's own git folder.
