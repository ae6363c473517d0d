"""The log as a git ref that several runners share. The models' replies are scripted."""

import shutil
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.settings import load_settings
from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.loop import wake
from gitbeat.core.heartbeat.wakes.items import wake_thread
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.ref import UnreadableLog, log_ref, write_commit
from gitbeat.core.log.shapes import Holder
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from gitbeat.core.workspace.store import Move, PushRefused
from tests.support.github import from_bot
from tests.support.project import EXECUTOR, PLANNER, package, plans, second, writes
from tests.support.steady import script_steadily

LOG = log_ref("issue-1")
BRANCH = "refs/heads/gitbeat/issue-1"


def append(github, *events):
    """As another runner would."""
    store = github.store()
    journal = Journal(store, "issue-1", Redactor(), durable=False, heard=lambda event: None)
    journal.follow(store.fetch(LOG).get(LOG))
    journal.publish("another runner", events)


def claim(token, minutes):
    holder = Holder(machine="elsewhere", pid=1, disk="another")
    return ev.Claimed(token=token, holder=holder, expires=datetime.now(UTC) + timedelta(minutes=minutes))


def test_plain_git_reads_the_log(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    state = github.wake(github.issue("/beat run"))
    subjects = github.repo.git("log", "--reverse", "--format=%s", LOG).split()
    assert subjects[:7] == ["command", "claim", "plan", "generate_task", "implement_task", "verify", "commit"]
    assert yaml.safe_load(github.repo.read(LOG, "STATE.yaml"))["tasks"][0]["commit"] == state.branch.head
    assert "greeting.txt says hello." in github.repo.read(LOG, "tasks/TASK_001.md")
    assert "+hello" in github.repo.read(LOG, "tasks/TASK_001.patch")
    assert [event.seq for event in github.events()] == list(range(1, state.seq + 1))
    assert [set(push) for push in github.hub.pushes] == [{LOG}, {LOG}, {LOG, BRANCH}, {LOG}]


def test_each_beat_can_run_on_a_new_disk(github, models):
    models.script(PLANNER, plans(package(), second()))
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    opening = ev.Opened(item="issue-1", title="", thread=github.issue("/beat run").number)
    while decide(state := wake(github.runner(), opening, beats=1).state).action:
        shutil.rmtree(load_settings().home)
    assert (state.phase, state.escalation) == ("done", None)
    assert github.repo.read(BRANCH, "farewell.txt").strip() == "bye"


def test_no_commit_is_named_until_the_remote_has_it(github, models):
    hook = github.repo.path / "hooks" / "pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nif grep -q refs/heads/; then echo 'a ruleset says no'; exit 1; fi\n")
    hook.chmod(0o755)
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue("/beat run")
    assert github.wake(issue).phase == "escalated"
    assert sum(BRANCH in push for push in github.hub.pushes) == 4
    assert "a ruleset says no" in from_bot(issue, "escalated")[0]
    assert "committed" not in "".join(from_bot(issue))
    assert not any(isinstance(event, ev.Committed) for event in github.events())
    hook.unlink()
    assert github.say(issue, "/beat run").phase == "done"


def test_a_push_whose_answer_is_lost_counts_once(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.hub.fail("POST", "git-receive-pack", 502, times=4, after=True)
    assert github.wake(github.issue("/beat run")).phase == "done"
    assert github.repo.git("rev-list", "--count", f"main..{BRANCH}") == "1"


@pytest.mark.parametrize(
    ("verb", "fault"), [("run", ("POST", "git-receive-pack", 503, 4)), ("plan", ("GET", "info/refs", 502, 8))]
)
def test_a_plan_whose_push_meets_an_outage_reaches_the_branch_later(github, models, verb, fault):
    def before_an_outage(call):
        github.hub.fail(*fault)
        return plans(package(), second())

    script_steadily(models)
    models.script(PLANNER, before_an_outage)
    state = github.wake(github.issue(f"/beat {verb}"))
    assert state.phase == {"run": "done", "plan": "awaiting_approval"}[verb]
    assert (
        github.repo.git("log", "--format=%s", f"main..{BRANCH}").splitlines()[-1] == "Plan: Fix the spelling"
    )
    beats = [event.action for event in github.events() if isinstance(event, ev.Beat)]
    assert beats[:2] == ["plan", "commit_plan"]


def test_a_push_that_the_server_keeps_failing_stops_the_item_in_the_end(github, models, monkeypatch):
    def before_the_fault(call):
        github.hub.fail("POST", "git-receive-pack", 500, 10_000)
        return plans(package(), second())

    script_steadily(models)
    models.script(PLANNER, before_the_fault)
    issue = github.issue("/beat run")
    with pytest.raises(Unreachable):
        github.wake(issue)
    assert not from_bot(issue, "escalated")
    monkeypatch.setattr("gitbeat.core.log.journal.OUTAGE_SECONDS", 0.001)
    with pytest.raises(GitbeatError):
        github.wake(issue)
    [said] = from_bot(issue, "escalated")
    assert "HTTP 500" in said


@pytest.mark.parametrize(("status", "is_outage"), [(403, False), (413, False), (429, True), (500, True)])
@pytest.mark.parametrize("request_", [("GET", "info/refs"), ("POST", "git-receive-pack")])
def test_a_refused_push_is_told_from_an_outage(github, request_, status, is_outage):
    store = github.runner().store
    head = store.fetch("refs/heads/main")["refs/heads/main"]
    github.hub.fail(*request_, status)
    with pytest.raises(PushRefused) as refusal:
        store.push({BRANCH: Move(None, head)})
    assert github.store().is_outage(refusal.value) == is_outage


@pytest.mark.fast
def test_a_lost_race_keeps_the_spend_and_the_result(github, models):
    def meanwhile(call):
        append(github, ev.Told(key="from another runner"))
        return plans()

    models.script(PLANNER, meanwhile)
    state = github.wake(github.issue("/beat plan"))
    assert state.phase == "awaiting_approval"
    assert "from another runner" in state.conversation.told
    assert github.state().accounting.spent.usd > 0


def test_two_runners_racing_pay_once(github, models, monkeypatch, tmp_path):
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    runners = []
    for name in ("one", "two"):
        monkeypatch.setenv("GITBEAT_HOME", str(tmp_path / name))
        runners.append(github.runner())
    threads = [threading.Thread(target=wake_thread, args=(runner, issue.number)) for runner in runners]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(models.calls) == 1
    assert github.state().phase == "awaiting_approval"


def test_a_live_claim_is_respected_and_an_expired_one_retaken(github, models):
    issue = github.issue("/beat help")
    github.wake(issue)
    append(github, claim("theirs", 10))
    assert github.say(issue, "/beat plan").phase == github.state().phase == "planning"
    append(github, claim("theirs", -1))
    models.script(PLANNER, plans())
    assert github.wake(issue).phase == "awaiting_approval"


def test_three_dead_claims_escalate(github, models):
    issue = github.issue("/beat help")
    github.wake(issue)
    append(github, claim("a", -1), claim("b", -1), claim("c", -1))
    assert github.say(issue, "/beat plan").escalation.cause == "crashes"


def test_a_claim_is_renewed_and_losing_it_aborts_the_action(github, models, monkeypatch, tmp_path):
    monkeypatch.setattr("gitbeat.core.heartbeat.beat.LOOK_SECONDS", 0.05)
    monkeypatch.setattr("gitbeat.core.heartbeat.claim.TERM", timedelta(seconds=4))
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:sleep 600")
    models.script(PLANNER, plans())
    issue = github.issue("/beat run")
    runner = replace(github.runner(), is_dead=lambda holder: False)

    def steal_after_a_renewal(method, path, when):
        claims = (
            [event for event in github.events() if isinstance(event, ev.Claimed)] if when == "before" else []
        )
        if len(claims) > 1 and github.state().tasks and path.endswith("/issues/1"):
            github.hub.on_request = None
            append(github, claim("thief", 0.13))  # within two terms, or it would not be believed

    github.hub.on_request = steal_after_a_renewal
    woken = wake_thread(runner, issue.number)
    assert woken.busy
    assert woken.state.accounting.claim.token == "thief"


def test_a_newer_log_is_left_alone(github):
    newer = {"events/0000/000001.jsonl": b'{"v": 99, "seq": 1, "type": "from_the_future"}\n'}
    head = write_commit(Repository(Git(github.repo.path)), None, "newer", newer, LOG)
    issue = github.issue("/beat run")
    with pytest.raises(UnreadableLog, match="Upgrade gitbeat"):
        github.wake(issue)
    assert github.repo.head(LOG) == head
    [told] = from_bot(issue)
    assert "Upgrade gitbeat" in told


def test_secrets_are_redacted_before_they_are_committed(github, models):
    token = "ghs_12345_" + "eyJhbGciOi.Jab3De5Fg7" * 3
    models.script(PLANNER, block("QUESTION", {"question": f"Is {models.key} the key?"}))
    issue = github.issue(f"My token is {token} and it fails.")
    github.say(issue, "/beat run")
    written = github.repo.git("log", "--patch", LOG) + "".join(from_bot(issue)) + models.calls[0].text
    assert "My token is [redacted] and it fails." in written
    assert "Jab3De5Fg7" not in written
    assert models.key not in written
