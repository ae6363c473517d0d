"""Finds real regressions in a repository's history, and exports them among ordinary commits."""
