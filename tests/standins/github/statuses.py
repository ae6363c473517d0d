"""Commit statuses. None is ever changed: a newer one of the same context stands in its place."""

from gitbeat.bot.demo.github.state import now, stamp
from tests.standins.github import commit_payloads, payloads
from tests.standins.github.refusal import invalid

STATES = ("error", "failure", "pending", "success")
MAX_DESCRIPTION = 140
MAX_PER_CONTEXT = 1000
MAX_BRANCHES = 10


class Status:
    def __init__(
        self,
        repo,
        creator,
        sha,
        context,
        state,
        description,
        target_url,
    ):
        if state not in STATES:
            raise invalid("Status", "custom", field="state", message="state is not included in the list")
        if description and len(description) > MAX_DESCRIPTION:
            message = f"description is too long (maximum is {MAX_DESCRIPTION} characters)"
            raise invalid("Status", "custom", field="description", message=message)
        if sum(each.context == context for each in repo.statuses(sha)) >= MAX_PER_CONTEXT:
            message = "This SHA and context has reached the maximum number of statuses."
            raise invalid("Status", "custom", message=message)
        self.repo, self.creator, self.sha = repo, creator, sha
        self.context = context
        self.state, self.description, self.target_url = state, description, target_url
        self.id = repo.hub.next_id()
        self.created_at = now()

    def publish(self):
        repo = self.repo
        repo.commit_statuses.setdefault(self.sha, []).append(self)
        branches = [
            {"name": name, "commit": {"sha": tip, "url": f"{repo.url}/commits/{tip}"}, "protected": False}
            for name, tip in repo.branches(containing=self.sha).items()
        ]
        repo.announce(
            "status",
            self.creator,
            **self._fields(),
            sha=self.sha,
            name=repo.full_name,
            commit=commit_payloads.commit(repo, self.sha),
            branches=branches[:MAX_BRANCHES],
        )

    def payload(self):
        return {
            **self._fields(),
            **payloads.ids("SC", self.id),
            "url": f"{self.repo.url}/statuses/{self.sha}",
            "creator": self.repo.hub.user(self.creator),
        }

    def _fields(self):
        return {
            **dict.fromkeys(("created_at", "updated_at"), stamp(self.created_at)),
            "id": self.id,
            "context": self.context,
            "state": self.state,
            "description": self.description,
            "target_url": self.target_url,
            "avatar_url": None,
        }
