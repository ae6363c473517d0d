"""Tells why a step that the project runs cannot be one of the gate's."""

import posixpath
import re
from collections.abc import Iterator

from gitbeat.core.languages.output import indented
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.step import SECRET, UNREAD, ShellStep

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
_TASK_FILES = {"rake": ("Rakefile", "rakelib", "lib/tasks"), "gulp": ("gulpfile.*", "Gulpfile.*")}
_TASK = re.compile(
    r"""(?:\s*(?:gulp\.|multi)?task\b[\s(:'"]*|(?:export |async )*(?:function|const|def) |exports\.)([\w-]+)"""
)


def objection(project: Project, step: ShellStep) -> str | None:
    """Return the reason, or None. The scripts and tasks that the step names are searched too."""
    if hidden := next(filter(None, (objection(project, each) for each in step.inner)), None):
        return hidden
    text = " ".join([step.command, *step.argv[:1]])
    if step.program == UNREAD:
        return "calls more scripts than can be read"
    if any(SECRET in word for word in (*step.words, *step.assignments)):
        return "needs a secret"
    scripts = "\n".join([*_scripts(project, step), *_tasks(project.below(step.folder), step)])
    # `-c Release` names a kind of build.
    sent = _SENDS.search(re.sub(r"(?i)(?:-c|-C|--[\w-]*config\w*|--profile)[ =]release\b", "", text))
    if sent or _SENDS_FROM_FILE.search(scripts):
        return "may publish or upload"
    if _NETWORK.search(text) or _NETWORK_FROM_FILE.search(scripts):
        return NEEDS_NETWORK
    return "needs a browser" if _BROWSER.search(text) else None


def _scripts(project: Project, step: ShellStep) -> Iterator[str]:
    for word in step.argv[:6]:
        if re.search(r"\.(?:[cm]?[jt]s|sh|py|rb)$", word):
            yield project.text(posixpath.normpath(posixpath.join(step.folder, word)))


def _tasks(project: Project, step: ShellStep) -> Iterator[str]:
    """Yield the text of the Rake or Gulp tasks that the step names, and of every task that those name."""
    if step.program not in _TASK_FILES:
        return
    lines = "\n".join(map(project.text, project.matching(*_TASK_FILES[step.program]))).splitlines()
    unread = ["\n".join(block) for block in indented(lines, _TASK.pattern)]
    reached = [" ".join(step.without("-.*").argv[1:]) or "default"]
    while reached:
        names = set(re.findall(r"[\w-]+", reached.pop()))
        named = [text for text in unread if _TASK.findall(text)[0] in names]
        unread = [text for text in unread if text not in named]
        reached += named
        yield from named
