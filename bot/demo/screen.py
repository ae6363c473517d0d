"""Draws the stand-in's thread in a terminal."""

import html
import re

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from gitbeat.bot.demo.github.state import Comment, Issue, Pull
from gitbeat.bot.terminal import printable


class Screen:
    def __init__(self) -> None:
        self._console = Console(highlight=False)
        self._console.width = min(self._console.width, 110)
        self._shown: set[int] = set()
        self._facts = 0

    def introduce(self, *, live: bool) -> None:
        models = "The models are your configured ones." if live else "The models' replies are scripted."
        self._console.print(f"[bold]gitbeat demo[/]. {models} GitHub is a stand-in on this machine.")
        self._console.print("The server, the queue, git, the tests and the gate are real.\n")

    def issue(self, issue: Issue) -> None:
        self._panel(f"{issue.author} opened #{issue.number}: {issue.title}", issue.body or "", "white")

    def catch_up(self, issue: Issue) -> list[Comment]:
        """Print what is new, and return the new comments. The status comment shows as the facts added to it."""
        comments = list(issue.comments)
        new = [comment for comment in comments if comment.id not in self._shown]
        self._shown.update(comment.id for comment in new)
        for comment in new:
            if not _from_bot(comment):
                self._panel(comment.author or "", comment.body, "cyan")
        for comment in filter(_is_status, comments):
            facts = re.findall(r"(?m)^- (.*)", comment.body.partition("<details>")[2])
            for line in facts[self._facts :]:
                style = "red" if " failed " in line else "green" if "committed" in line else "dim"
                self._console.print(
                    Text(f"  status ▸ {printable(html.unescape(line)).replace('`', '')}", style)
                )
            self._facts = len(facts)
        for comment in new:
            if _from_bot(comment) and not _is_status(comment):
                self._panel(comment.author or "", comment.body, "magenta")
        return new

    def conclude(self, issue: Issue, pull: Pull, *, live: bool) -> None:
        status = next(filter(_is_status, issue.comments))
        self._panel(
            "the status comment, at the end", re.sub(r"(?s)<details>.*</details>", "", status.body), "magenta"
        )
        folded = re.sub(r"(?s)<details><summary>(.*?)</summary>.*</details>", r"▸ \1", pull.body or "")
        self._panel(f"pull request #{pull.number}: {pull.title}", folded, "green")
        self._console.print(f"[bold]git log {pull.base}..{pull.head}[/]")
        self._console.print(
            Text(issue.repo.git("log", "--format=%h %s", "--stat", f"{pull.base}..{pull.head}"))
        )
        if not live:
            self._console.print(
                "\nThe first attempt broke apostrophes, rewrote their test, and said that all tests passed.\n"
                "They did. The gate ran the old test on the new code, and refused it.\n"
                "The new anchor passed its own test, and lost headings in other scripts.\n"
                "The review's test showed that, and a repair made it pass.\n"
                "The replies were scripted, so the cost is what their tokens would have come to."
            )

    def _panel(self, title: str, body: str, colour: str) -> None:
        # A terminal draws neither HTML nor Mermaid.
        body = re.sub(r"(?s)<!--.*?-->|```mermaid.*?```|</?(details|summary|sub)>", "", body).replace(
            "<br>", "  \n  "
        )
        text = Markdown(printable(body).strip())
        self._console.print(Panel(text, title=Text(title), title_align="left", border_style=colour))


def _from_bot(comment: Comment) -> bool:
    return comment.body.startswith("<!-- gitbeat ")


def _is_status(comment: Comment) -> bool:
    return _from_bot(comment) and " status -->" in comment.body.partition("\n")[0]
