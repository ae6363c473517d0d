"""Turns what a person typed into events."""
