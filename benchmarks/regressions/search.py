"""Finds the commits that broke something, by the tests that later fixes added."""

import json
import tempfile
from pathlib import Path

import click

from benchmarks.regressions.commits import blamed, commits, fixes, is_reviewable, read
from benchmarks.regressions.overlay import Overlay
from gitbeat.core import languages
from gitbeat.core.languages.cases import cases

MOST_SUSPECTS = 4


@click.command()
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    required=True,
    help="Any clone. It is only read.",
)
@click.option("--test", required=True, help="A shell line that runs the test files put in place of {files}.")
@click.option("--setup", help="A shell line to run in each tree before its tests.")
@click.option(
    "--revisions", default="HEAD", help="Where to look for fixes and their causes, such as v1..main."
)
@click.option("--limit", type=click.IntRange(min=1), help="How many fixes to try, with those tried before.")
@click.option("--seconds", type=click.IntRange(min=1), default=60, help="The time limit of each run.")
@click.option(
    "--json", "record", type=click.Path(path_type=Path), required=True, help="Resumed if it exists."
)
def main(repo, test, setup, revisions, limit, seconds, record):
    """Lay each fix's new tests over the commits that it blames, and over their parents.

    The repository's commands run with no sandbox.
    """
    if "{files}" not in test:
        raise click.UsageError("--test needs {files}, where the test files go.")
    rows = json.loads(record.read_text())["fixes"] if record.exists() else {}
    history = {change.commit: change for change in commits(repo, revisions)}
    with tempfile.TemporaryDirectory(prefix="regressions-") as folder:
        overlay = Overlay(repo, Path(folder).resolve(), test, setup, seconds)
        for fix in fixes(history.values())[:limit]:
            if fix.commit in rows:
                continue
            rows[fix.commit] = row = {"message": fix.message, **examine(fix, history, overlay)}
            click.echo(f"{fix.commit[:10]} {row['result']}", err=True)
            draft = record.with_name(record.name + ".part")
            draft.write_text(json.dumps({"repository": str(repo), "fixes": rows}, indent=1))
            draft.replace(record)
    found = {each["commit"] for row in rows.values() for each in row.get("regressions", [])}
    click.echo(f"{repo.name}: {len(rows)} fixes tried, {len(found)} regressions found.")


def examine(fix, history, overlay):
    if not is_reviewable(fix):
        return {"result": "too large"}
    suspects = [history[each] for each in blamed(fix) if each in history and is_reviewable(history[each])]
    if not suspects:
        return {"result": "blames no small commit"}
    before = overlay.run(fix, fix.parent)
    if not before:
        return {"result": "its tests do not run without it"}
    failing = {key for key, outcome in before.items() if outcome == "failed"}
    mended = narrowed(failing, overlay, fix, [(fix.commit, "passed")])
    if not mended:
        return {"result": "mends no test"}
    found = []
    for suspect in suspects[:MOST_SUSPECTS]:
        broken = narrowed(mended, overlay, fix, [(suspect.parent, "passed"), (suspect.commit, "failed")] * 2)
        if broken:
            found.append(
                {"commit": suspect.commit, "tests": [described(fix, *key) for key in sorted(broken)]}
            )
    return {"result": "regression" if found else "no regression", "regressions": found}


def narrowed(keys, overlay, fix, expected):
    """The tests that have the expected outcome on each commit in turn. Nothing runs once none is left."""
    for commit, wanted in expected:
        if keys:
            keys = {key for key, outcome in overlay.run(fix, commit, keys).items() if outcome == wanted}
    return keys


def described(fix, path, names, row):
    """A test's id and source. Where the test is inherited or generated, the source is its whole file."""
    text = read(fix.repository, "show", f"{fix.commit}:{path}")
    found = cases(languages.read(path, text.encode()), languages.language_of(path))
    sources = [case.text for case in found if (*case.groups, case.name) == names]
    return {"id": "::".join((path, *names)) + row, "source": "\n\n".join(sources) or text}


if __name__ == "__main__":
    main()
