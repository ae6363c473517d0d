"""Reviews of a pull request, and their comments on lines."""

from gitbeat.bot.demo.github.storage import run_git
from tests.standins.github import review_payloads
from tests.standins.github.issues import Post
from tests.standins.github.pull_payload import listed_pull
from tests.standins.github.refusal import Refusal, check_length, invalid

VERDICTS = {"approved": "approve", "changes_requested": "request changes on"}
HUNK_LINES = 4


class Review(Post):
    def __init__(self, pull, author, state, body):
        if state not in (*VERDICTS, "commented"):
            raise invalid("PullRequestReview", "invalid", field="state")
        if state in VERDICTS and author == pull.author:
            raise Refusal(422, f"Can not {VERDICTS[state]} your own pull request")
        check_length("PullRequestReview", body)
        super().__init__(pull.repo, author, body)
        self.pull, self.state = pull, state
        self.commit = pull.tips()[1]
        self.comments = []

    def submit(self):
        self.pull.reviews.append(self)
        self.pull.touch()
        fields = {"pull_request": listed_pull(self.pull)}
        review = review_payloads.delivered_review(self)
        self.repo.announce("pull_request_review", self.author, action="submitted", review=review, **fields)
        for each in self.comments:
            comment = review_payloads.comment(each)
            self.repo.announce(
                "pull_request_review_comment", self.author, action="created", comment=comment, **fields
            )


class ReviewComment(Post):
    def __init__(self, review, path, line, body, first_line=None, parent=None):
        if not body.strip():
            raise invalid("PullRequestReviewComment", "missing_field", field="body")
        check_length("PullRequestReviewComment", body)
        super().__init__(review.repo, review.author, body)
        self.review, self.pull = review, review.pull
        self.path, self.original_line, self.first_line = path, line, first_line
        self.on_file = line is None
        self.resolved = False  # of the thread that it begins
        # GitHub shows None once a push has made the comment outdated.
        self.line = parent.line if parent else line
        self.commit = parent.commit if parent else review.commit
        # Threads are flat: every reply names the comment that began its thread.
        self.in_reply_to = (parent.in_reply_to or parent.id) if parent else None
        self.hunk = parent.hunk if parent else self._hunk()

    def reply(self, author, body):
        with self.repo.hub.lock:
            # GitHub wraps each reply in a review of its own, and announces both.
            review = Review(self.pull, author, "commented", None)
            review.comments.append(
                ReviewComment(review, self.path, self.original_line, body, self.first_line, self)
            )
            review.submit()
            return review.comments[0]

    def resolve(self):
        """Only GraphQL shows it, and the pull request does not count as updated."""
        self.resolved = True

    def _hunk(self):
        """The lines that lead up to the comment, which is where GitHub's hunk ends too."""
        if self.on_file:
            return ""
        blob = run_git(self.repo.path, "cat-file", "blob", f"{self.commit}:{self.path}", check=False)
        first = max(min(self.original_line - HUNK_LINES, (self.first_line or self.original_line) - 1), 0)
        lines = blob.decode(errors="replace").splitlines()[first : self.original_line]
        return "\n".join([f"@@ -{first},0 +{first + 1},{len(lines)} @@", *(f"+{line}" for line in lines)])
