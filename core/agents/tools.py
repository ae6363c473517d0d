"""What an agent may do. A tool's error says what to try instead."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from gitbeat.core.agents.conversation import ToolCall, ToolResult, ToolSpec
from gitbeat.core.text import clip, nearest
from gitbeat.core.workspace.shell import Shell

MAX_RESULT_CHARS = 12_000
MAX_FILE_BYTES = 5_000_000
PAGE_LINES = 300


class ToolError(Exception):
    pass


class Read(BaseModel):
    """Read a file, or list a folder."""

    path: str
    line: int = Field(1, description="First line to show")


class Search(BaseModel):
    """Search the committed files with a regular expression."""

    pattern: str
    path: str = Field(".", description="Folder or glob")


class Edit(BaseModel):
    """Replace text that occurs exactly once in a file."""

    path: str
    old: str
    new: str


class Write(BaseModel):
    """Create or overwrite a file."""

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
            return "\n".join(child.name + "/" * child.is_dir() for child in children)
        text = self._text(path, given.path)
        if "\0" in text:
            raise ToolError(f"{given.path} is a binary file.")
        lines = text.encode(errors="replace").decode().removesuffix("\n").split("\n")
        first, size = max(given.line, 1), 0
        shown: list[str] = []
        if first > len(lines):
            raise ToolError(f"{given.path} has only {len(lines)} lines.")
        for line in lines[first - 1 : first - 1 + PAGE_LINES]:
            size += len(line) + 1
            if shown and size > MAX_RESULT_CHARS - 100:
                break
            shown.append(line.removesuffix("\r"))
        last = first + len(shown) - 1
        more = (
            f"\n[Lines {first}-{last} of {len(lines)}. Go on with line={last + 1}.]"
            if last < len(lines)
            else ""
        )
        return "\n".join(shown) + more

    def _search(self, given: Search) -> str:
        grep = ("grep", "-I", "-n", "-E", "--max-count=20", "-e", given.pattern, self.commit)
        git = self.shell.worktree.store.git
        found = git.attempt(*grep, "--", given.path or ".", env={"GIT_LITERAL_PATHSPECS": "0"})
        if found.code > 1:
            raise ToolError(found.stderr)
        lines = found.stdout.decode(errors="replace").splitlines()
        shown = [line.removeprefix(f"{self.commit}:")[:200] for line in lines[:80]]
        more = f"\n[{len(lines) - 80} more. Narrow the pattern or the path.]" if len(lines) > 80 else ""
        return "\n".join(shown) + more or "No match."

    def _edit(self, given: Edit) -> str:
        path = self._path(given.path)
        text, old, new = self._text(path, given.path), given.old, given.new
        if "\r\n" in text and "\r" not in old:  # `read` hides carriage returns
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        if not old:
            raise ToolError("`old` is empty. Give the text to replace, or use write for a whole file.")
        if old not in text:
            raise ToolError(
                f"`old` is not in {given.path}. The nearest text is:\n{_nearest_lines(text, old)}"
            )
        if text.count(old) > 1:
            raise ToolError(
                f"`old` occurs {text.count(old)} times in {given.path}. Include the lines around it."
            )
        path.write_bytes(text.replace(old, new).encode(errors="surrogateescape"))
        return f"Edited {given.path}."

    def _write(self, given: Write) -> str:
        path = self._path(given.path)
        if path.exists() and not path.is_file():
            raise ToolError(f"{given.path} is not a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(given.content.encode())
        return f"Wrote {given.path}."

    def _run(self, given: Run) -> str:
        ran = self.shell.run(given.command, with_services=True)
        return ran.output if ran.ok else f"{ran.output}\n[The command {ran.ending}.]"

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

    def _text(self, path: Path, name: str) -> str:
        if not path.is_file():
            files = self.shell.worktree.store.files(self.commit)
            close = nearest(name, [file for file in files if file.endswith(path.name)] or files[:2000])
            raise ToolError(f"There is no file {name}." + (f" The nearest is {close}." if close else ""))
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{name} is over {MAX_FILE_BYTES // 10**6} MB, too large to open.")
        return path.read_bytes().decode(errors="surrogateescape")


def _parameters(tool: type[BaseModel]) -> dict[str, Any]:
    schema = tool.model_json_schema()
    properties = {
        name: {key: value[key] for key in ("type", "description") if key in value}
        for name, value in schema["properties"].items()
    }
    return {"type": "object", "properties": properties, "required": schema["required"]}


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
    return (
        max(shortlist, key=lambda window: likeness(window, matcher.ratio)).encode(errors="replace").decode()
    )
