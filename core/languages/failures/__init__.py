"""Finds the failures in what test runners, compilers and linters print."""
