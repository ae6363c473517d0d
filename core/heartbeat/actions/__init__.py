"""One file for each action that `decide` can choose, and the helpers that they share."""
