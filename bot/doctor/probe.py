"""Tries what gitbeat assumes of GitHub on a real repository, through the code that the bot uses."""

import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from gitbeat.bot import wiring
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.github import threads
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.forge import CiCheck, Pull
from gitbeat.core.heartbeat.observe.job_log import failed_steps
from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.templates import environment
from gitbeat.core.workspace.store import Move, PushRefused

LAYOUTS = environment(Path(__file__).parent, keep_trailing_newline=True)
POLL_SECONDS = 5
SETTLE_SECONDS = 30  # for what GitHub works out after it has answered
STATUSES = {"pending": "running", "success": "passed", "failure": "failed"}
ENDINGS = ("passed", "failed", "skipped")  # one workflow for each


class Untried(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise GitbeatError(otherwise)


class Probe:
    """Each trial returns what held, or raises what did not."""

    def __init__(self, settings: Settings, repo: str, ci_seconds: float) -> None:
        self._store = wiring.github_store(settings, repo)
        credential = wiring.github_credential(settings, repo, wiring.redactor(settings))
        self._api = Api(settings.github_api_url, credential)
        self._forge = GitHubForge(self._api, repo)
        self._repo, self._ci_seconds, self._id = repo, ci_seconds, secrets.token_hex(4)
        self._ref, self._branch = f"refs/gitbeat/probe/{self._id}", f"gitbeat-probe-{self._id}"
        self._head = f"refs/heads/{self._branch}"
        self._base = self._forge.default_branch()
        start = self._store.head(f"refs/heads/{self._base}")
        require(start, f"{repo} has no commit. Add one, such as a README, and try again.")
        self._start = str(start)
        self._failed: tuple[str, CiCheck] | None = None  # A commit, and its job that failed.
        self._first = self._commit(self._start, {"gitbeat-probe.txt": self._id})

    def trials(self) -> Iterator[Diagnosis]:
        trials: dict[str, Callable[[], str]] = {
            "custom refs": self._custom_refs,
            "atomic push": self._atomic_push,
            "draft": self._draft,
            "pull": self._pull_request,
            "comments": self._comments,
            "reviews": self._review_threads,
            "statuses": self._statuses,
            "workflows": self._workflows,
            "rerun": self._rerun,
        }
        for name, trial in trials.items():
            try:
                yield Diagnosis("ok", name, trial())
            except Untried as why:
                yield Diagnosis("skipped", name, str(why))
            except GitbeatError as error:
                yield Diagnosis("FAILED", name, str(error))

    def clean_up(self) -> Diagnosis:
        """Remove what GitHub says that the probe made, since a failed request may have been carried out."""
        failures = []
        for step in (self._close, self._delete_refs):
            try:
                step()
            except GitbeatError as error:
                failures.append(str(error))
        if failures:
            fix = f"Close any pull request from {self._branch}, and delete that branch and {self._ref}."
            return Diagnosis("FAILED", "clean-up", "\n".join(failures), fix)
        return Diagnosis("ok", "clean-up", "Nothing is left open, and the branch and the ref are gone.")

    def _custom_refs(self) -> str:
        old = None
        for new in (self._start, self._first):
            self._store.push({self._ref: Move(old, new)})
            require(self._on_github(self._ref) == new, f"{self._ref} was pushed, and does not come back.")
            old = new
        return "A ref under refs/gitbeat/ can be made, moved and fetched, so logs can be kept."

    def _atomic_push(self) -> str:
        # No repository can hold both, and only the server finds that out.
        clashing = (f"{self._head}-clash", f"{self._head}-clash/below")
        for refs, wanted in (((self._head, *clashing), None), ((self._head,), self._first)):
            try:
                self._store.push({ref: Move(None, self._first) for ref in refs})
            except PushRefused:
                if wanted:
                    raise
            require(self._on_github(self._head) == wanted, "A push that was refused still moved a branch.")
        return "A push moves all of its refs or none, so a branch and its log cannot part."

    def _draft(self) -> str:
        self._need_a_branch()
        repo = self._api.github.get_repo(self._repo)
        made = self._api.call(
            "open a draft",
            lambda: repo.create_pull(self._base, self._branch, title="gitbeat probe", draft=True),
            needs="Pull requests: write",
            repeatable=False,
        )
        require(made.draft, "The pull request was opened, but not as a draft.")
        return "A pull request can be opened as a draft."

    def _pull_request(self) -> str:
        self._need_a_branch()
        if not self._forge.find_pull(self._branch):
            self._forge.open_pull(self._branch, self._base, "gitbeat probe", "")
        pull = self._forge.find_pull(self._branch)
        require(pull, "The pull request was opened, and is not found by its branch.")
        ref = self._forge.pull_ref(self._pull().number)
        require(_soon(lambda: self._on_github(ref) == self._first, SETTLE_SECONDS), f"{ref} is not its head.")
        return "A pull request is found by its branch, and its head can be fetched."

    def _comments(self) -> str:
        number, marker = self._pull().number, f"<!-- probe {self._id} -->\n"
        comment = self._forge.post(number, f"{marker}Written.")
        self._forge.edit(comment, f"{marker}Edited.")
        remarks = self._forge.thread(number).remarks
        found = next((each for each in remarks if (each.kind, each.id) == ("comment", comment)), None)
        require(found and found.body == f"{marker}Edited.", "A comment does not come back as it was written.")
        assert found
        self._forge.react(found)
        require(self._forge.account(), "GitHub does not say whose the token is.")
        return "A comment keeps its hidden marker, and takes an edit and a reaction."

    def _review_threads(self) -> str:
        owner, name = self._repo.split("/")
        variables = {"owner": owner, "name": name, "number": self._pull().number, "after": None}
        ask = self._api.github.requester.graphql_query
        self._api.call(
            "list review threads", lambda: ask(threads.RESOLVED_QUERY, variables), needs="Pull requests: read"
        )
        return "The query that tells resolved review threads from open ones is answered."

    def _statuses(self) -> str:
        self._need_a_branch()
        for state, meaning in STATUSES.items():
            status = {"state": state, "context": "probe"}
            self._api.json("set a status", "POST", f"/repos/{self._repo}/statuses/{self._first}", status)
            read = [check.state for check in self._forge.checks(self._first) if check.name == "probe"]
            require(read == [meaning], f"A status of `{state}` is read as {', '.join(read) or 'absent'}.")
        return "Commit statuses are read as running, passed and failed."

    def _workflows(self) -> str:
        self._pull()
        layout, names = LAYOUTS.get_template("probe.yaml"), {f"probe-{each}": each for each in ENDINGS}
        files = {
            f"{WORKFLOWS}/{name}.yml": layout.render(name=name, ending=ending, word=self._id)
            for name, ending in names.items()
        }
        head = self._commit(self._first, files)
        try:
            self._store.push({self._head: Move(self._first, head)})
        except PushRefused as refusal:
            if "workflow" in str(refusal):
                raise Untried("This trial pushes workflows, and the token may not.") from None
            raise
        seen: dict[str, CiCheck] = {}

        def ended() -> bool:
            seen.update({each.name: each for each in self._forge.checks(head) if each.name in names})
            return len(seen) == len(names) and all(each.state != "running" for each in seen.values())

        _soon(ended, self._ci_seconds)
        require(seen, "No workflow started on the pull request. Is Actions turned on for the repository?")
        states = {name: seen[name].state if name in seen else "not_started" for name in names}
        if "waiting" in states.values():
            raise Untried("The workflows wait for a person's approval, and are read as waiting.")
        if "running" in states.values():
            raise Untried(f"The workflows had not ended in {self._ci_seconds:g} seconds. Raise --wait.")
        for name, ending in names.items():
            require(states[name] == ending, f"A workflow that should be {ending} is read as {states[name]}.")
        self._failed = (head, seen["probe-failed"])
        log = self._forge.log_of(seen["probe-failed"])
        require(self._id in log, f"The failed job's log cannot be read. {log[-300:].strip()}")
        scripts = [step.script for step in failed_steps(log)]
        require(
            any(self._id in script for script in scripts),
            "The failed step's command is not found in its log.",
        )
        return "Workflows are read as passed, failed and skipped, and a failed job's log shows its command."

    def _rerun(self) -> str:
        if not (self._failed and self._failed[1].run):
            raise Untried("It needs a workflow that has failed.")
        head, first = self._failed
        self._forge.rerun(first.run or 0)

        def failed_again() -> bool:
            checks = self._forge.checks(head)
            return any(
                each.name == first.name and each.id != first.id and each.state == "failed" for each in checks
            )

        require(
            _soon(failed_again, self._ci_seconds),
            "The rerun was accepted, and its result is not found by asking.",
        )
        return "A failed job can be run again with this token, and its result is found with no event."

    def _close(self) -> None:
        if pull := self._forge.find_pull(self._branch):
            path = f"/repos/{self._repo}/pulls/{pull.number}"
            self._api.json("close the pull request", "PATCH", path, {"state": "closed"})

    def _delete_refs(self) -> None:
        if refs := self._store.fetch(self._ref, self._head):
            self._store.delete(*refs)

    def _commit(self, parent: str, files: dict[str, str]) -> str:
        encoded = {path: text.encode() for path, text in files.items()}
        tree = self._store.with_files(self._store.tree_of(parent), encoded)
        return self._store.commit(tree, [parent], "Try what gitbeat assumes\n")

    def _on_github(self, ref: str) -> str | None:
        return self._store.head(ref)

    def _need_a_branch(self) -> None:
        if not self._on_github(self._head):
            raise Untried("It needs a branch, and none could be pushed.")

    def _pull(self) -> Pull:
        if pull := self._forge.find_pull(self._branch):
            return pull
        raise Untried("It needs a pull request, and none could be opened.")


def _soon(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return holds
