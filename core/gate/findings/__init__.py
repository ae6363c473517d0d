"""What a change does to the tests and the checks: one file for each way to find out, and what becomes of it."""
