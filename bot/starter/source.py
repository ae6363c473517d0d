"""Where a workflow gets gitbeat from: its `uses:` line."""

import json
import re
from importlib import metadata
from urllib.parse import urlsplit

from gitbeat.core.errors import UsageError

_SOURCE = re.compile(r"[A-Za-z0-9][\w.-]*/(?!\.\.?@)[\w.-]+@\w[\w./+-]*", re.ASCII)
_FIX = (
    "Pass --source OWNER/REPO@REF, naming a GitHub repository that holds gitbeat, "
    "and a tag or the full commit id that `git rev-parse HEAD` prints in your clone of gitbeat."
)


def action_source(given: str | None, server_url: str) -> str:
    if given is not None:
        if not _SOURCE.fullmatch(given):
            raise UsageError(f"--source is not in the form that `uses:` takes. {_FIX}")
        if given.startswith("OWNER/REPO@") or given.endswith("@REF"):
            raise UsageError(f"--source still holds a placeholder. {_FIX}")
        if re.search(r"@[0-9a-f]{7,39}$", given):
            raise UsageError(f"GitHub refuses a shortened commit id in `uses:`. {_FIX}")
        return given
    origin = json.loads(metadata.distribution("gitbeat").read_text("direct_url.json") or "{}")
    url, vcs = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    source = f"{url.path.strip('/').removesuffix('.git')}@{vcs.get('commit_id', '')}"
    on_github = url.hostname in ("github.com", urlsplit(server_url).hostname)
    if not (on_github and _SOURCE.fullmatch(source)) or origin.get("subdirectory"):
        raise UsageError(
            f"gitbeat was not installed from a git URL on GitHub, so its address is unknown. {_FIX}"
        )
    return source


def is_pinned(source: str) -> bool:
    return bool(re.search(r"@[0-9a-f]{40}$", source))
