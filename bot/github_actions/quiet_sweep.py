"""Ends a sweep that would find nothing, before anything is installed. So it imports only the standard library.

It looks wherever `Sweeper.sweep` looks, with coarser tests. Whatever it cannot rule out is left to that sweep.
"""

import base64
import html
import json
import os
import re
import subprocess
import tempfile
import urllib.request
from collections.abc import Iterator
from datetime import UTC, timedelta
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import cached_property
from pathlib import Path
from typing import Any

# The engine's own values, which cannot be imported yet. A test compares them.
HORIZON = timedelta(days=3)
FIRST_SWEEP_PULLS = 10
LOGS = "refs/gitbeat/log/"
CONFIG_PATH = ".gitbeat/config.yaml"
PLANS = ".gitbeat/plans"
STATUS = "gitbeat/plans"
NAME = "gitbeat"

MAX_PAGES = 10
SECONDS = 60  # for one request, or one git command
_MARKER = re.compile(r"\s*<!-- gitbeat \S+ \S+ -->")
_COMMAND = re.compile(r"(?:^|[\r\n]) {0,3}/beat(?=\s|$)", re.IGNORECASE)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would send the token along, to any host."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class GitHub:
    def __init__(self, url: str, repo: str, token: str) -> None:
        self._url, self._repo, self._token = url.rstrip("/"), repo, token
        about, headers = self._ask(f"{self._url}/repos/{repo}")
        self.default_branch: str = about["default_branch"]
        # By GitHub's clock, as the sweep reckons.
        start = parsedate_to_datetime(headers["Date"]).astimezone(UTC) - HORIZON - timedelta(minutes=1)
        self.since = f"since={start:%Y-%m-%dT%H:%M:%SZ}"

    def listed(self, path: str, *query: str) -> list[Any]:
        found = []
        for page in range(1, MAX_PAGES + 1):
            terms = "&".join([*query, "per_page=100", f"page={page}"])
            entries, headers = self._ask(f"{self._url}/repos/{self._repo}/{path}?{terms}")
            if not isinstance(entries, list):
                break
            found += entries
            if 'rel="next"' not in headers.get("Link", ""):
                return found
        raise ValueError(f"{path} was not listed to its end")

    @cached_property
    def login(self) -> str:
        query = {"query": "query { viewer { login databaseId } }"}
        answer, _ = self._ask(f"{self._url.removesuffix('/v3')}/graphql", json.dumps(query).encode())
        return str(answer["data"]["viewer"]["login"]).lower().removesuffix("[bot]")

    def _ask(self, url: str, body: bytes | None = None) -> tuple[Any, Message]:
        headers = {"Authorization": f"token {self._token}", "Content-Type": "application/json"}
        request = urllib.request.Request(url, body, headers)
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=SECONDS) as response:
            return json.load(response), response.headers


class Clone:
    """The default branch's last two commits without their files, and each log's last commit."""

    def __init__(self, folder: str, server: str, repo: str, token: str, branch: str) -> None:
        login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        self._folder = folder
        self._env = {
            name: value for name, value in os.environ.items() if not re.match("GIT_(?!SSL_)", name)
        } | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ASKPASS": "",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"http.{server}/.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}",
        }
        little = ("--bare", "--template=", "--no-tags", "--depth=2", "--filter=blob:none")
        self.git("clone", *little, f"--branch={branch}", "--", f"{server}/{repo}.git", ".")
        self.items = set(re.findall(rf"\t{LOGS}(.+)", self.git("ls-remote", "origin", f"{LOGS}*")))
        if self.items:
            whole = ("--no-tags", "--no-auto-gc", "--depth=1", "--no-filter")
            self.git("fetch", *whole, "origin", f"{LOGS}*:{LOGS}*")
        self.files = self.git("ls-tree", "-r", "-z", "--name-only", "HEAD", ".gitbeat").split("\0")

    def git(self, *args: str) -> str:
        done = subprocess.run(
            ["git", *args], cwd=self._folder, env=self._env, capture_output=True, timeout=SECONDS, check=True
        )
        return done.stdout.decode(errors="replace")

    def yaml(self, path: str) -> str:
        """Return a file's text, in any of YAML's encodings, without the lines that are comments."""
        text = self.git("cat-file", "blob", f"HEAD:{path}") if path in self.files else ""
        return re.sub(r"(?m)^ *#[ -~]*", "", text.replace("\0", ""))

    def may_set(self, path: str, key: str) -> bool:
        return bool(re.search(rf"{key}(?!: (?:false|\[\])\s)", self.yaml(path) + "\n"))


def signs_of_work(github: GitHub, clone: Clone) -> Iterator[str]:
    for item in clone.items:
        if "\nphase: closed\n" not in clone.git("cat-file", "blob", f"{LOGS}{item}:STATE.yaml"):
            yield "a work item is open"
    yield from _on_the_default_branch(github, clone)
    if not (updated := github.listed("issues", "state=all", github.since)):
        return
    still_open = [each for each in updated if each["state"] == "open"]
    if any(label["name"].lower() == NAME for each in still_open for label in each["labels"]):
        yield f"an issue or a pull request has the label {NAME}"
    comments = (
        each for kind in ("issues", "pulls") for each in github.listed(f"{kind}/comments", github.since)
    )
    if any(_addresses_the_bot(post, github) for post in (*still_open, *comments)):
        yield "there is a recent command or mention"
    pulls = [each for each in still_open if "pull_request" in each]
    latest = sorted(each["updated_at"] for each in pulls)[-FIRST_SWEEP_PULLS:]
    for pull in pulls:
        if pull["updated_at"] in latest and _concerns_the_bot(pull, github, clone):
            yield f"pull request #{int(pull['number'])} may need something"


def _on_the_default_branch(github: GitHub, clone: Clone) -> Iterator[str]:
    for path in clone.files:
        plan = re.fullmatch(rf"{re.escape(PLANS)}/([^/]+)/wps\.yaml", path)
        if plan and plan[1] not in clone.items and clone.may_set(path, "autorun"):
            yield "a plan with `autorun` has not been started"
    head, *parents = clone.git("rev-list", "--parents", "--max-count=1", "HEAD").split()
    changed = parents and clone.git(
        "diff-tree", "-r", "--name-only", parents[0], head, "--", PLANS, CONFIG_PATH
    )
    if changed or (parents and clone.may_set(CONFIG_PATH, "derived")):
        contexts = [status["context"] for status in github.listed(f"commits/{head}/statuses")]
        if STATUS not in contexts:
            yield f"the default branch may be owed the status {STATUS}"


def _concerns_the_bot(pull: Any, github: GitHub, clone: Clone) -> bool:
    """Tell whether the sweep would wake this pull request. Where the bot has spoken, plain words can ask for work."""
    number = int(pull["number"])
    if f"pr-{number}" in clone.items or clone.may_set(CONFIG_PATH, "gate_pulls"):
        return True
    reviews = github.listed(f"pulls/{number}/reviews")
    comments = (each for kind in ("issues", "pulls") for each in github.listed(f"{kind}/{number}/comments"))
    return any(_addresses_the_bot(review, github) for review in reviews) or any(
        _MARKER.match(post["body"] or "") for post in (pull, *reviews, *comments)
    )


def _addresses_the_bot(post: Any, github: GitHub) -> bool:
    body = post["body"] or ""
    if _MARKER.match(body):
        return False
    # As the parsers read it: one drops its own tag, and Markdown decodes escapes.
    if _COMMAND.search(body.replace("\ue000", "")):
        return True
    named = re.findall(r"@([\w-]+)", html.unescape(body.replace("\\", "")).lower())
    # Emphasis can end a name early, as in `_@gitbeat_`.
    return any(name.startswith(NAME) or name.startswith(github.login) for name in named)


def reason_to_go_on() -> str | None:
    env = {name.upper(): value.strip() for name, value in os.environ.items() if value.strip()}
    if "GITBEAT_APP_ID" in env or "GITBEAT_APP_KEY" in env:
        return "the App may see more than the job's token does"
    try:
        repo, token = env["GITHUB_REPOSITORY"], env["GITHUB_TOKEN"]
        github = GitHub(env["GITHUB_API_URL"], repo, token)
        with tempfile.TemporaryDirectory(prefix="gitbeat-", ignore_cleanup_errors=True) as folder:
            clone = Clone(folder, env["GITHUB_SERVER_URL"].rstrip("/"), repo, token, github.default_branch)
            return next(signs_of_work(github, clone), None)
    except Exception as error:
        # Only its kind, since its text is not ours. The sweep meets the same fault, and names the fix.
        return f"the early look failed with {type(error).__name__}"


def main() -> None:
    if reason := reason_to_go_on():
        print(f"The sweep goes on, since {reason}.")
        return
    print("| No work item needed anything.")
    for variable, text in (
        ("GITHUB_OUTPUT", "quiet=true\nitems=[]\n"),
        ("GITHUB_STEP_SUMMARY", "## gitbeat\n\nNo work item needed anything.\n"),
    ):
        if path := os.environ.get(variable):
            with Path(path).open("a") as file:
                file.write(text)


if __name__ == "__main__":
    main()
