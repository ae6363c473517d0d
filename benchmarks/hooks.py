"""What the hooks add to a commit, beside no hook and three hook managers: python -m benchmarks.hooks"""

import argparse
import os
import platform
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.hooks.managers import VERSIONS, fetch
from tests.hooks.person import Person, planned, ruled
from tests.support.downloads import succeed

FILES = 5000
BARE, ORDINARY, PLAN = "no hook", "gitbeat, ordinary commit", "gitbeat, plan changed"
TARGETS = [(ORDINARY, BARE, 1.6), (PLAN, "pre-commit", 2.0)]

# Each manager runs one hook that does nothing.
TRIVIAL = {
    "lefthook.yml": "pre-commit:\n  commands:\n    nothing:\n      run: 'true'\n",
    ".pre-commit-config.yaml": (
        "repos:\n  - repo: local\n    hooks:\n"
        "      - {id: nothing, name: nothing, entry: 'true', language: system}\n"
    ),
}


def isolate(folder: Path) -> None:
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    for name in ("PYTHONDONTWRITEBYTECODE", "CI"):
        os.environ.pop(name, None)
    (folder / "gitconfig").write_text("[user]\nname = a\nemail = a@example.invalid\n[gc]\nauto = 0\n")
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
        GIT_CONFIG_NOSYSTEM="1",
        PRE_COMMIT_HOME=str(folder / "pre-commit-home"),
        PREK_HOME=str(folder / "prek-home"),
    )


def repositories(folder: Path) -> dict[str, Person]:
    """Make repositories that are alike but for their hooks. Each has a plan and a `derived` rule."""
    files = {f"src/{number // 50}/{number}.txt": f"{number}\n" for number in range(FILES)}
    files |= {**TRIVIAL, **ruled(), **planned()}
    installers = {
        BARE: None,
        **dict.fromkeys((ORDINARY, PLAN), (sys.executable, "-m", "gitbeat.bot.cli", "hooks")),
        **{name: (fetch(name),) for name in ("prek", "lefthook", "pre-commit")},
    }
    os.environ["LEFTHOOK_BIN"] = str(fetch("lefthook"))
    made = {name: Person(folder / str(number), files) for number, name in enumerate(installers)}
    for name, installer in installers.items():
        if installer:
            succeed(*installer, "install", cwd=made[name].path)
    # git reads again each file that is as new as the index, which would slow the bare commit too.
    time.sleep(1.1)
    for person in made.values():
        person.git("update-index", "--really-refresh", "--force-write-index")
    return made


def commit(name: str, person: Person, number: int) -> float:
    person.stage(planned(f"word{number}") if name == PLAN else {"src/0/0.txt": f"round {number}\n"})
    start = time.perf_counter()
    person.git("commit", "--quiet", "--message", "Change")
    seconds = time.perf_counter() - start
    assert bool(person.bases()) == (name == PLAN)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds takes 1 or more")
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        made = repositories(Path(scratch))
        times: dict[str, list[float]] = {name: [] for name in made}
        for number in range(rounds + 1):
            # Interleaved and shuffled, so that other load falls on all alike.
            for name in random.Random(number).sample(list(made), len(made)):
                times[name].append(commit(name, made[name], number))
    medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}  # the first fills caches
    print(
        f"{FILES:,} files, medians of {rounds} commits, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    print(f"{succeed('git', '--version').strip()}, Python {platform.python_version()}\n")
    for name, median in medians.items():
        label = f"{name} {VERSIONS.get(name, '')}"
        print(f"{label:28}{median * 1000:7.1f} ms{median / medians[BARE]:8.2f} x")
    print()
    for name, other, most in TARGETS:
        ratio = medians[name] / medians[other]
        print(f"{name} / {other}: {ratio:.2f}, target {most}: {'met' if ratio <= most else 'MISSED'}")


if __name__ == "__main__":
    main()
