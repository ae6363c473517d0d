"""What tests ask of a bare repository, and merging in it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from gitbeat.bot.demo.github import storage as demo
from gitbeat.bot.demo.github.storage import GitFailed, run_git
from tests.standins.github import push_rules
from tests.standins.github.refusal import Refusal


class Storage(demo.Storage):
    def __init__(self, path, default_branch):
        super().__init__(path, default_branch)
        push_rules.install(path)
        with (path / "config").open("a") as config:
            config.write("[receive]\nhideRefs = refs/pull\nfsckObjects = true\n")

    def head(self, ref):
        try:
            return self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{}}")
        except GitFailed:
            return None

    def read(self, ref, path):
        return run_git(self.path, "cat-file", "blob", f"{ref}:{path}").decode()

    def resolve(self, ref):
        if sha := self.head(f"{ref}^{{commit}}"):
            return sha
        raise Refusal(422, f"No commit found for SHA: {ref}")

    def branches(self, containing=None):
        heads = self.path / "refs" / "heads"
        # A job asks some thirty times, and starting git for each would be a tenth of a test's time.
        if not (containing or (self.path / "packed-refs").exists()):
            files = sorted(each for each in heads.rglob("*") if each.is_file() and each.suffix != ".lock")
            return {str(each.relative_to(heads)): each.read_text().strip() for each in files}
        only = [f"--contains={containing}"] if containing else []
        lines = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", *only, "refs/heads")
        return dict(line.split() for line in lines.splitlines())

    def count(self, base, head):
        """How many commits `head` has that `base` lacks."""
        return int(self.git("rev-list", "--count", f"{base}..{head}", "--"))

    def rebase(self, base, head):
        """GitHub always makes new commits, which keep their authors and dates."""
        with TemporaryDirectory() as scratch:
            self.git("clone", "--shared", "--no-checkout", ".", scratch)
            run_git(Path(scratch), "checkout", "--detach", head)
            run_git(Path(scratch), "rebase", "--force-rebase", base)
            self.git("fetch", "--no-auto-gc", scratch, "HEAD")
            return self.git("rev-parse", "FETCH_HEAD")

    def merge_tree(self, base, head):
        # `git merge-tree --write-tree` would save the clone, but needs git 2.38.
        with TemporaryDirectory() as scratch:
            clone = Path(scratch)
            self.git("clone", "--shared", "--no-checkout", ".", scratch)
            run_git(clone, "checkout", "--detach", base)
            try:
                run_git(clone, "merge", "--no-edit", head)
            except GitFailed as error:
                raise Refusal(405, "Pull Request is not mergeable") from error
            self.git("fetch", "--no-auto-gc", scratch, "HEAD")
            return self.git("rev-parse", "FETCH_HEAD^{tree}")
