"""A second party tries to break a change. A model offers tests, and plain code runs them on both sides."""
