"""Splits a change into its code and its checks, and runs the old and the new of each against one another."""
