"""`python -m benchmarks [NAME]...`. Each figure is a ratio or a count within this run."""

import importlib
import subprocess
import sys

ALL = ("jobs", "waiting", "startup", "install", "server", "gate", "review", "idle", "month")


def rows(name):
    for what, figure, target in importlib.import_module(f"benchmarks.{name}").measure():
        verdict = "|" if target is None else f"{target} | {'met' if figure <= target else '**missed**'}"
        print(f"| {what} | {float(f'{figure:.3g}'):g} | {verdict} |", flush=True)


if __name__ == "__main__":
    print("| What | Measured | At most | |\n|---|---|---|---|", flush=True)
    for name in sys.argv[1:] or ALL:
        # Each in a new process, since a child's peak memory starts from its parent's.
        script = f"from benchmarks.__main__ import rows; rows({name!r})"
        subprocess.run([sys.executable, "-c", script], check=True)
