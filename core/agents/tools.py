"""What an agent may do. A tool's error says what to try instead."""

import difflib
import re
import shlex
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from gitbeat.core.agents.conversation import ToolCall, ToolResult, ToolSpec
from gitbeat.core.agents.textfile import TextFile
from gitbeat.core.languages.output import shortened
from gitbeat.core.secrets import MASK
from gitbeat.core.text import clip, nearest
from gitbeat.core.workspace.sandbox import Ran
from gitbeat.core.workspace.shell import Shell

MAX_RESULT_CHARS = 12_000
MAX_FILE_BYTES = 5_000_000
MAX_MATCHES = 30  # in one file
_ROOM = MAX_RESULT_CHARS - 300  # the rest is for notes


class ToolError(Exception):
    pass


class Read(BaseModel):
    """Read a file, with line numbers, up to 12,000 characters at a time. Or list a folder."""

    path: str
    line: int = Field(1, description="First line")
    end: int = Field(0, description="Last line")


class Search(BaseModel):
    """Search the committed files with a regular expression."""

    pattern: str
    path: str = Field(".", description="Folder or glob")
    context: int = Field(2, description="Lines around each match")


class Edit(BaseModel):
    """Replace text that occurs exactly once in a file."""

    path: str
    old: str
    new: str


class Write(BaseModel):
    """Create or overwrite a file in the repository."""

    path: str
    content: str


class Run(BaseModel):
    """Run a shell command at the repository's root."""

    command: str


READING = (Read, Search)
EDITING = (Read, Edit, Write, Run)


@dataclass(frozen=True)
class Toolbox:
    shell: Shell
    commit: str
    tools: Sequence[type[BaseModel]]

    def specs(self) -> list[ToolSpec]:
        return [ToolSpec(tool.__name__.lower(), tool.__doc__ or "", _parameters(tool)) for tool in self.tools]

    def call(self, call: ToolCall) -> ToolResult:
        known = {tool.__name__.lower(): tool for tool in self.tools}
        try:
            if call.name not in known:
                raise ToolError(f"There is no tool {call.name}. The tools are: {', '.join(known)}.")
            method: Callable[[Any], str] = getattr(self, f"_{call.name}")
            text = method(_arguments(known[call.name], call.arguments))
            return ToolResult(call, clip(text, MAX_RESULT_CHARS) or "(no output)")
        except (ToolError, OSError, ValueError) as error:
            text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            return ToolResult(call, clip(text, MAX_RESULT_CHARS), failed=True)

    def _read(self, given: Read) -> str:
        path = self._path(given.path)
        if path.is_dir():
            children = sorted(child for child in path.iterdir() if child.name != ".git")
            return "\n".join(f"{child.name}/" if child.is_dir() else child.name for child in children)
        file = self._open(path, given.path)
        if not file.view:
            return f"[{given.path} is empty.]"
        lines, first = file.view.removesuffix("\n").split("\n"), max(given.line, 1)
        if first > len(lines):
            raise ToolError(f"{given.path} has only {len(lines)} lines.")
        if 0 < given.end < first:
            raise ToolError(f"`end` is the number of the last line, so it must be {first} or more.")
        wanted = lines[first - 1 : given.end if given.end > 0 else None][: _ROOM // 3]
        shown = _fitting(
            [f"{at}\t{shortened(line, _ROOM - 20)}" for at, line in enumerate(wanted, first)], _ROOM
        )
        last = first + len(shown) - 1
        if last < len(lines):
            more = "" if last == given.end else f" Go on with line={last + 1}."
            shown.append(f"[Lines {first}-{last} of {len(lines)}.{more}]")
        if not file.is_utf8:
            shown.append("[The file is not UTF-8. \\xe9 and the like stand for its bytes, in changes too.]")
        return "\n".join(shown)

    def _search(self, given: Search) -> str:
        lines, notes = self._matches(given, max(given.context, 0)), []
        if given.context > 0 and _fitting(lines, _ROOM) != lines:
            lines = self._matches(given, 0)
            notes.append("Too many matches to show their context.")
        shown = _fitting(lines, _ROOM)
        if shown != lines:
            notes.append(f"{len(lines) - len(shown)} more lines. Narrow the pattern or the path.")
        if any(len(re.findall(r"\n\d+:", file)) >= MAX_MATCHES for file in "\n".join(shown).split("\n\n")):
            notes.append(f"Only the first {MAX_MATCHES} matches in a file are shown.")
        return "\n".join(shown + [f"[{note}]" for note in notes]) or "No match."

    def _matches(self, given: Search, context: int) -> list[str]:
        git = self.shell.worktree.store.git
        grep = (
            "-c",
            "core.quotePath=false",
            "grep",
            "-In",
            "--heading",
            "--break",
            f"--max-count={MAX_MATCHES}",
        )
        where = (f"--context={min(context, 50)}", "-e", given.pattern, self.commit, "--", given.path or ".")
        # Models write `\d` and `(?i)`. Git can be built without Perl's syntax.
        for syntax in ("--perl-regexp", "--extended-regexp"):
            found = git.attempt(*grep, syntax, *where, env={"GIT_LITERAL_PATHSPECS": "0"})
            if "USE_LIBPCRE" not in found.stderr:
                break
        if found.code > 1:
            raise ToolError(found.stderr)
        lines = found.stdout.decode(errors="backslashreplace").split("\n")[:-1]
        return [shortened(line.removeprefix(f"{self.commit}:").removesuffix("\r"), 240) for line in lines]

    def _edit(self, given: Edit) -> str:
        path = self._writable(given.path)
        file = self._open(path, given.path)
        text, old, new = file.view, file.as_viewed(given.old), file.as_viewed(given.new)
        if not old:
            raise ToolError("`old` is empty. Give the text to replace, or use write for a whole file.")
        if old not in text:
            numbers = " Leave out the line numbers." if re.match(r"\d+\t", old) else ""
            raise ToolError(
                f"`old` is not in {given.path}.{numbers} The nearest text is:\n{_nearest_lines(text, old)}"
            )
        if text.count(old) > 1:
            raise ToolError(
                f"`old` occurs {text.count(old)} times in {given.path}. Include the lines around it."
            )
        path.write_bytes(file.changed_to(text.replace(old, new)))
        return f"Edited {given.path}.{self._if_ignored(path)}"

    def _write(self, given: Write) -> str:
        path = self._writable(given.path)
        if path.exists() and not path.is_file():
            raise ToolError(f"{given.path} is not a file.")
        file = self._open(path, given.path) if path.exists() else TextFile(b"")
        text, last = file.as_viewed(given.content), file.view.rpartition("\n")[2]
        if file.view and text.count(MASK) > file.view.count(MASK):
            raise ToolError(f"{MASK} stands for a value that you are not shown. Use edit, which keeps it.")
        # `read` does not show that a last line has no end, so a model adds one without meaning to.
        if last and text.endswith(f"\n{last}\n") and text != f"{file.view}\n":
            text = text[:-1]
        content = file.changed_to(text)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return f"Wrote {given.path}.{self._if_ignored(path)}"

    def _run(self, given: Run) -> str:
        return told(self.shell.run(given.command, with_services=True))

    def _inside(self, path: Path) -> str:
        return path.relative_to(self.shell.worktree.path.resolve()).as_posix()

    def _writable(self, name: str) -> Path:
        path = self._path(name)
        for folder in self.shell.worktree.submodules:
            if f"{self._inside(path)}/".startswith(f"{folder}/"):
                raise ToolError(
                    f"{name} is in the submodule {folder}, which is another repository: no change there can be "
                    "committed. Do without it, or report that you are blocked."
                )
        return path

    def _if_ignored(self, path: Path) -> str:
        name = self._inside(path)
        if name in self.shell.worktree.store.files(self.commit):
            return ""
        # In the sandbox, since what git reads here is the model's to write.
        if not self.shell.run(f"git check-ignore --quiet {shlex.quote(f'./{name}')}", timeout=30).ok:
            return ""
        return " .gitignore hides it, so it is committed only if the task owns it by its exact path."

    def _path(self, name: str) -> Path:
        worktree = self.shell.worktree
        root, name = worktree.path.resolve(), self.shell.sandbox.mount(worktree.area).outward(name)
        try:
            path = (root / name).resolve()
        except RuntimeError:
            raise ToolError(f"{name} is a loop of symbolic links.") from None
        # `resolve` gives up at a loop of links, and can then leave a later link unresolved.
        unresolved = any(part.is_symlink() for part in (path, *path.parents))
        if unresolved or not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
            raise ToolError(
                f"{name} is outside the repository's files. Give a relative path. Read `.` to list them."
            )
        return path

    def _open(self, path: Path, name: str) -> TextFile:
        if not path.is_file():
            files = self.shell.worktree.store.files(self.commit)
            close = nearest(name, [file for file in files if file.endswith(path.name)] or files[:2000])
            raise ToolError(f"There is no file {name}." + (f" The nearest is {close}." if close else ""))
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{name} is over {MAX_FILE_BYTES // 10**6} MB, too large to open.")
        content = path.read_bytes()
        if b"\0" in content:
            raise ToolError(f"{name} is binary or UTF-16, so only a command can read or change it.")
        return TextFile(content)


def told(ran: Ran) -> str:
    """Return a command's output for a model. Tools give their verdict last, so most of the room goes to the end."""
    # A progress bar redraws its line after each carriage return.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in ran.output.split("\n")]
    if _fitting(lines, _ROOM) != lines:
        lines = [shortened(line, 1000) for line in lines]
        head = _fitting(lines, _ROOM // 4)
        tail = _fitting(lines[len(head) :][::-1], _ROOM * 3 // 4)[::-1]
        if len(head) + len(tail) < len(lines):
            lines = [*head, "[… lines cut. To see them, filter the output …]", *tail]
    return "\n".join(lines if ran.ok else [*lines, f"[The command {ran.ending}.]"])


def _fitting(lines: list[str], room: int) -> list[str]:
    return lines[: bisect_right(list(accumulate(len(line) + 1 for line in lines)), room)]


def _parameters(tool: type[BaseModel]) -> dict[str, Any]:
    schema = tool.model_json_schema()
    properties = {
        name: {key: value[key] for key in ("type", "description") if key in value}
        for name, value in schema["properties"].items()
    }
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


def _arguments(tool: type[BaseModel], given: object) -> BaseModel:
    try:
        return tool.model_validate(given)
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors()
        )
        example = ", ".join(f'"{name}": "..."' for name in _parameters(tool)["required"])
        raise ToolError(f"{problems}. Give one JSON object, like {{{example}}}.") from None


def _nearest_lines(text: str, wanted: str) -> str:
    lines, size = text.splitlines(), len(wanted.splitlines())
    matcher = difflib.SequenceMatcher(b=wanted[:2000], autojunk=False)

    def likeness(window: str, measure: Callable[[], float]) -> float:
        matcher.set_seq1(window[:2000])
        return measure()

    windows = [
        "\n".join(lines[start : start + size]) for start in range(max(min(len(lines), 20_000) - size, 0) + 1)
    ]
    shortlist = sorted(windows, key=lambda window: likeness(window, matcher.quick_ratio))[-10:]
    return max(shortlist, key=lambda window: likeness(window, matcher.ratio))
