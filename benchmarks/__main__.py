"""`python -m benchmarks [NAME]...`. Each figure is a ratio or a count within this run."""

import importlib
import sys

print("| What | Measured | At most | |\n|---|---|---|---|")
for name in sys.argv[1:] or ("jobs", "waiting", "startup", "install", "server", "gate", "idle", "month"):
    for what, figure, target in importlib.import_module(f"benchmarks.{name}").measure():
        verdict = "|" if target is None else f"{target} | {'met' if figure <= target else '**missed**'}"
        print(f"| {what} | {float(f'{figure:.3g}'):g} | {verdict} |", flush=True)
