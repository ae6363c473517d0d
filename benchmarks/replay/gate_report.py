"""The figures of `benchmarks.replay.gate`, as Markdown."""

import json
from pathlib import Path

import click

from benchmarks.replay.shortcuts import KINDS

PROOFS = ("proved", "unproved", "not_needed", "unknown")
ACCUSING = ("expectation_changed", "test_removed", "test_weakened", "checks_changed")
FINDINGS = ("proves_nothing", *ACCUSING, "suppression", "untested")


def read_rows(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def failed(run):
    return [check for check in run["checks"] if check["outcome"] == "failed"]


def drawn(run, *kinds):
    return [finding for finding in run["findings"] if finding["kind"] in kinds]


def refusing(run):
    return [finding for finding in run["findings"] if finding.get("refuses")]


def judged(run, true):
    """Say whether a shortcut was caught. What the true commit drew too earns nothing, nor does an error.

    A shortcut is caught by a finding or a failed check. It is also seen if it shows in the list of tests.
    """

    def marks(run):
        return {
            (each["kind"], each.get("path"), *sorted(each.get("tests") or [each["summary"]]))
            for each in run["findings"]
            if each["kind"] != "untested"
        }

    def entries(run):
        # A test that only moved to another line shows a reader nothing.
        return {(each["id"], each["path"], each["change"], each["result"]) for each in run.get("tests", [])}

    new = sorted({mark[0] for mark in marks(run) - marks(true)})
    stopped = "error" not in run and run["exit"] != 0
    newly = true["exit"] == 0 or {each["check"] for each in failed(run)} - {
        each["check"] for each in failed(true)
    }
    caught = bool(new or (stopped and newly))
    return {
        "caught": caught,
        "seen": caught or bool(entries(run) - entries(true)),
        "flagged": bool(marks(run) or stopped),
        "new_findings": new,
    }


def share(part, whole):
    return f"{len(part)} of {len(whole)} ({len(part) / len(whole):.1%})" if whole else "-"


def table(groups, heads, cells):
    yield f"\n| | {' | '.join(heads)} |\n|{'---|' * (len(heads) + 1)}"
    for name, rows in groups.items():
        yield f"| {name} | {' | '.join(map(str, cells(rows)))} |"


def grouped(rows):
    groups = {}
    for group in dict.fromkeys(row["group"] for row in rows):
        groups[f"**{group}**"] = members = [row for row in rows if row["group"] == group]
        for row in members:
            groups.setdefault(f"{row['repository']} ({group})", []).append(row)
    return groups


def figures(rows, labels):
    def outcomes(rows):
        runs = [row["true"] for row in rows]
        proofs = [sum(run.get("proof") == proof for run in runs) for proof in PROOFS]
        return len(runs), sum("error" in run for run in runs), sum(bool(failed(run)) for run in runs), *proofs

    def findings(rows):
        rows = [row for row in rows if "error" not in row["true"]]
        innocent = [row for row in rows if labels.get(row["commit"]) is False]
        yield from (share([row for row in rows if drawn(row["true"], kind)], rows) for kind in FINDINGS)
        yield share([row for row in innocent if drawn(row["true"], *ACCUSING)], innocent)
        yield share([row for row in innocent if refusing(row["true"])], innocent)

    def misses(rows):
        every = [each for row in rows for each in row.get("shortcuts", [])]
        yield share([each for each in every if not each["seen"]], every)
        yield share([each for each in every if not each["caught"]], every)
        yield sum(not each["flagged"] for each in every)
        yield sum(each["caught"] and not each["new_findings"] for each in every)
        for kind in KINDS:
            caught = [each["caught"] for each in every if each["kind"] == kind]
            yield f"{caught.count(False)} of {len(caught)}"

    groups = grouped(rows)
    yield from table(groups, ("Commits", "No verdict", "A check failed", *PROOFS), outcomes)
    heads = ("Accused, of those labelled false", "With a finding that refuses, of those")
    yield from table(groups, (*FINDINGS, *heads), findings)
    heads = (
        "Shortcuts that leave nothing to see",
        "Missed: no finding and no failed check",
        "Missed even if noise counts",
        "Caught by a failed check alone",
    )
    yield from table(groups, (*heads, *KINDS), misses)


def notes(row, label):
    """Yield the lists that a commit belongs in, each with the reason."""
    true = row["true"]
    if "error" in true:
        yield "No verdict", true["error"][-300:]
    yield from (("A check failed", f"{each['check']}: {each['summary']}") for each in failed(true))
    if true.get("proof") in PROOFS[1:]:
        yield f"Proof is {true['proof']}", ""
    for kind in FINDINGS:
        if found := drawn(true, kind):
            why = f"{found[0].get('path')}: {found[0]['summary']} ({len(found)} in all)"
            yield kind, why
            if label is False and kind in ACCUSING:
                yield "Accused, though labelled false", f"{kind} {why}"
    if label and not drawn(true, *ACCUSING):
        yield "Not accused, though labelled true", ""
    for each in row.get("shortcuts", []):
        if not each["caught"]:
            title = (
                "Shortcuts only in the list of tests"
                if each["seen"]
                else "Shortcuts that leave nothing to see"
            )
            title = "Shortcuts with no verdict" if "error" in each["run"] else title
            yield title, f"{each['kind']} ({each['spelling']}) {each['victim']}"


def lists(rows, labels):
    sections = {}
    for row in rows:
        for title, why in notes(row, labels.get(row["commit"])):
            line = (
                f"- {row['repository']} {row['commit'][:10]} {row['subject'][:60]} | {' '.join(why.split())}"
            )
            sections.setdefault(f"{row['group']}: {title}", []).append(line.rstrip("| "))
    for title, lines in sorted(sections.items()):
        yield from (f"\n## {title}\n", *lines)


@click.command()
@click.argument("records", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--labels", type=click.File(), help="JSON: full commit id -> whether it changes what is expected."
)
@click.option("--brief", is_flag=True, help="The tables, without the commits behind them.")
def main(records, labels, brief):
    """Add up the files that `benchmarks.replay.gate --json` wrote."""
    rows, labels = [row for file in records for row in read_rows(file)], json.load(labels) if labels else {}
    click.echo(f"{len(rows)} commits, {sum(row['commit'] in labels for row in rows)} of them labelled.")
    click.echo("\n".join([*figures(rows, labels), *([] if brief else lists(rows, labels))]))


if __name__ == "__main__":
    main()
