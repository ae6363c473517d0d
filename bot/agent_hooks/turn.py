"""Answers a host at the start of a session and at the end of a turn. Whatever goes wrong, the agent may stop."""

import json
import sys
from pathlib import Path

from gitbeat.bot.agent_hooks.hosts import HOSTS, HookInput, Host, Json
from gitbeat.bot.agent_hooks.session import Session, file_of, folder_in, forget_old_sessions
from gitbeat.bot.clone_gate.snapshot import tree_as_it_stands
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.git import forget_callers_repository
from gitbeat.core.workspace.locks import locked

MAX_BLOCKS = 3  # in one turn
GAVE_UP = f"The agent was sent back {MAX_BLOCKS} times, which is the limit for a turn."
MAX_CHARS = 9000  # Claude Code cuts what a hook adds at 10,000.


def answer_host(name: str, moment: str) -> None:
    host = HOSTS[name]
    forget_callers_repository()
    try:
        answer = _answer(host, moment, _call())
    except (GitbeatError, OSError) as error:
        answer = _tell(host, f"gitbeat did not check this turn. {error}")
    print(json.dumps(answer))


def _call() -> HookInput:
    try:
        given = json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise GitbeatError(
            "Its input was not the JSON that an agent sends. By hand, run `gitbeat gate --quick`."
        )
    return HookInput(given)


def _answer(host: Host, moment: str, call: HookInput) -> Json:
    if not call.calls_for_a_look:
        return {}
    if "\0" in call.folder or not Path(call.folder).is_dir():
        raise GitbeatError("The folder that the agent named does not exist.")
    checkout = Checkout.around(Path(call.folder))
    folder = folder_in(checkout)
    # A start only records, so it may wait for another, and needs no turn of its own at the gate.
    with locked(folder / f"{moment}.lock", wait=moment == "start") as is_held:
        if not is_held:
            raise GitbeatError("Another hook is checking this checkout now.")
        file = file_of(folder, call.session)
        session = Session.read(file)
        if moment == "start":
            forget_old_sessions(folder)
        answer = _begin(checkout, session) if moment == "start" else _end_turn(host, call, checkout, session)
        session.write(file)
        return answer


def _begin(checkout: Checkout, session: Session) -> Json:
    """Record the checkout, unless the host only resumes or compacts a session that has begun."""
    if not (session.tree or session.judged):
        from gitbeat.bot.agent_hooks.judging import record_start

        record_start(checkout, session)
    return {}


def _end_turn(host: Host, call: HookInput, checkout: Checkout, session: Session) -> Json:
    tree = tree_as_it_stands(checkout)
    if not call.was_sent_back:
        session.blocks = 0
    if tree == session.judged and not session.blocks:
        return {}
    if tree == session.tree and not session.idle_tests:
        session.judged, session.failures, session.for_the_person = "", "", ""
        return {}
    reason = session.failures
    if tree != session.judged:
        # The gate takes longer to load than a turn that changed nothing takes to answer.
        from gitbeat.bot.agent_hooks.judging import judge_turn

        reason = judge_turn(checkout, session)
        session.judged = tree
    if reason and session.blocks < MAX_BLOCKS:
        session.blocks += 1
        return host.sending_back(reason[:MAX_CHARS])
    session.blocks = 0
    return _tell(host, f"{session.for_the_person}\n{GAVE_UP}" if reason else session.for_the_person)


def _tell(host: Host, text: str) -> Json:
    print(text, file=sys.stderr)
    return host.telling(text[:MAX_CHARS])
