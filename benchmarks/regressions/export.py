"""Exports regressions and ordinary commits as repositories without history, with the answers apart."""

import json
import subprocess
from pathlib import Path
from random import Random

import click

from benchmarks.regressions.choice import Findings, choose
from benchmarks.stage import environment, git

PATH = click.Path(resolve_path=True, path_type=Path)
DATE = "2000-01-01T00:00:00Z"


@click.command()
@click.argument("records", nargs=-1, required=True, type=click.File())
@click.option("--to", "folder", type=PATH, required=True, help="A new or empty folder for the cases.")
@click.option("--answers", type=PATH, required=True, help="A JSON file outside that folder.")
@click.option("--regressions", "count", type=click.IntRange(min=1), help="At most so many. By default, all.")
@click.option("--seed", default=0, help="The same seed and records give the same cases.")
@click.option(
    "--skip", multiple=True, metavar="SHA", help="Leave out this commit, as when its suite cannot run."
)
def main(records, folder, answers, count, seed, skip):
    """Export the regressions in the search's RECORDS, shuffled among as many ordinary commits.

    In each case, the branch `main` has the parent's tree and `change` has the commit's.
    """
    if folder.exists() and any(folder.iterdir()):
        raise click.UsageError(f"{folder} is not empty.")
    if answers.is_relative_to(folder):
        raise click.UsageError("--answers must lie outside the folder of the cases.")
    try:
        cases = choose([Findings(json.load(record), skip) for record in records], count, Random(seed))
    except LookupError as error:
        raise click.ClickException(str(error)) from error
    named = {f"case-{number:02}": case for number, case in enumerate(cases, 1)}
    for name, case in named.items():
        write(case.change, folder / name)
    answers.parent.mkdir(parents=True, exist_ok=True)
    answers.write_text(json.dumps({name: answer(case) for name, case in named.items()}, indent=1))
    click.echo(f"{len(cases)} cases, of which half are regressions.")


def answer(case):
    return {
        "repository": case.change.repository.name,
        "commit": case.change.commit,
        "regression": bool(case.fixes),
        "fixes": case.fixes,
    }


def write(change, clone):
    """Copies only the objects of the two trees, so that nothing of the later history comes along."""
    clone.mkdir(parents=True)
    env = environment(clone.parent, GIT_AUTHOR_DATE=DATE, GIT_COMMITTER_DATE=DATE)

    def pipe(where, data, *args):
        return subprocess.run(
            ["git", *args], cwd=where, env=env, input=data, check=True, capture_output=True
        ).stdout

    old, new = (
        git(change.repository, "rev-parse", f"{each}^{{tree}}") for each in (change.parent, change.commit)
    )
    git(clone, "init", "--quiet", "--initial-branch=main")
    pack = pipe(change.repository, f"{old}\n{new}\n".encode(), "pack-objects", "--revs", "--stdout")
    pipe(clone, pack, "index-pack", "--stdin")
    base = pipe(clone, b"Start\n", "commit-tree", old).decode().strip()
    tip = pipe(clone, f"{change.message}\n".encode(), "commit-tree", "-p", base, new).decode().strip()
    git(clone, "branch", "change", tip)
    git(clone, "reset", "--quiet", "--hard", base)


if __name__ == "__main__":
    main()
