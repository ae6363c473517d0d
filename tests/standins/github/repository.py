"""A public repository: who may do what, its threads, and what follows from a push."""

import re

from gitbeat.bot.demo.github import state as demo
from gitbeat.bot.demo.github.state import now
from tests.standins.github import payloads, workflows
from tests.standins.github.accounts import GHOST
from tests.standins.github.ci import AppCheck, Run
from tests.standins.github.issues import Issue
from tests.standins.github.pulls import Pull
from tests.standins.github.push_payload import push_payload
from tests.standins.github.refusal import Refusal
from tests.standins.github.statuses import Status
from tests.standins.github.storage import Storage
from tests.standins.github.webhooks import Hook

PERMISSION = {"admin": "admin", "maintain": "write", "write": "write", "triage": "read", "read": "read"}


class Repo(demo.Repo, Storage):
    issue_class, pull_class = Issue, Pull

    def __init__(self, hub, full_name, default_branch):
        super().__init__(hub, full_name, default_branch)
        self.created_at = self.pushed_at = now()
        self.deleted_issues = set()
        self.transferred = {}  # the issue that each number has become
        self.hidden = False  # from whoever follows an issue that was transferred here
        self.parent = None
        self.commit_statuses = {}
        self.runs = []
        self.app_checks = []
        self.disabled_workflows = set()  # their paths
        # Who first pushed each branch tip: GitHub names them as the sender of its CI events.
        self.pushers = {}
        self.forbidden_refs = []
        self.rejection = (
            ""  # While this is set, it is the reason for which each push of a branch is rejected.
        )
        self.actions_may_open_pulls = True
        self.allows_drafts = True
        self.label_ids = {}
        self.hooks = []
        self.lfs = {}  # content by its id

    @property
    def review_comments(self):
        every = (comment for pull in self.pulls for comment in pull.review_comments)
        return sorted(every, key=lambda comment: comment.id)

    def forbid_pushes(self, ref_regex):
        """Refuse git's pushes to each ref whose full name holds a match. `commit` bypasses the rule."""
        self.forbidden_refs.append(re.compile(ref_regex))

    def allow_pushes(self):
        self.forbidden_refs.clear()

    def issue(self, number):
        if number in self.deleted_issues:
            raise Refusal(410, "This issue was deleted")
        return super().issue(number)

    def rename(self, full_name):
        with self.hub.lock:
            old, new = self.full_name, full_name
            self.hub.old_names[old.lower()] = self.hub.repos[new.lower()] = self.hub.repos.pop(old.lower())
            self.full_name, (self.owner, self.name) = new, new.split("/")
            for each in (self, *self.issues.values(), *self.comments, *self.runs):
                for key, url in vars(each).items():
                    if key.endswith("url"):
                        setattr(each, key, url.replace(old, new))
            installed = (each for app in self.hub.apps.by_id.values() for each in app.installations)
            for holder in (*installed, *self.hub.accounts.scopes.values()):
                holder.repos = [new.lower() if name == old.lower() else name for name in holder.repos]

    def payload(self):
        return super().payload() | payloads.repository(self)

    def can_write(self, account):
        # An App's access comes with its installation, so a bot writes unless it was granted less.
        return PERMISSION[self.roles.get(account.login, "write" if account.bot else "read")] != "read"

    def add_hook(self, url, secret, form=False):
        self.hooks.append(Hook(url, secret, form))

    def announce(self, event, sender, **fields):
        common = {"repository": self.payload(), "sender": self.hub.user(sender)}
        self.hub.courier.post(event, common | fields, self.hooks)

    def publish(self, issue):
        super().publish(issue)
        issue.announce("opened", issue.author or GHOST)
        if isinstance(issue, Pull):
            workflows.start_for(issue, issue.author)

    def open_fork_pull(
        self,
        author,
        title,
        body,
        files,
        base=None,
        head=None,
    ):
        """One commit in the author's fork, which is the pull request's `head_repo`."""
        with self.hub.lock:
            fork = self._fork(author)
            base, head = base or self.default_branch, head or f"patch-{len(self.pulls) + 1}"
            start = self.resolve(base)
            fork.git("fetch", "--no-auto-gc", str(self.path), start)
            tree = fork.write_tree(start, files)
            sha = fork.write_commit(author, tree, [start], title)
            fork.git("update-ref", f"refs/heads/{head}", sha)
            self.pushers.setdefault(sha, author)
            return self.open_pull(author, title, body, head, base, fork=fork)

    def _fork(self, owner):
        full_name = f"{owner}/{self.name}"
        if not (fork := self.hub.repos.get(full_name.lower())):
            fork = self.hub.repos[full_name.lower()] = Repo(self.hub, full_name, self.default_branch)
            fork.parent = self
            fork.git("fetch", "--no-auto-gc", str(self.path), "refs/heads/*:refs/heads/*")
        if fork.parent is not self:
            raise Refusal(403, f"{full_name} exists, and is no fork of {self.full_name}")
        return fork

    def tip_of(self, source, branch):
        """A branch's commit, here or in a fork. A fork's is copied here, under no ref."""
        sha = source.branches().get(branch)
        if sha and source is not self and not self.head(sha):
            self.git("fetch", "--no-auto-gc", str(source.path), sha)
        return sha

    def statuses(self, sha):
        """Every status that the commit has had, oldest first."""
        return list(self.commit_statuses.get(sha, []))

    def set_status(
        self,
        sha,
        context,
        state,
        description=None,
        target_url=None,
        creator="ci[bot]",
    ):
        with self.hub.lock:
            status = Status(self, creator, self.resolve(sha), context, state, description, target_url)
            status.publish()
            return status

    def start_ci(self, sha, name="tests", **options):
        with self.hub.lock:
            self.runs.append(run := Run(self, self.resolve(sha), name, **options))
            if run.held:
                run.announce("completed" if run.conclusion else "requested")
            return run

    def add_check(self, sha, name, conclusion, title=None):
        self.app_checks.append(AppCheck(self, self.hub.next_id(), self.resolve(sha), name, conclusion, title))

    def commit(self, author, branch, files, message, start=None):
        """A person's push of one commit: on `start`, else on the branch, else on the default branch."""
        with self.hub.lock:
            branches = self.branches()
            parent = start or branches.get(branch) or branches.get(self.default_branch)
            tree = self.write_tree(parent, files)
            sha = self.write_commit(author, tree, [parent] if parent else [], message)
            self.move(author, branch, sha)
            return sha

    def move(self, pusher, branch, sha):
        before = self.branches()
        self.git("update-ref", f"refs/heads/{branch}", sha)
        self.notice_push(pusher, before)

    def delete_branch(self, actor, name):
        with self.hub.lock:
            before = self.branches()
            if name not in before:
                raise Refusal(422, "Reference does not exist")
            if name == self.default_branch:
                raise Refusal(422, "Cannot delete the default branch")
            self.git("update-ref", "-d", f"refs/heads/{name}")
            self.notice_push(actor, before)

    def notice_push(self, pusher, before):
        """Act on each branch that differs from `before`. Other refs cause no event."""
        after = self.branches()
        for branch in sorted(before | after):
            if before.get(branch) == after.get(branch):
                continue
            self.pushed_at = now()
            if branch in after:
                self.pushers.setdefault(after[branch], pusher)
            self.announce("push", pusher, **push_payload(self, pusher, branch, before, after.get(branch)))
            for pull in self.pulls + (self.parent.pulls if self.parent else []):
                pull.follow(pusher, self, branch, before.get(branch), after.get(branch))
