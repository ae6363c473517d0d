"""Looks at the threads, the branches and CI, and turns what is new into events."""
