"""The CI failures that no change to the code can mend. Each function gives the reason, or nothing."""

import re

from gitbeat.core.heartbeat.forge import CiCheck

_BY_NAME = {
    r"(easy)?cla|cla ?(assistant|bot|check)|contributor licen[cs]e agreement": (
        "Someone has to sign the CLA, or exempt the bot's account."
    ),
    r"dco|sign(ed)? ?off|developer certificate": (
        "It wants commits signed off. `sign_off: true` does that for new ones."
    ),
    r"commit ?lint|(pr|pull request) title|semantic (pr|pull request)|wip"
    r"|(pr|required?|enforce|check) labels?": "It checks a title, a label or a commit message.",
}
_DEPLOYMENT = re.compile(r"(?i)deploy|vercel|netlify")
_DENIED = re.compile(r"(?i)authori[sz]|permission|must (have access|be a member)|not allowed|access denied")
# An error line of the Actions runner's own, so that a test which prints these words is still repaired.
_DENIED_IN_A_JOB = re.compile(
    r"(?m)^##\[error\].*(Resource not accessible by|not allowed to deploy|environment protection rules"
    r"|Could not load credentials|Input required and not supplied|Username and password required)"
)
_NO_PERMISSION = "It lacks a permission or a secret."


def by_its_name(check: CiCheck) -> str:
    words = re.sub(r"[\W_]+", " ", check.name.lower())
    title = check.summary.partition("\n")[0]
    if _DEPLOYMENT.search(f"{check.name} {title}") and _DENIED.search(title):
        return _NO_PERMISSION
    return next((note for names, note in _BY_NAME.items() if re.search(rf"\b({names})\b", words)), "")


def by_its_log(log: str) -> str:
    """Return why a log shows a failure that code cannot mend. A step's own error counts as the code's."""
    denied = _DENIED_IN_A_JOB.search(log) and "##[error]Process completed with exit code" not in log
    return _NO_PERMISSION if denied else ""
