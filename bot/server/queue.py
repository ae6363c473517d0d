"""The durable queue of wakes, on DBOS. It carries nothing else: the log is the only record of progress."""

import hashlib
import secrets
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psycopg
from dbos import DBOS, SetEnqueueOptions, SetWorkflowID

from gitbeat.bot.github.router import Wake
from gitbeat.bot.server.worker_slots import WORKERS
from gitbeat.core.errors import GitbeatError

# DBOS strands the jobs of any other version. A wake means the same in every release, so this never changes.
VERSION = "wakes-1"
NAME = "wakes"
SPARE = 4  # threads that long work cannot take, for looking and answering
POLL_SECONDS = 0.1
PUT_SECONDS = 4  # GitHub waits ten for an answer
# So that the database notices within a minute a machine that went without closing its connection.
_KEEPALIVE = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"


class WakeQueue:
    """Wakes run one at a time for a thread, and side by side across threads and servers."""

    def __init__(self, home: Path, database_url: str | None, handle: Callable[[Wake], None]) -> None:
        if database_url and not database_url.startswith(
            ("postgresql://", "postgres://", "postgresql+psycopg://")
        ):
            raise GitbeatError("GITBEAT_DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
        self._presence = Presence(database_url) if database_url else None
        self._id = self._presence.id if self._presence else "local"
        self._url = "postgresql://" + database_url.partition("://")[2] if database_url else _sqlite(home)
        self._handle = handle
        self._running: set[str | None] = set()
        self._suspects: set[str] = set()
        self._waiting: set[str] = set()  # the keys of wakes that we queued, and that only we can start
        self._queueing = threading.Lock()
        self._started = threading.Event()
        # One thread does every insert. SQLite takes one writer at a time, and inside a wake DBOS would take
        # an insert for a step of that wake, and skip it when the wake is run again.
        self._inserter = ThreadPoolExecutor(max_workers=1)

    def start(self) -> None:
        try:
            if self._presence:
                self._presence.hold()
        except psycopg.Error as error:
            raise GitbeatError(f"Cannot reach the database in GITBEAT_DATABASE_URL: {error}") from None
        config = {
            "name": "gitbeat",
            "application_version": VERSION,
            "executor_id": self._id,
            "log_level": "WARNING",
        }
        DBOS(config={**config, "system_database_url": self._url})  # type: ignore[typeddict-item]

        @DBOS.workflow(name="wake", max_recovery_attempts=None)
        def run(wake: dict[str, Any]) -> None:
            self._running.add(DBOS.workflow_id)
            try:
                known = Wake.stored(wake)
                with self._queueing:
                    self._waiting.discard(known.key)
                self._handle(known)
            finally:
                self._running.discard(DBOS.workflow_id)

        self._run = run
        DBOS.launch()
        self._queue = DBOS.register_queue(
            NAME,
            worker_concurrency=WORKERS + SPARE,
            partition_concurrency=1,
            polling_interval_sec=POLL_SECONDS,
        )
        self._started.set()

    def put(self, wake: Wake, delay: float | None = None) -> None:
        """Queue a wake, and return once it is kept. Unlike DBOS, this does not wait for ever for a lost database."""
        # One that is queued and has not started will see all that this one would.
        if wake.key in self._waiting:
            return
        insert = self._inserter.submit(self._insert, wake, delay)
        try:
            insert.result(PUT_SECONDS)
        finally:
            insert.cancel()

    def rescue(self) -> bool:
        """Queue again any wakes that nobody is running. DBOS would leave each one blocking its thread for ever."""
        if self._presence:
            self._presence.hold()
        unattended = {
            job.workflow_id
            for job in DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
            if self._is_unattended(job.workflow_id, job.executor_id or "")
        }
        # Twice in a row, since a wake that has just been taken is not running yet.
        for job in (lost := unattended & self._suspects):
            status = DBOS.get_workflow_status(job)
            if status and status.status == "PENDING":
                DBOS.resume_workflow(job, queue_name=NAME, queue_partition_key=status.queue_partition_key)
        self._suspects = unattended - self._suspects
        return bool(lost)

    def prune(self) -> None:
        done = DBOS.list_workflows(
            status=["SUCCESS", "ERROR"], load_input=False, load_output=False, limit=10_000
        )
        if done:
            DBOS.delete_workflows([job.workflow_id for job in done])

    def _is_unattended(self, job: str, server: str) -> bool:
        if server == self._id:
            return job not in self._running
        return bool(self._presence and server.isdigit() and self._presence.is_gone(server))

    def _insert(self, wake: Wake, delay: float | None) -> None:
        self._started.wait()  # a recovered wake can run before `start` has returned
        prefix = hashlib.sha256(wake.key.encode()).hexdigest()[:24]
        # A deduplication id would also match a wake that has started.
        if self._presence and DBOS.list_workflows(
            status=["ENQUEUED", "DELAYED"],
            workflow_id_prefix=prefix,
            load_input=False,
            load_output=False,
            limit=1,
        ):
            return
        with (
            self._queueing,
            SetWorkflowID(f"{prefix}-{secrets.token_hex(8)}"),
            SetEnqueueOptions(queue_partition_key=wake.key, delay_seconds=delay),
        ):
            self._queue.enqueue(self._run, asdict(wake))
            if not self._presence:
                self._waiting.add(wake.key)


def _sqlite(home: Path) -> str:
    home.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / "queue.sqlite")) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    return f"sqlite:///{home / 'queue.sqlite'}"


class Presence:
    """Which servers on one PostgreSQL are alive. Each holds an advisory lock, which dies with its connection."""

    def __init__(self, url: str) -> None:
        self.id = str(secrets.randbits(62))
        self._url = "postgresql://" + url.partition("://")[2]
        self._connection: psycopg.Connection[tuple[bool]] | None = None

    def hold(self) -> psycopg.Connection[tuple[bool]]:
        """Take the lock, again if the database went away."""
        if self._connection is None or self._connection.closed:
            self._connection = psycopg.connect(self._url, autocommit=True, connect_timeout=5)
            self._connection.execute(_KEEPALIVE)
            self._connection.execute("SELECT pg_advisory_lock(%s)", [int(self.id)])
        self._connection.execute("SELECT true")
        return self._connection

    def is_gone(self, server: str) -> bool:
        # This form of the lock is let go as soon as the statement ends.
        row = self.hold().execute("SELECT pg_try_advisory_xact_lock(%s)", [int(server)]).fetchone()
        return bool(row and row[0])
