"""`gitbeat doctor`: checks the set-up, and says how to mend it."""
