"""Starts on the loopback the servers that CI's main job gets from containers."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.project.workflows.jobs import CiService

_PROGRAMS = {"redis|valkey": "redis-server", "postg|pgvector": "pg_config"}
_POINTS_AT_ONE = re.compile(r"^(?:PG|DB_)|POSTGRES|REDIS|MYSQL|MONGO|DATABASE|localhost|127\.0\.0\.1|://")


class LocalServers:
    def __init__(self, wanted: Sequence[CiService]) -> None:
        self._wanted = wanted
        self.images = [service.image for service in wanted]
        self.line = " && ".join(line for service in wanted for line in _start(service))
        # Many suites pass without their servers, so a machine that lacks one gets only a suggestion.
        self.can_start = all(shutil.which(_program(service)) for service in wanted)

    def fitted(self, step: ShellStep) -> ShellStep:
        """Return the step with variables that lead to the loopback, or with none that lead to a server."""
        if not self.can_start:
            return replace(
                step, env=tuple(each for each in step.env if not _POINTS_AT_ONE.search("=".join(each)))
            )
        env = dict(step.env)
        # A job that is itself in a container knows each by its name.
        for name in (re.escape(service.name) for service in self._wanted):
            for key, value in env.items():
                host = rf"^{name}$" if "HOST" in key else rf"(?:(?<=@)|(?<=//)){name}(?=(?::\d+)?(?:/|$))"
                env[key] = re.sub(host, "localhost", value)
        return replace(step, env=tuple(env.items()))


def _program(service: CiService) -> str:
    return next((program for images, program in _PROGRAMS.items() if re.search(images, service.image)), "")


def _start(service: CiService) -> Iterator[str]:
    if _program(service) == "redis-server":
        port = service.port or 6379
        yield f"redis-server --port {port} --daemonize yes --save '' --dir /tmp >/dev/null"
        yield f"until redis-cli -p {port} ping >/dev/null 2>&1; do sleep 0.1; done"
    elif _program(service) == "pg_config":
        port = service.port or 5432
        names = {key: value for key, value in service.env.items() if re.fullmatch(r"\w[\w-]*", value)}
        user = names.get("POSTGRES_USER", "postgres")
        yield "PG=$(pg_config --bindir) && DATA=$(mktemp -d)"
        yield f'"$PG/initdb" -A trust -E UTF8 -U {user} "$DATA" >/dev/null'
        yield f'"$PG/pg_ctl" -s -w -D "$DATA" -o "-p {port} -k $DATA" -l "$DATA/log" start'
        if (database := names.get("POSTGRES_DB", user)) != "postgres":
            yield f'"$PG/createdb" -h localhost -p {port} -U {user} {database}'
