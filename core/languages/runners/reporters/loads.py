"""Notes the files that this process imports or opens for reading, through an audit hook.

The hook runs in the middle of tests, so it calls only functions that were bound before any could be mocked.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

_STANDARD = os.path.dirname(os.__file__) + "/"
_MAX_PATHS = 300_001  # one more than is read, so that a record which is cut short here is not believed
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
_NOT_READING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL


# The defaults are bound now, since tests mock these. The file is not kept open, since tests count and close those.
def append(file: str, text: str, calls: Any = (os.open, os.write, os.close)) -> bool:
    create, write, close = calls
    try:
        descriptor = create(file, _APPEND, 0o644)
        try:
            write(descriptor, text.encode())
        finally:
            close(descriptor)
    except OSError:
        return False
    return True


def _source_of(bytecode: str) -> str:
    """Return the module's file. An import tries its cached bytecode first, whether or not there is any."""
    folder, _, name = bytecode.rpartition("/")
    prefix = sys.pycache_prefix
    if prefix and folder.startswith(prefix):
        folder = "/" + folder[len(prefix) :].lstrip("/")
    elif folder.endswith("/__pycache__"):
        folder = folder.rpartition("/")[0]
    else:
        return bytecode
    stem = name.rpartition(f".{sys.implementation.cache_tag}")[0]
    return f"{folder}/{stem}.py" if stem else bytecode


class Loads:
    def __init__(self) -> None:
        self.file = ""
        self.hooked = self.watching = False
        self.seen: set[tuple[str, str]] = set()
        self.unwritten: set[str] = set()
        self.getcwd: Callable[[], str] = os.getcwd
        self.quote: Callable[[str], str] = json.encoder.encode_basestring_ascii

    def watch(self) -> None:
        """Start to take notes. They stay in memory until `write_to` names a file."""

        # A plain function, which Python calls faster than a method.
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open" and self.watching:
                try:  # noqa: SIM105
                    self.opened(arguments[0], arguments[2])
                except Exception:  # it would be raised in the test
                    pass

        if not self.hooked and hasattr(sys, "addaudithook"):
            sys.addaudithook(hook)
            self.hooked = True
        self.watching = True

    def forget(self) -> None:
        self.seen.clear()
        self.unwritten.clear()

    def write_to(self, file: str) -> None:
        """A forked worker inherits the hook, and appends to the same file."""
        self.watch()
        if self.hooked:
            self.file = file
            self.flush()

    def stop(self) -> None:
        """Add the modules that came before the hook or by another loader, and take no more notes."""
        for module in list(sys.modules.values()):
            try:
                # Not by getattr, which would make a lazy module load.
                file = object.__getattribute__(module, "__dict__").get("__file__")
            except AttributeError:
                continue
            if isinstance(file, str) and file.startswith("/"):
                self.note("module", file)
        self.flush()
        self.file, self.watching = "", False
        self.forget()

    def opened(self, file: Any, flags: int) -> None:
        if isinstance(file, int) or flags & _NOT_READING:
            return
        path = file if isinstance(file, (str, bytes)) else file.__fspath__()
        if isinstance(path, bytes):
            path = path.decode()
        if not path.startswith("/"):
            path = f"{self.getcwd()}/{path}"
        if path.endswith(".pyc"):
            self.note("module", _source_of(path))
        else:
            self.note("read", path)
        if self.unwritten:
            self.flush()

    def note(self, kind: str, path: str) -> None:
        if (kind, path) in self.seen or len(self.seen) >= _MAX_PATHS or len(path) > 4096:
            return
        if path.startswith(_STANDARD) and "-packages/" not in path:
            return
        self.seen.add((kind, path))
        self.unwritten.add(f'["{kind}", {self.quote(path)}]\n')

    def flush(self) -> None:
        # In place, since another thread may be adding a line. At worst one is written twice.
        lines = self.unwritten.copy()
        if self.file and append(self.file, "".join(lines)):
            self.unwritten.difference_update(lines)


loads = Loads()
