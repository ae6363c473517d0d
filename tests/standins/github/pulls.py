"""A pull request is an issue with two branches."""

import re
from datetime import timedelta

from gitbeat.bot.demo.github import state as demo
from gitbeat.bot.demo.github.state import now, stamp
from tests.standins.github import workflows
from tests.standins.github.issues import Issue
from tests.standins.github.pull_payload import full_pull
from tests.standins.github.refusal import Refusal, invalid
from tests.standins.github.reviews import Review, ReviewComment

CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w.-]+/[\w.-]+)?#(\d+)\b", re.I)
HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.M)
NO_DRAFTS = "Draft pull requests are not supported in this repository."


def check_branches(repo, head_repo, head, base):
    tips = {"base": repo.branches().get(base, ""), "head": repo.tip_of(head_repo, head) or ""}
    for field, tip in tips.items():
        if not tip:
            raise invalid("PullRequest", "invalid", field=field)
    if any(
        (pull.head_repo, pull.head, pull.base, pull.state) == (head_repo, head, base, "open")
        for pull in repo.pulls
    ):
        message = f"A pull request already exists for {head_repo.owner}:{head}."
        raise invalid("PullRequest", "custom", message=message)
    if not repo.count(tips["base"], tips["head"]):
        raise invalid("PullRequest", "custom", message=f"No commits between {base} and {head}")


def _misplaced(field, problem):
    field = f"pull_request_review_thread.{field}"
    return invalid("PullRequestReviewComment", "custom", field=field, message=f"{field} {problem}")


class Pull(Issue, demo.Pull):
    def __init__(self, repo, author, title, body, head, base, draft=False, fork=None):
        check_branches(repo, fork or repo, head, base)
        if draft and not repo.allows_drafts:
            raise invalid("PullRequest", "custom", message=NO_DRAFTS)
        super().__init__(repo, author, title, body, head, base)
        self.head_repo, self.draft = fork or repo, draft
        self.pull_url = f"{repo.url}/pulls/{self.number}"
        self.merged_at = None
        self.merged_by = None
        self.merge_commit = None
        self.conflict_found_at = None  # the head for which GitHub has worked out that it conflicts
        self.reviews = []
        self.requested_reviewers = []
        self._tips = ("", "")
        self.tips()

    @property
    def merged(self):
        return self.merged_at is not None

    @property
    def review_comments(self):
        return [comment for review in list(self.reviews) for comment in review.comments]

    def tips(self):
        """The base's and the head's commits: live while open, then as they last were."""
        if self.state == "open" and not self.merged:
            branches = self.repo.branches()
            base, head = self._tips
            ours = self.head_repo is self.repo
            tip = branches.get(self.head) if ours else self.repo.tip_of(self.head_repo, self.head)
            self._tips = (branches.get(self.base, base), tip or head)
            if self._tips[1] != head:
                self.repo.git("update-ref", f"refs/pull/{self.number}/head", self._tips[1])
        return self._tips

    def follow(self, pusher, pushed, branch, old, new):
        is_head = (pushed, branch) == (self.head_repo, self.head)
        if self.closed_at or not (is_head or (pushed, branch) == (self.repo, self.base)):
            return
        self.tips()
        if not new:
            self.close(pusher)
        elif is_head:
            self.touch()
            self.announce("synchronize", pusher, before=old, after=new)
            workflows.start_for(self, pusher)

    def review(
        self,
        author,
        state="changes_requested",
        body=None,
        comments=(),
        drafted_for=timedelta(minutes=5),
    ):
        """Each comment is a path, a line and a body. It is dated from its draft, and updated by the submitting."""
        with self.repo.hub.lock:
            review = Review(self, author, state, body)
            review.comments = [ReviewComment(review, *comment) for comment in comments]
            for comment in review.comments:
                comment.created_at -= drafted_for
            if author in self.requested_reviewers:
                self.requested_reviewers.remove(author)
            review.submit()
            return review

    def comment_on_line(self, author, commit, path, line, body):
        """With no line, it is on the whole file. Unlike `review`, it holds the comment to the diff."""
        with self.repo.hub.lock:
            base, head = self.tips()
            if commit not in self.repo.git("rev-list", f"{base}..{head}", "--").split():
                raise _misplaced("commit_id", "is not part of the pull request")
            lines = self._lines_in_diff(f"{base}...{commit}", path)
            if lines is None:
                raise _misplaced("path", "could not be resolved")
            if line is not None and line not in lines:
                raise _misplaced("line", "must be part of the diff")
            # GitHub wraps a lone comment in a review of its own.
            review = Review(self, author, "commented", None)
            review.commit = commit
            review.comments.append(ReviewComment(review, path, line, body))
            review.submit()
            return review.comments[0]

    def _lines_in_diff(self, commits, path):
        """The new side's lines in a file's hunks, or None if the diff lacks the file."""
        fields = iter(
            self.repo.git("diff", "--find-renames", "--name-status", "-z", commits).split("\0")[:-1]
        )
        for status in fields:
            names = [next(fields) for _ in range(2 if status.startswith("R") else 1)]
            if names[-1] == path:
                patch = self.repo.git(
                    "--literal-pathspecs", "diff", "--find-renames", "-U3", commits, "--", *names
                )
                return {
                    int(start) + step
                    for start, count in HUNK.findall(patch)
                    for step in range(int(count or 1))
                }
        return None

    def set_draft(self, actor, draft):
        with self.repo.hub.lock:
            if self.closed_at:
                raise Refusal(422, "The pull request is closed.")
            if draft and not self.repo.allows_drafts:
                raise Refusal(422, NO_DRAFTS)
            if draft != self.draft:
                self.draft = draft
                self.touch()
                self.announce("converted_to_draft" if draft else "ready_for_review", actor)

    def request_reviewers(self, actor, logins):
        repo = self.repo
        with repo.hub.lock:
            collaborators = {login.lower(): login for login in repo.roles}
            wanted = [login.lower() for login in logins]
            if (self.author or "").lower() in wanted:
                raise Refusal(422, "Review cannot be requested from pull request author.")
            if not collaborators.keys() >= set(wanted):
                raise Refusal(
                    422,
                    "Reviews may only be requested from collaborators. One or more of the users or teams "
                    f"you specified is not a collaborator of the {repo.full_name} repository.",
                )
            for login in (collaborators[each] for each in wanted):
                if login not in self.requested_reviewers:
                    self.requested_reviewers.append(login)
                    self.touch()
                    self.announce("review_requested", actor, requested_reviewer=repo.hub.user(login))

    def delete(self, actor):
        raise Refusal(403, "A pull request cannot be deleted")

    def retarget(self, actor, base):
        check_branches(self.repo, self.head_repo, self.head, base)
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.tips()[0]}}}
        self.base = base
        self.touch()
        self.announce("edited", actor, changes=changes)

    def reopen(self, actor):
        with self.repo.hub.lock:
            if self.merged:
                message = "state cannot be changed. The pull request has been merged."
                raise invalid("PullRequest", "custom", field="state", message=message)
            if self.closed_at and self.head not in self.head_repo.branches():
                message = f"state cannot be changed. The {self.head} branch has been deleted."
                raise invalid("PullRequest", "custom", field="state", message=message)
            if self.closed_at:
                check_branches(self.repo, self.head_repo, self.head, self.base)
            super().reopen(actor)

    def merge(self, actor, squash=True, rebase=False):
        repo = self.repo
        with repo.hub.lock:
            if self.closed_at:
                raise Refusal(405, "Pull Request is not mergeable")
            if self.draft:
                raise Refusal(405, "Pull Request is still a draft")
            base, head = self.tips()
            if squash:
                parents, message = [base], f"{self.title} (#{self.number})"
            else:
                parents = [base, head]
                source = f"{self.head_repo.owner}/{self.head}"
                message = f"Merge pull request #{self.number} from {source}\n\n{self.title}"
            merged = repo.merge_tree(base, head)
            sha = repo.rebase(base, head) if rebase else repo.write_commit(actor, merged, parents, message)
            self.merged_at, self.merged_by, self.merge_commit = now(), actor, sha
            repo.move(actor, self.base, sha)
            self.record("merged", actor)
            self.close(actor)
            self._close_linked(actor)
            return sha

    def enqueue(self, actor):
        """Return the commit that a merge queue makes of it."""
        base, head = self.tips()
        sha = self.repo.write_commit(actor, self.repo.merge_tree(base, head), [base, head], self.title)
        self.repo.move(actor, f"gh-readonly-queue/{self.base}/pr-{self.number}-{base}", sha)
        return sha

    def _close_linked(self, actor):
        # Closing keywords count only in a pull request to the default branch.
        if self.base != self.repo.default_branch:
            return
        for full_name, number in CLOSES.findall(self.body or ""):
            if full_name in ("", self.repo.full_name) and (issue := self.repo.issues.get(int(number))):
                issue.close(actor)

    def announce(self, action, actor, **fields):
        fields |= {"number": self.number, "pull_request": full_pull(self)}
        self.repo.announce("pull_request", actor, action=action, **fields)

    def links(self):
        return {
            "url": self.pull_url,
            "html_url": self.html_url,
            "diff_url": f"{self.html_url}.diff",
            "patch_url": f"{self.html_url}.patch",
            "merged_at": stamp(self.merged_at),
        }

    def pull_fields(self):
        return {"draft": self.draft, "pull_request": self.links()}
