"""Tells people what happened: comments, the pull request and the terminal."""
