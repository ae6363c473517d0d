"""The quick gate at the end of each turn of a coding agent."""
