"""Times the gate on a real commit, and counts the seeded breaks that `--quick` catches: python -m benchmarks.real"""

import json
import re
import shutil
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path
from random import Random

import click
import yaml

from benchmarks.gate import run_gate
from benchmarks.replay.history import changes
from benchmarks.stage import environment, git

EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)
RECENT_COMMITS = 40  # Breaks go into the files of code that these commits changed.
SWAPS = {
    " == ": " != ",
    " != ": " == ",
    " === ": " !== ",
    " !== ": " === ",
    " is not ": " is ",
    " is None": " is not None",
    "if not ": "if ",
    "if (!": "if (",
    " < ": " >= ",
    " > ": " <= ",
}
CONDITION = re.compile(r"\s*(?:\} else )?(?:el)?if .*[:{]$")


@click.command()
@click.option("--repo", type=EXISTING, required=True, help="Any clone. It is only read.")
@click.option(
    "--config", type=EXISTING, required=True, help="Its setup's time is shown, to take from a first use's."
)
@click.option("--gate/--no-gate", "whole_gate", default=True, help="Whether to time the whole gate.")
@click.option("--breaks", default=0, help="How many to seed. With any, `--quick` is timed too.")
@click.option("--peer", help="Another tool's line that selects tests, such as `pytest -x --testmon`.")
@click.option("--fail-fast", help="The whole suite's line that stops at the first failure.")
def main(repo, config, whole_gate, breaks, peer, fail_fast):
    """Measure the newest commit that changes both code and tests. Each first use has a new clone."""
    commands = yaml.safe_load(config.read_text())["commands"]
    change = next(each for each in changes(repo, first_parent=True) if each.product and each.test_side)
    with tempfile.TemporaryDirectory(prefix="real-") as folder:

        def fresh_clone(name):
            clone = Path(folder, name, "clone")
            git(repo, "clone", "--quiet", "--shared", "--no-checkout", repo, clone)
            git(clone, "checkout", "--quiet", change.commit)
            if "setup" in commands:
                show(setup=run_line(clone, commands["setup"], must_pass=True))
            return clone

        plain = fresh_clone("plain")
        line = " && ".join(commands[name] for name in ("lint", "test") if name in commands)
        show(commit=change.commit[:7], plain=run_line(plain, line, must_pass=True))
        if whole_gate:
            show(gate=passing(gate(fresh_clone("gate"), config, change.parent)))
        if not breaks:
            return
        ours, theirs = fresh_clone("quick"), fresh_clone("peer")
        show(quick=passing(gate(ours, config, change.parent, "--quick")))
        if peer:
            git(theirs, "reset", "--quiet", change.parent)
            show(peer=run_line(theirs, peer, must_pass=True))
            git(theirs, "reset", "--quiet", change.commit)
        for place, path, content in islice(seeded_breaks(plain, change), breaks):
            # Each break meets the peer as its first use left it.
            broken = Path(shutil.copytree(theirs, Path(folder, "broken", "clone"), symlinks=True))
            for clone in (ours, broken):
                (clone / path).write_text(content)
            runs = {"quick": gate(ours, config, change.commit, "--quick")}
            if peer:
                runs["peer"] = run_line(broken, peer)
            # A test that fails in a part of the suite is taken to fail in the whole.
            if not any(each["failed"] for each in runs.values()):
                runs["whole"] = run_line(broken, fail_fast or commands["test"])
            show(broken=place, **runs)
            git(ours, "checkout", "--quiet", "--", path)
            shutil.rmtree(broken)


def seeded_breaks(clone, change):
    """Yield the place, the path and the content of files in each of which one condition is turned around."""
    recent = islice(changes(clone, change.commit, first_parent=True), RECENT_COMMITS)
    paths = sorted({path for each in recent for path in each.product if (clone / path).is_file()})
    random = Random(change.commit)
    random.shuffle(paths)
    for path in paths:
        lines = (clone / path).read_text().split("\n")
        conditions = [number for number, line in enumerate(lines) if CONDITION.match(line)]
        if edits := [(number, old) for number in conditions for old in SWAPS if old in lines[number]]:
            number, old = random.choice(edits)
            lines[number] = lines[number].replace(old, SWAPS[old], 1)
            yield f"{path}:{number + 1}", path, "\n".join(lines)


def gate(clone, config, base, *options):
    verdict, seconds, megabytes = run_gate(clone, "--base", base, "--config", config, *options)
    tests = (each for each in verdict["checks"] if each["check"] == "test")
    test = next(tests, {"outcome": "skipped", "summary": "no test was near the change"})
    return {
        "seconds": round(seconds, 1),
        "failed": test["outcome"] == "failed",
        "test": test["summary"],
        "proof": verdict["proof"],
        "megabytes": round(megabytes),
    }


def passing(figures):
    """A gate that fails on the true commit would be quick, and would seem to catch every break."""
    if figures["failed"]:
        raise click.ClickException(f"The gate fails on the true commit: {figures['test']}")
    return figures


def run_line(clone, line, *, must_pass=False):
    started = time.perf_counter()
    done = subprocess.run(line, shell=True, cwd=clone, env=environment(clone.parent), capture_output=True)
    if must_pass and done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")[-2000:]
        raise click.ClickException(f"`{line}` fails, so nothing can be compared.\n{output}")
    return {"seconds": round(time.perf_counter() - started, 1), "failed": done.returncode != 0}


def show(**figures):
    click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
