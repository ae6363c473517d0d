"""Finds the items to wake: for a thread, after a push, and in a sweep."""
