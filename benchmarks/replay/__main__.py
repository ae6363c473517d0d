"""The command line."""

import json
import os
import sys
import tempfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

import click

from benchmarks.replay import live, releases, report, scripted
from benchmarks.replay.history import changes
from benchmarks.replay.task import Runner, Task

# With no plugins and none of the library's own options, which may ask for one.
PYTEST = "PYTHONPATH=src PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q -o addopts="


@click.command()
@click.option("--repo", type=click.Path(exists=True, resolve_path=True, path_type=Path), help="Any clone.")
@click.option("--revisions", default="HEAD", help="Which of its commits, such as v1.0..main.")
@click.option("--library", multiple=True, type=click.Choice(list(releases.pinned())), help="Only this one.")
@click.option("--test-one", default=PYTEST + " {id}", help="Runs the test file {id}.")
@click.option("--test", help="Runs the whole suite of --repo. Without it, the changed test files stand in.")
@click.option("--seconds", default=60.0, show_default=True, help="Drop a change whose tests take longer.")
@click.option("--limit", type=click.IntRange(min=1), help="Stop after this many tasks.")
@click.option("--live", "is_live", is_flag=True, help="Pay the models that your environment names.")
@click.option("--usd", default=2.0, show_default=True, help="The budget of each live run.")
@click.option("--json", "record", type=click.File("w", lazy=False), help="Write one line for each commit.")
def main(repo, revisions, library, test_one, test, seconds, limit, is_live, usd, record):
    """Replay commits through gitbeat: those of --repo, or else the pinned libraries' releases."""
    if "{id}" not in test_one:
        raise click.UsageError("--test-one needs {id}, which stands for a test file.")
    if repo and library:
        raise click.UsageError("Give --repo or --library, not both.")
    runner = Runner(test_one, test if repo else test or PYTEST, seconds)
    repositories = [repo] if repo else map(releases.history, library or releases.pinned())
    replay = partial(live.replay, usd=usd) if is_live else scripted.replay
    # One at a time where each is paid for, so that --limit also limits the bill.
    workers = 1 if is_live else os.cpu_count()
    every = chain.from_iterable(changes(each, revisions) for each in repositories)
    rows, tasks = [], []
    for row in in_order(partial(measure, runner=runner, replay=replay), every, workers):
        rows.append(row)
        click.echo(f"{row['name']}: {row['dropped'] or 'replayed'}", err=True)
        if record:
            print(json.dumps(row), file=record, flush=True)
        if not row["dropped"]:
            tasks.append(row)
        if len(tasks) == limit:
            break
    click.echo("\n".join(report.selection(rows)) + "\n")
    if tasks:
        click.echo("\n".join(report.live(tasks) if is_live else report.scripted(tasks)))
    sys.exit(not tasks or bool(report.bad_landings(tasks)))


def in_order(work, items, workers):
    """Work as `map` does, but only a little ahead, since a history can be long."""
    with ThreadPoolExecutor(workers) as pool:
        waiting = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 3 * (workers - 1):
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def measure(change, runner, replay):
    row = {"name": f"{change.repository.name} {change.commit[:7]} {change.subject}"}
    if not (change.code and change.tests):
        return row | {"dropped": "it does not change both code and tests"}
    with tempfile.TemporaryDirectory(prefix="replay-") as folder:
        task = Task(change, runner, Path(folder))
        flaw = task.flaw()
        return row | {"dropped": flaw, "runs": None if flaw else replay(task)}


if __name__ == "__main__":
    main()
