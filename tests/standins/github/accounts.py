"""What each token is good for."""

import time
from dataclasses import dataclass

from gitbeat.bot.demo.github import state as demo

# GitHub attributes a deleted user's actions to this account.
GHOST = "ghost"

PERMISSIONS = frozenset({"actions", "checks", "contents", "issues", "pull_requests", "statuses"})


@dataclass
class Scope:
    """What an installation's token is good for, and until when."""

    repos: tuple[str, ...]
    expires: float


class Accounts(demo.Accounts):
    def __init__(self):
        super().__init__()
        self._withheld = {}
        self.scopes = {}  # by token

    def __contains__(self, login):
        return login.lower() in self._by_login

    def issue_token(self, login, bot=False, without=(), scope=None):
        if unknown := set(without) - PERMISSIONS:
            raise ValueError(f"No such permission: {', '.join(sorted(unknown))}")
        self.named(login).bot |= bot
        token = super().issue_token(login)
        self._withheld[token] = frozenset(without)
        if scope:
            self.scopes[token] = scope
        return token

    def lacks(self, token, permission):
        return permission in self._withheld.get(token, ())

    def expire_tokens(self):
        """End every installation's tokens now, ahead of the time that they were given."""
        for scope in list(self.scopes.values()):
            scope.expires = 0

    def may_change(self, token, repo):
        return token not in self.scopes or repo.lower() in self.scopes[token].repos

    def holder(self, token):
        if token in self.scopes and self.scopes[token].expires <= time.time():
            return None
        return super().holder(token)
