"""Why a step that the project runs cannot be one of the gate's."""

import posixpath
import re

from gitbeat.core.project.steps.step import SECRET, UNREAD, Step
from gitbeat.core.project.tracked import Project

NEEDS_NETWORK = "needs the network"
_SENDS = re.compile(
    r"(?i)(?:^|[ :_])(?:publish|deploy|upload|release)\w*(?:$|[ :_.-])(?<!--release)(?<!--release )"
    r"|\b(?:git|docker|gem|nuget) push\b|\b(?:codecov|coveralls|twine|gh-pages|semantic-release|codeclimate)\b"
    r"|(?:^| )(?:sudo|ssh|scp|rsync|aws|gcloud|gh|vercel|netlify|sonar\S*|chromatic) |--record\b|--scan\b"
    r"|\b(?:curl|wget) .*(?:-[XTFd]|--(?:data|form|post))"
)
_SENDS_FROM_FILE = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|cargo|uv|poetry) publish|git push|twine upload|gem push)\b"
)
_NETWORK = re.compile(
    r"^(?:npm|pnpm|yarn|bun|cargo|composer|bundle) (?:i|ci|add|install|audit|dedupe|outdated|dlx|deny|update)\b"
    r"|^(?:docker|pip-audit|safety|govulncheck|lychee|linkinator|markdown-link-check|dtslint|snyk)\b"
    r"|\b(?:curl|wget) "
)
_NETWORK_FROM_FILE = re.compile(r"""['"`](?:npm|pnpm|yarn) (?:i|install|add)\b|\bgit clone\b""")
_BROWSER = re.compile(
    r"(?:^| )(?:karma|playwright|cypress|wdio|testcafe|airtap|web-test-runner|wtr|puppeteer)\b|--browser(?!\S*false)"
    r"|--project[ =]\S*browser"
)


def objection(project: Project, step: Step) -> str | None:
    """A script that the step names is searched too."""
    if hidden := next(filter(None, (objection(project, each) for each in step.inner)), None):
        return hidden
    text = " ".join([step.command, *step.argv[:1]])
    if step.program == UNREAD:
        return "calls more scripts than can be read"
    if any(SECRET in word for word in (*step.words, *step.assignments)):
        return "needs a secret"
    paths = [posixpath.normpath(posixpath.join(step.folder, word)) for word in step.argv[:6]]
    scripts = "\n".join(
        project.text(path) for path in paths if re.search(r"\.(?:[cm]?[jt]s|sh|py|rb)$", path)
    )
    # `-c Release` names a kind of build.
    sent = _SENDS.search(re.sub(r"(?i)(?:-c|-C|--[\w-]*config\w*|--profile)[ =]release\b", "", text))
    if sent or _SENDS_FROM_FILE.search(scripts):
        return "may publish or upload"
    if _NETWORK.search(text) or _NETWORK_FROM_FILE.search(scripts):
        return NEEDS_NETWORK
    return "needs a browser" if _BROWSER.search(text) else None
