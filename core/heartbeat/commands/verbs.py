"""Every verb, for the thread's parser, the terminal, both helps and the docs. `gitbeat --help` imports only this."""

from typing import NamedTuple


class Verb(NamedTuple):
    """A verb on an item needs its row, and `CommandHandler._<name>`. Two rows may share a name if one is the
    thread's alone and the other the terminal's."""

    name: str
    does: str
    section: str = ""  # of `gitbeat --help`; without one, the terminal lacks the verb
    thread: str | None = None  # its arguments after `/beat NAME`; with None, the thread lacks the verb
    module: str = (
        "work"  # in bot/cli/; where `work` has no such command, it is ITEM and the thread's arguments
    )
    opens: bool = False  # it needs no earlier request, and brings the thread's text along


EVERYDAY, STEERING, LOOKING, PLANS, SETUP = "Everyday", "Steering", "Looking closer", "Plans", "Set-up"
_REQUEST = "[text] [--budget USD] [--base BRANCH]"

VERBS = (
    Verb("run", "Plan, implement and commit, up to the pull request.", EVERYDAY, _REQUEST, opens=True),
    Verb("plan", "Plan or revise, and wait for approval.", EVERYDAY, _REQUEST, opens=True),
    Verb("approve", "Go ahead with the plan that waits.", EVERYDAY, ""),
    Verb("reply", "Answer the planner's question.", EVERYDAY),
    Verb("retry", "Go on after a stop, with a hint or a larger budget.", EVERYDAY, "[hint] [--budget USD]"),
    Verb(
        "fix",
        "Address the text or, with none, the open review comments.",
        EVERYDAY,
        "[text] [--budget USD]",
        opens=True,
    ),
    Verb("ask", "Ask the planner a question, changing nothing.", EVERYDAY, "text", opens=True),
    Verb("stop", "End an item, keeping what is committed.", EVERYDAY, ""),
    Verb("status", "Show where the work stands.", EVERYDAY, "", module="look"),
    Verb(
        "gate", "Check any change: what its tests prove, and what it does to them.", EVERYDAY, module="gate"
    ),
    Verb(
        "gate", "Say what this pull request's tests prove, and what it does to them.", thread="", opens=True
    ),
    Verb("demo", "Watch an issue become a pull request, with no key or network.", EVERYDAY, module="demo"),
    Verb("waive", "Let a check fail, and say so in the pull request.", STEERING, "CHECK reason"),
    Verb(
        "review",
        "Have the planner review the work or, on a pull request, try to break it.",
        STEERING,
        "[text]",
        opens=True,
    ),
    Verb("sync", "Merge the base in.", STEERING, "", opens=True),
    Verb("backport", "Carry this merged pull request over to another branch.", thread="BRANCH", opens=True),
    Verb("next", "Do one package, then pause.", STEERING, _REQUEST, opens=True),
    Verb("pause", "Stop working for now, whichever runner has the item.", STEERING, ""),
    Verb("resume", "Go on after a pause.", STEERING, ""),
    Verb("help", "List the commands.", thread=""),
    Verb("show", "Show one package, with its activity.", LOOKING, module="detail"),
    Verb("log", "Show what happened to an item.", LOOKING, module="look"),
    Verb("transcript", "Show what a role saw.", LOOKING, module="detail"),
    Verb("step", "Do one beat.", LOOKING),
    Verb("check", "Check plans, the config and derived files, writing nothing.", PLANS, module="plans"),
    Verb("render", "Write a plan's tasks/*.md.", PLANS, module="plans"),
    Verb("hash", "Print a plan's hash.", PLANS, module="plans"),
    Verb("import", "Turn a Spec Kitty mission into a plan.", PLANS, module="imports"),
    Verb("schema", "Write the JSON Schemas for editors.", PLANS, module="plans"),
    Verb("init", "Write a config and an OPS.md from what the repository holds.", SETUP, module="init"),
    Verb("hooks", "Install, uninstall or run the hooks of git and of coding agents.", SETUP, module="hooks"),
    Verb("doctor", "Check the whole set-up, and say how to mend what fails.", SETUP, module="doctor"),
    Verb("probe", "Try what gitbeat assumes of GitHub, on a scratch repository.", SETUP, module="doctor"),
    Verb("app", "Create the GitHub App.", SETUP, module="app"),
    Verb("serve", "Run the webhook server.", "Running the bot", module="serve"),
    Verb("action", "Handle one event inside GitHub Actions.", "Running the bot", module="action"),
    Verb("prune", "Free the disk of what no open item needs.", "Running the bot", module="prune"),
)
THREAD = {verb.name: verb for verb in VERBS if verb.thread is not None}
TERMINAL = {verb.name: verb for verb in VERBS if verb.section}
SECTIONS = {v.section: [each for each in VERBS if each.section == v.section] for v in TERMINAL.values()}
