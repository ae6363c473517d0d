"""Judges a change by running it. `run.run_gate` is the way in, and its caller decides what to refuse."""
