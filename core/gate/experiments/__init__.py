"""Nearly every finding is one act: edit a tree, run some tests, and compare with what was expected."""
