"""Starts `commands.services` before a command and in the same shell, so that its variables reach the command."""

import contextlib
import os
from pathlib import Path

from gitbeat.core.languages.output import without_colour
from gitbeat.core.languages.runners.records import open_regular
from gitbeat.core.workspace.cleanup import remove

READY_SECONDS = 120
_SHOWN_BYTES = 4000
_SCRIPT = """
eval "$1" </dev/null >"$3/log" 2>&1 || exit
: >"$3/ready"
cd "$4" && exec /bin/sh -c "$2"
"""


class Services:
    def __init__(self, line: str, folder: Path) -> None:
        self.line, self.folder = line, folder
        self._was_ready = False
        remove(folder)
        folder.mkdir()

    def before(self, line: str, folder: str, checkout: str) -> list[str]:
        """Return a command that starts the services and then runs the line. The paths are as it sees them."""
        return ["/bin/sh", "-c", _SCRIPT, "services", self.line, line, folder, checkout]

    def are_ready(self) -> bool:
        self._was_ready = self._was_ready or os.path.lexists(self.folder / "ready")
        return self._was_ready

    def log(self) -> str:
        with contextlib.suppress(OSError):
            if not self.folder.is_symlink():
                with open_regular(self.folder / "log") as file:
                    file.seek(max(os.fstat(file.fileno()).st_size - _SHOWN_BYTES, 0))
                    return without_colour(file.read(_SHOWN_BYTES).decode(errors="replace"))
        return ""
