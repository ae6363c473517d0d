"""The commands that a project runs, as plain steps, and what reads them alike in every language."""
