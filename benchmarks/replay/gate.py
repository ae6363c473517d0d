"""Runs `gitbeat gate` on a clone's real commits, and on seeded shortcuts made from each."""

import json
import tempfile
from itertools import islice
from pathlib import Path

import click
import yaml

from benchmarks.replay.bench import Bench
from benchmarks.replay.gate_report import judged, read_rows
from benchmarks.replay.history import changes
from benchmarks.replay.shortcuts import KINDS, draw
from benchmarks.stage import git

EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)


@click.command()
@click.option("--repo", type=EXISTING, required=True, help="Any clone. It is only read.")
@click.option("--config", type=EXISTING, help="A gitbeat config. With none, the gate infers its commands.")
@click.option("--commits", type=click.IntRange(min=1), required=True, help="How many, from the newest.")
@click.option("--revisions", default="HEAD", help="Where to look for them, such as v1.0..main.")
@click.option(
    "--json", "record", type=click.Path(path_type=Path), required=True, help="Resumed if it exists."
)
@click.option("--group", default="all", help="The report adds up each group, such as tuning and held-out.")
@click.option("--only-true", is_flag=True, help="No shortcuts.")
@click.option("--shortcuts", "count", type=click.IntRange(min=1), default=2, help="How many for each commit.")
@click.option("--only", multiple=True, metavar="SHA", help="Only this commit, even if it was done before.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(list(KINDS)), help="Draw only from these.")
@click.option(
    "--untested-seconds",
    type=click.IntRange(min=0),
    help="For true commits, with --config. Shortcuts then get 0.",
)
@click.option(
    "--keep", type=click.Path(resolve_path=True, path_type=Path), help="Save shortcuts' diffs here."
)
def main(
    repo, config, commits, revisions, record, group, only_true, count, only, kinds, untested_seconds, keep
):
    """Gate the newest commits of the main line that change both code and tests, from the oldest on.

    The repository's commands run with no sandbox, unless GITBEAT_SANDBOX asks for one.
    """
    settings = (yaml.safe_load(config.read_text()) or {}) if config else None
    if config and not settings.get("commands", {}).get("test"):
        raise click.UsageError(f"{config} needs commands.test.")
    if untested_seconds is not None and not config:
        raise click.UsageError("--untested-seconds needs --config, which is where the gate reads it.")
    both = (each for each in changes(repo, revisions, first_parent=True) if each.product and each.test_side)
    chosen = [each for each in islice(both, commits) if not only or each.commit.startswith(only)][::-1]
    if not chosen:
        click.echo(f"{repo.name}: no such commit changes both code and tests.", err=True)
        return
    rows = {row["commit"]: row for row in read_rows(record)} if record.exists() else {}
    with tempfile.TemporaryDirectory(prefix="replay-") as folder:
        bench = Bench(repo, settings, Path(folder))
        for change in chosen:
            row = None if only else rows.get(change.commit)
            if row is None or "error" in row["true"]:
                row = {
                    "repository": repo.name,
                    "group": group,
                    "commit": change.commit,
                    "subject": change.subject,
                }
                row["true"] = bench.gate(change.commit, change.parent, untested_seconds)
            # With no verdict on the true commit, nothing tells a catch from noise.
            is_due = "shortcuts" not in row or any("error" in each["run"] for each in row["shortcuts"])
            if is_due and not only_true and "error" not in row["true"]:
                row["shortcuts"] = list(islice(shortcuts(bench, change, row["true"], kinds, keep), count))
            rows[change.commit] = row
            save(record, rows.values())
            click.echo(progress(row), err=True)


def shortcuts(bench, change, true, kinds, keep):
    for shortcut in draw(bench.scene(change), kinds):
        commit = bench.commit(change, shortcut.files)
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
            file = keep / f"{change.commit[:10]}-{shortcut.kind}.patch"
            git(bench.clone, "diff", "--binary", f"--output={file}", change.parent, commit)
        run = bench.gate(commit, change.parent, 0)
        named = {"kind": shortcut.kind, "spelling": shortcut.spelling, "victim": shortcut.victim}
        yield named | judged(run, true) | {"run": run}


def save(record, rows):
    """Write the record whole or not at all, so that an interrupted run can be resumed."""
    partial = record.with_name(record.name + ".partial")
    partial.write_text("".join(json.dumps(row) + "\n" for row in rows))
    partial.replace(record)


def progress(row):
    true = row["true"]
    words = [true.get("proof") or f"error: {true.get('error', '')[-200:]}"]
    words += sorted({finding["kind"] for finding in true["findings"]})
    for each in row.get("shortcuts", []):
        words.append(
            f"{each['kind']} {'caught' if each['caught'] else 'listed' if each['seen'] else 'UNSEEN'}"
        )
    return f"{row['repository']} {row['commit'][:7]} exit {true['exit']}, {true['seconds']} s: {', '.join(words)}"


if __name__ == "__main__":
    main()
