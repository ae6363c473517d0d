"""The workflows that a pull request starts, and when it starts none."""

import re
from fnmatch import fnmatchcase

import yaml

from gitbeat.bot.demo.github.storage import GitFailed

ACTIONS_BOT = "github-actions[bot]"
SKIP = re.compile(r"\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true\s*\Z", re.M)


def definitions(repo, commit):
    """By path."""
    paths = repo.git("ls-tree", "-z", "--name-only", commit, ".github/workflows/").split("\0")[:-1]
    return {path: yaml.load(repo.read(commit, path), yaml.BaseLoader) for path in paths}


def start_for(pull, pusher):
    repo, (base, head) = pull.repo, pull.tips()
    wanted = {
        path: definition
        for path, definition in definitions(repo, head).items()
        if path not in repo.disabled_workflows and _wants(repo, definition, base, head)
    }
    if not wanted or conflicts(repo, base, head) or SKIP.search(repo.git("log", "-1", "--format=%B", head)):
        return
    for path, definition in wanted.items():
        held = "action_required" if pusher == ACTIONS_BOT else "queued"
        repo.start_ci(head, definition.get("name", path), held=held, path=path, event="pull_request")


def conflicts(repo, base, head):
    try:
        repo.git("merge-tree", "--write-tree", base, head)
    except GitFailed:
        return True
    return False


def _wants(repo, definition, base, head):
    events = definition["on"]
    if "pull_request" not in ([events] if isinstance(events, str) else events):
        return False
    filters = (isinstance(events, dict) and events["pull_request"]) or {}
    changed = repo.git("diff", "--name-only", f"{base}...{head}").splitlines()
    return any(fnmatchcase(path, glob) for path in changed for glob in filters.get("paths", "*"))
