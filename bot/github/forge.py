"""The Forge protocol on one GitHub repository."""

import logging
import re
import time
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from urllib.parse import quote

from github.GithubObject import NotSet
from github.Issue import Issue
from github.IssueComment import IssueComment
from github.PullRequestComment import PullRequestComment

from gitbeat.bot.github import threads
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.checks import Checks
from gitbeat.core.heartbeat.forge import Missing, Pull, Refused, Remark, Thread
from gitbeat.core.recent import Recent
from gitbeat.core.workspace.repository import Author

REPOSITORY_SECONDS = 300
MAX_THREAD_PAGES = 20  # of review threads

logger = logging.getLogger(__name__)

# Every push asks, and it hardly ever changes.
_repositories: dict[str, tuple[float, dict[str, str]]] = {}
# Those who could not write when they made their latest remark. They are asked about again at their next.
_strangers: Recent[bool] = Recent(20_000)


class GitHubForge(Checks):
    def __init__(self, api: Api, repo: str) -> None:
        super().__init__(api, api.github.get_repo(repo))
        self._name = repo
        self._writers = {threads.GHOST: False}
        self._latest: dict[str, tuple[datetime, int]] = {}  # each author's, on the threads that were read
        self._threads: dict[int, tuple[object, Thread]] = {}

    def default_branch(self) -> str:
        return self._about_itself()["default_branch"]

    def account(self) -> Author | None:
        return self._account

    @cached_property
    def _account(self) -> Author | None:
        # REST's /user refuses an App's token, and an Actions job's.
        requester, query = self._api.github.requester, "query { viewer { login databaseId } }"
        try:
            _, found = self._api.call(
                "name the bot's account", lambda: requester.graphql_query(query, {}), needs=""
            )
        except Refused as refusal:
            logger.warning("%s Its commits will be linked to no account.", refusal)
            return None
        login, number = (found["data"]["viewer"][key] for key in ("login", "databaseId"))
        return Author(login, f"{number}+{login}@users.noreply.{requester.hostname.removeprefix('api.')}")

    def _about_itself(self, *, fresh: bool = False) -> dict[str, str]:
        """Return the repository's own record. After a rename, its `full_name` is the new one."""
        key = f"{self._api.github.requester.base_url} {self._name}"
        if fresh or key not in _repositories or _repositories[key][0] < time.monotonic():
            send = self._api.github.requester.requestJsonAndCheck
            _, data = self._api.call(
                f"read {self._name}", lambda: send("GET", f"/repos/{self._name}"), needs="Metadata: read"
            )
            kept = {field: data.get(field) or "" for field in ("default_branch", "full_name", "html_url")}
            _repositories[key] = (time.monotonic() + REPOSITORY_SECONDS, kept)
        return _repositories[key][1]

    def pull_ref(self, number: int) -> str:
        return f"refs/pull/{number}/head"

    def is_pull_template(self, path: str) -> bool:
        return bool(re.fullmatch(r"(\.github/|docs/)?pull_request_template\.(md|txt)", path.lower()))

    def thread(self, number: int) -> Thread:
        try:
            return self._api.call(f"read #{number}", lambda: self._read_thread(number), needs="Issues: read")
        except Refused as refusal:
            if refusal.status == 410:
                return Thread(number, "", open=False, remarks=[], deleted=True)
            if refusal.status == 404 and self._shows_issues():
                raise Missing(f"{self._name} has no issue or pull request #{number}.", 404) from None
            raise

    def linked(self, number: int) -> Thread:
        def read() -> Thread:
            issue = self._repo.get_issue(number).complete()
            if gone := self._moved(number, issue):
                return gone
            pages = range(-(-issue.comments // self._api.github.per_page))[-2:]
            latest = [each for page in pages for each in issue.get_comments().get_page(page)]
            later = [threads.remark("comment", number, each) for each in latest]
            return threads.as_thread(number, issue, later, unread=max(issue.comments - len(later), 0))

        return self._api.call(f"read #{number}", read, needs="Issues: read")

    def diff(self, number: int) -> str:
        files = self._api.call(
            f"read the files of #{number}",
            lambda: self._repo.get_pull(number).get_files().get_page(0),
            needs="Pull requests: read",
        )
        return "\n".join(f"{each.status} {each.filename}\n{each.patch or ''}" for each in files)

    def resolved_threads(self, number: int) -> set[int]:
        owner, name = self._name.split("/")
        variables = {"owner": owner, "name": name, "number": number, "after": None}
        ask = partial(self._api.github.requester.graphql_query, threads.RESOLVED_QUERY, variables)
        resolved: set[int] = set()
        try:
            for _ in range(MAX_THREAD_PAGES):
                _, found = self._api.call(f"list the threads of #{number}", ask, needs="Pull requests: read")
                page = found["data"]["repository"]["pullRequest"]["reviewThreads"]
                firsts = (each["comments"]["nodes"] for each in page["nodes"] if each["isResolved"])
                resolved.update(int(first[0]["fullDatabaseId"]) for first in firsts if first)
                if not page["pageInfo"]["hasNextPage"]:
                    break
                variables["after"] = page["pageInfo"]["endCursor"]
        except Refused as refusal:
            logger.warning("%s They count as open.", refusal)
        return resolved

    def _shows_issues(self) -> bool:
        try:
            self._api.json("list issues", "GET", f"/repos/{self._name}/issues?per_page=1")
        except Refused:
            return False
        return True

    def issue_as_of(self, number: int, moment: datetime) -> tuple[str, str]:
        owner, name = self._name.split("/")
        variables = {"owner": owner, "name": name, "number": number}
        try:
            _, found = self._api.call(
                f"read the edits of #{number}",
                lambda: self._api.github.requester.graphql_query(threads.HISTORY_QUERY, variables),
                needs="Issues: read",
            )
        except Refused as refusal:
            logger.info("%s Its present text is used.", refusal)
            thread = self.thread(number)
            return thread.title, thread.remarks[0].body
        return threads.as_of(found["data"]["repository"]["issue"], moment)

    def can_write(self, login: str) -> bool:
        if login not in self._writers:
            key = (self._api.github.requester.base_url, self._name, login, self._latest.get(login))
            if _strangers.get(key):
                return False
            self._writers[login] = self._permission(login) in ("admin", "maintain", "write")
            if login in self._latest and not self._writers[login]:
                _strangers.put(key, True)
        return self._writers[login]

    def _permission(self, login: str) -> str:
        # Never `author_association`: it names a relationship, and a maintainer can arrive as CONTRIBUTOR.
        # Nor the list of collaborators, which can leave out a team's members.
        try:
            return self._api.call(
                f"tell {login}'s permission",
                lambda: self._repo.get_collaborator_permission(login),
                needs="Metadata: read",
            )
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return "none"

    def react(self, remark: Remark) -> None:
        if remark.kind == "review":
            return  # GitHub has no reactions on one
        comment = self._inline(remark.id) if remark.kind == "inline" else self._comment(remark.id)
        post = comment if remark.kind in ("comment", "inline") else self._repo.get_issue(remark.thread)
        self._api.call("add a reaction", lambda: post.create_reaction("eyes"), needs="Issues: write")

    def post(self, number: int, body: str) -> int:
        issue = self._repo.get_issue(number)
        return self._api.call(
            "comment", lambda: issue.create_comment(body).id, needs="Issues: write", repeatable=False
        )

    def edit(self, comment: int, body: str) -> None:
        self._api.call("edit a comment", lambda: self._comment(comment).edit(body), needs="Issues: write")

    def find_pull(self, branch: str) -> Pull | None:
        head = f"{self._about_itself()['full_name'].split('/')[0]}:{branch}"
        pulls = self._api.call(
            "list pull requests",
            lambda: list(self._repo.get_pulls(state="all", head=head)),
            needs="Pull requests: read",
        )
        return threads.as_pull(pulls[0]) if pulls else None

    def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool = False) -> Pull:
        try:
            pull = self._api.call(
                "open the pull request",
                lambda: self._repo.create_pull(base, branch, title=title, body=body, draft=draft or NotSet),
                needs="Pull requests: write",
                repeatable=False,
            )
        except Refused as refusal:
            if draft and refusal.status == 422 and "draft" in str(refusal).lower():
                return self.open_pull(branch, base, title, body)
            if refusal.status not in (403, 404):
                raise
            link = f"{self._about_itself()['html_url']}/compare/{quote(base)}...{quote(branch)}?expand=1"
            raise Refused(f"{refusal} Or open it yourself: {link}", refusal.status) from None
        return threads.as_pull(pull)

    def set_draft(self, number: int, *, draft: bool) -> None:
        def change() -> None:
            # Each try reads the state anew, since one whose answer was lost may have landed.
            pull = self._repo.get_pull(number).complete()
            if threads.as_pull(pull).draft != draft:
                (pull.convert_to_draft if draft else pull.mark_ready_for_review)()

        what = f"make #{number} a draft" if draft else f"mark #{number} ready for review"
        self._api.call(what, change, needs="Pull requests: write")

    def edit_pull(self, number: int, body: str) -> None:
        self._api.call(
            "edit the pull request",
            lambda: self._repo.get_pull(number).edit(body=body),
            needs="Pull requests: write",
        )

    def request_review(self, number: int, login: str) -> None:
        pull = self._repo.get_pull(number)
        self._api.call(
            "ask for a review", lambda: pull.create_review_request([login]), needs="Pull requests: write"
        )

    def reply(self, number: int, inline: int, body: str) -> None:
        pull = self._repo.get_pull(number)
        self._api.call(
            "reply",
            lambda: pull.create_review_comment_reply(inline, body),
            needs="Pull requests: write",
            repeatable=False,
        )

    def comment_on_line(self, number: int, commit: str, path: str, line: int | None, body: str) -> None:
        create = partial(self._repo.get_pull(number).create_review_comment, body, commit, path)
        send = partial(self._api.call, f"comment on {path}", needs="Pull requests: write", repeatable=False)
        if line is not None:
            try:
                send(lambda: create(line=line, side="RIGHT"))
                return
            except Refused as refusal:
                # GitHub's words for a line outside the diff vary. Any other 422 comes again for the file.
                if refusal.status != 422:
                    raise
        send(lambda: create(subject_type="file"))

    def open_issue(self, title: str, body: str) -> int:
        return self._api.call(
            "open an issue",
            lambda: self._repo.create_issue(title, body).number,
            needs="Issues: write",
            repeatable=False,
        )

    def issues_since(self, moment: datetime) -> list[Thread]:
        def read() -> list[Thread]:
            return [
                Thread(
                    issue.number,
                    issue.title,
                    issue.state == "open",
                    [threads.remark("issue", issue.number, issue), *threads.labellings(issue)],
                    "pull_request" in threads.listed(issue),
                )
                for issue in self._repo.get_issues(state="all", since=moment)
            ]

        return self._api.call("list issues", read, needs="Issues: read")

    def comments_since(self, moment: datetime) -> list[Remark]:
        def read() -> list[Remark]:
            plain = [
                threads.remark("comment", _number(each.issue_url), each)
                for each in self._repo.get_issues_comments(since=moment)
            ]
            inline = self._repo.get_pulls_review_comments(since=moment)
            return plain + [threads.remark("inline", _number(each.pull_request_url), each) for each in inline]

        return self._api.call("list comments", read, needs="Issues: read")

    def _comment(self, comment: int) -> IssueComment:
        return IssueComment(self._api.github.requester, url=f"{self._repo.url}/issues/comments/{comment}")

    def _inline(self, comment: int) -> PullRequestComment:
        return PullRequestComment(
            self._api.github.requester, url=f"{self._repo.url}/pulls/comments/{comment}"
        )

    def _is_named(self, name: str) -> bool:
        return any(self._about_itself(fresh=fresh)["full_name"] == name for fresh in (False, True))

    def _moved(self, number: int, issue: Issue) -> Thread | None:
        # A transferred issue and a renamed repository both answer from another address.
        home = threads.listed(issue).get("repository_url", "").rpartition("/repos/")[2]
        if home and home.lower() != self._name.lower() and not self._is_named(home):
            moved_to = f"{home}#{threads.listed(issue)['number']}"
            return Thread(number, "", open=False, remarks=[], moved_to=moved_to)
        return None

    def _read_thread(self, number: int) -> Thread:
        issue = self._repo.get_issue(number).complete()
        if gone := self._moved(number, issue):
            return gone
        pull = self._repo.get_pull(number).complete() if threads.listed(issue).get("pull_request") else None
        # A wake looks many times. This shows whether the rest needs reading again.
        version = (
            issue.updated_at,
            issue.comments,
            issue.state,
            issue.body,
            threads.is_labelled(issue),
            pull and pull.review_comments,
            pull and threads.listed(pull).get("mergeable"),
            pull and threads.listed(pull).get("draft"),
        )
        if self._threads.get(number, (None,))[0] != version:
            later = [
                threads.remark("comment", number, each)
                for each in (issue.get_comments() if issue.comments else ())
            ]
            later += threads.reviews(pull) if pull else threads.labellings(issue)
            thread = replace(
                threads.as_thread(number, issue, later), pull=threads.as_pull(pull) if pull else None
            )
            self._threads[number] = (version, thread)
            for each in thread.remarks:
                mark = (each.updated, each.id)
                self._latest[each.author] = max(mark, self._latest.get(each.author, mark))
        return self._threads[number][1]


def _number(url: str) -> int:
    return int(url.rpartition("/")[2])
