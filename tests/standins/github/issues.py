"""Issues and their comments. A person's method call and a REST request change them the same way."""

from dataclasses import dataclass
from datetime import datetime

from gitbeat.bot.demo.github import state as demo
from gitbeat.bot.demo.github.state import now
from tests.standins.github import payloads
from tests.standins.github.accounts import GHOST
from tests.standins.github.refusal import check_length, invalid


@dataclass(frozen=True)
class Reaction:
    id: int
    login: str
    content: str
    created_at: datetime


@dataclass(frozen=True)
class Event:
    id: int
    kind: str
    actor: str
    created_at: datetime
    label: str | None


class Post(demo.Post):
    def __init__(self, *args):
        super().__init__(*args)
        self.association = "CONTRIBUTOR"
        self.reacted = []

    @property
    def reactions(self):
        return [reaction.content for reaction in self.reacted]

    def post_fields(self):
        return super().post_fields() | {"author_association": self.association}


class Comment(Post, demo.Comment):
    def __init__(self, issue, author, body):
        super().__init__(issue, author, self._checked(body))
        self.earlier = []  # the bodies that it has had

    def edit(self, body, actor=None):
        with self.repo.hub.lock:
            before = self.body
            super().edit(self._checked(body))
            self.earlier.append(before)
            self.announce("edited", actor, changes={"body": {"from": before}})

    def delete(self):
        with self.repo.hub.lock:
            self.issue.comments.remove(self)
            self.issue.touch()
            self.announce("deleted")

    def announce(self, action, actor=None, **fields):
        self.repo.announce("issue_comment", actor or self.author or GHOST, **self.event(action), **fields)

    def payload(self):
        return super().payload() | payloads.comment(self)

    @staticmethod
    def _checked(body):
        if not body.strip():
            raise invalid("IssueComment", "unprocessable", field="data", message="Body cannot be blank")
        check_length("IssueComment", body)
        return body


class Issue(Post, demo.Issue):
    comment_class = Comment

    def __init__(self, repo, author, title, body, *branches):
        if not title.strip():
            raise invalid("Issue", "missing_field", field="title")
        check_length("Issue", body)
        super().__init__(repo, author, title, body, *branches)
        self.closed_at = None
        self.labels = []
        self.events = []
        # Each title and body that it has had, oldest first.
        self.versions = [(self.created_at, self.title, self.body)]

    def thread_fields(self):
        return super().thread_fields() | payloads.thread(self)

    def payload(self):
        return super().payload() | payloads.issue(self)

    def comment(self, author, body, association="CONTRIBUTOR"):
        with self.repo.hub.lock:
            comment = super().comment(author, body)
            comment.association = association
            comment.announce("created")
            return comment

    def label(self, actor, name):
        with self.repo.hub.lock:
            if name not in self.labels:
                self.repo.label_ids.setdefault(name, self.repo.hub.next_id())
                self.labels.append(name)
                self.record("labeled", actor, name)
                self.announce("labeled", actor, label=payloads.label(self.repo, name))

    def edit(self, actor, body, title=None):
        check_length("Issue", body)
        with self.repo.hub.lock:
            before = {"title": self.title, "body": self.body}
            self.title, self.body = title or self.title, body or None
            changes = {key: {"from": old or ""} for key, old in before.items() if old != getattr(self, key)}
            if changes:
                self.touch()
                self.versions.append((now(), self.title, self.body))
                self.announce("edited", actor, changes=changes)

    def close(self, actor):
        with self.repo.hub.lock:
            if not self.closed_at:
                self.state, self.closed_at = "closed", now()
                self.record("closed", actor)
                self.announce("closed", actor)

    def reopen(self, actor):
        with self.repo.hub.lock:
            if self.closed_at:
                self.state, self.closed_at = "open", None
                self.record("reopened", actor)
                self.announce("reopened", actor)

    def delete(self, actor):
        with self.repo.hub.lock:
            del self.repo.issues[self.number]
            self.repo.deleted_issues.add(self.number)
            self.announce("deleted", actor)

    def transfer(self, actor, target):
        with self.repo.hub.lock:
            moved = target.open_issue(self.author, self.title, self.body)
            moved.comments = [self.comment_class(moved, each.author, each.body) for each in self.comments]
            del self.repo.issues[self.number]
            self.repo.transferred[self.number] = moved
            changes = {"new_issue": moved.payload(), "new_repository": target.payload()}
            self.announce("transferred", actor, changes=changes)
            return moved

    def record(self, kind, actor, label=None):
        self.events.append(Event(self.repo.hub.next_id(), kind, actor, now(), label))
        self.touch()

    def announce(self, action, actor, **fields):
        self.repo.announce("issues", actor, action=action, issue=self.payload(), **fields)

    def pull_fields(self):
        """What marks a pull request where GitHub shows it as an issue."""
        return {}
