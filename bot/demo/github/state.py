"""Accounts, repositories, issues, comments and pull requests, each with the JSON that gitbeat reads of it."""

import itertools
import secrets
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from werkzeug.exceptions import NotFound

from gitbeat.bot.demo.github.storage import Storage

Json = dict[str, Any]

API = "/api/v3"


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def stamp(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


@dataclass
class Account:
    login: str
    id: int
    bot: bool


class Accounts:
    def __init__(self) -> None:
        self._by_login: dict[str, Account] = {}
        self._by_token: dict[str, Account] = {}

    def named(self, login: str) -> Account:
        """An account exists from the first time that it acts or is granted something."""
        new = Account(login, id=len(self._by_login) + 1, bot=login.endswith("[bot]"))
        return self._by_login.setdefault(login.lower(), new)

    def issue_token(self, login: str) -> str:
        account = self.named(login)
        token = ("ghs_" if account.bot else "ghp_") + secrets.token_hex(18)
        self._by_token[token] = account
        return token

    def holder(self, token: str) -> Account | None:
        return self._by_token.get(token)


class Site:
    """What all repositories share."""

    def __init__(self, root: Path, url: str) -> None:
        self.root, self.url, self.api_url = root.resolve(), url, url + API
        self.lock = threading.RLock()  # held for each change of state
        self.accounts = Accounts()
        self.repos: dict[str, Repo] = {}
        # Beyond 32 bits, as GitHub's ids are, and never mistakable for an issue's number.
        self._ids = itertools.count(5_000_000_001)

    def next_id(self) -> int:
        return next(self._ids)

    def user(self, login: str) -> Json:
        account = self.accounts.named(login)
        return {"login": account.login, "type": "Bot" if account.bot else "User"}

    def repo(self, owner: str, name: str) -> "Repo":
        if repo := self.repos.get(f"{owner}/{name}".lower()):
            return repo
        raise NotFound


class Post:
    """What issues and comments share. One with no author is a deleted user's."""

    def __init__(self, repo: "Repo", author: str | None, body: str | None) -> None:
        self.repo, self.author, self.body = repo, author, body or None
        self.id = repo.hub.next_id()
        self.created_at = now()
        self.changed_at: datetime | None = None

    @property
    def updated_at(self) -> datetime:
        return self.changed_at or self.created_at

    def touch(self) -> None:
        self.changed_at = now()

    def post_fields(self) -> Json:
        return {
            "id": self.id,
            "user": self.repo.hub.user(self.author) if self.author else None,
            "body": self.body,
            "created_at": stamp(self.created_at),
            "updated_at": stamp(self.updated_at),
        }


class Comment(Post):
    body: str

    def __init__(self, issue: "Issue", author: str | None, body: str) -> None:
        super().__init__(issue.repo, author, body)
        self.issue = issue
        self.url = f"{self.repo.url}/issues/comments/{self.id}"

    def edit(self, body: str, actor: str | None = None) -> None:
        self.body = body
        self.touch()
        self.issue.touch()

    def payload(self) -> Json:
        return self.post_fields() | {"url": self.url}

    def event(self, action: str) -> Json:
        """Return the body of an `issue_comment` delivery."""
        subjects = {"repository": self.repo.payload(), "issue": self.issue.payload()}
        return {"action": action, "comment": self.payload(), **subjects}


class Issue(Post):
    comment_class = Comment

    def __init__(self, repo: "Repo", author: str, title: str, body: str | None) -> None:
        super().__init__(repo, author, body)
        self.number = next(repo.numbers)
        self.url = f"{repo.url}/issues/{self.number}"
        self.html_url = f"{repo.html_url}/issues/{self.number}"
        self.title, self.state = title, "open"
        self.comments: list[Comment] = []

    def comment(self, author: str | None, body: str) -> Comment:
        with self.repo.hub.lock:
            self.comments.append(self.comment_class(self, author, body))
            self.touch()
            return self.comments[-1]

    def thread_fields(self) -> Json:
        """Return the fields that an issue and a pull request share."""
        fields = {"number": self.number, "html_url": self.html_url, "title": self.title, "state": self.state}
        return self.post_fields() | fields | {"labels": []}

    def payload(self) -> Json:
        return self.thread_fields() | {"url": self.url, "comments": len(self.comments)}


class Pull(Issue):
    def __init__(self, repo: "Repo", author: str, title: str, body: str | None, head: str, base: str) -> None:
        super().__init__(repo, author, title, body)
        self.html_url = f"{repo.html_url}/pull/{self.number}"
        self.head, self.base, self.head_repo = head, base, repo

    def pull_payload(self) -> Json:
        return self.thread_fields() | {
            "head": {"ref": self.head, "repo": self.head_repo.payload()},
            "base": {"ref": self.base, "repo": self.repo.payload()},
        }


class Repo(Storage):
    issue_class, pull_class = Issue, Pull

    def __init__(self, hub: Site, full_name: str, default_branch: str) -> None:
        super().__init__(hub.root / f"{full_name}.git", default_branch)
        self.hub, self.id = hub, hub.next_id()
        self.full_name, self.default_branch = full_name, default_branch
        self.owner, self.name = full_name.split("/")
        self.url = f"{hub.api_url}/repos/{full_name}"
        self.html_url = f"{hub.url}/{full_name}"
        self.numbers = itertools.count(1)
        self.issues: dict[int, Issue] = {}
        self.roles: dict[str, str] = {}
        self.grant(self.owner, "admin")

    @property
    def pulls(self) -> list[Pull]:
        return [issue for issue in list(self.issues.values()) if isinstance(issue, Pull)]

    @property
    def comments(self) -> list[Comment]:
        every = (comment for issue in list(self.issues.values()) for comment in issue.comments)
        return sorted(every, key=lambda comment: comment.id)

    def issue(self, number: int) -> Issue:
        if issue := self.issues.get(number):
            return issue
        raise NotFound

    def comment(self, comment_id: int) -> Comment:
        if found := [comment for comment in self.comments if comment.id == comment_id]:
            return found[0]
        raise NotFound

    def grant(self, login: str, role: str) -> None:
        self.roles[self.hub.accounts.named(login).login] = role

    def open_issue(self, author: str, title: str, body: str | None) -> Issue:
        with self.hub.lock:
            self.publish(issue := self.issue_class(self, author, title, body))
            return issue

    def open_pull(self, author: str, title: str, body: str | None, head: str, base: str, **more: Any) -> Pull:
        with self.hub.lock:
            self.publish(pull := self.pull_class(self, author, title, body, head, base, **more))
            return pull

    def publish(self, issue: Issue) -> None:
        self.issues[issue.number] = issue

    def payload(self) -> Json:
        names = {"full_name": self.full_name, "default_branch": self.default_branch}
        return {"id": self.id, "url": self.url, **names}
