"""The server's own logs: one JSON object a line, or plain text on a terminal, with secrets redacted."""

import json
import logging
import re
import sys
import threading
from datetime import UTC, datetime
from types import TracebackType
from urllib.parse import unquote

from gitbeat.bot import sandboxing
from gitbeat.bot.settings import Settings
from gitbeat.core.secrets import MASK, Redactor
from gitbeat.core.workspace.passed_variables import hide_variables

# Greedy, since a password can hold an `@` that nobody escaped.
_DATABASE_PASSWORD = re.compile(r"://[^:/]*:(.+)@|[?&]password=([^&]+)")
# A Redactor leaves short values alone, but in this place even a short one is a password.
_IN_A_URL = re.compile(r"(://[^\s/:@]*:)[^\s/]+@")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

logger = logging.getLogger(__name__)


class Secrets(Redactor):
    """All that the server knows to be secret."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.secrets())
        hide_variables(self, sandboxing.passed_variables(settings))
        url = settings.gitbeat_database_url
        for match in _DATABASE_PASSWORD.finditer(url.get_secret_value() if url else ""):
            self.learn(match[1] or match[2])
            self.learn(unquote(match[1] or match[2]))

    def __call__(self, text: str) -> str:
        return _IN_A_URL.sub(rf"\1{MASK}@", super().__call__(text))


def configure(settings: Settings) -> None:
    root = logging.getLogger()
    root.handlers = [*(other for other in root.handlers if not isinstance(other, _Lines)), _Lines(settings)]
    logging.getLogger("gitbeat").setLevel(logging.INFO)
    # Given no handler, DBOS adds one of its own and keeps its records from ours.
    dbos = logging.getLogger("dbos")
    dbos.handlers, dbos.propagate = [logging.NullHandler()], True
    logging.captureWarnings(True)
    sys.excepthook = _uncaught
    threading.excepthook = lambda args: _uncaught(args.exc_type, args.exc_value, args.exc_traceback)


def _uncaught(kind: type[BaseException], error: BaseException | None, _: TracebackType | None) -> None:
    if kind is not SystemExit:
        logger.critical("Uncaught exception", exc_info=error)


class _Lines(logging.Handler):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._redact = Secrets(settings)

    def emit(self, record: logging.LogRecord) -> None:
        # Before encoding, whose escapes would hide a secret that holds a quote or a newline.
        entry = {name: self._redact.within(value) for name, value in _entry(record).items()}
        try:
            sys.stderr.write((_plain(entry) if sys.stderr.isatty() else json.dumps(entry)) + "\n")
            sys.stderr.flush()
        except (OSError, ValueError):
            pass  # a full disk or a closed pipe must not end the work that was being logged


def _entry(record: logging.LogRecord) -> dict[str, object]:
    try:
        message = record.getMessage()
    except Exception:
        message = f"{record.msg} (its arguments do not fit)"  # logging itself would print them unredacted
    entry: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": message,
    }
    for name, value in getattr(record, "fields", {}).items():
        entry.setdefault(name, value if isinstance(value, int | float) else str(value))
    if record.exc_info:
        entry["traceback"] = logging.Formatter().formatException(record.exc_info)
    return entry


def _plain(entry: dict[str, object]) -> str:
    source = entry.get("wake", entry["logger"])
    line = f"{entry['time']} {entry['level']} {source}: {entry['message']}\n{entry.get('traceback', '')}"
    # A fact can quote a thread, and a terminal obeys escape sequences.
    return _CONTROLS.sub("?", line.rstrip())
