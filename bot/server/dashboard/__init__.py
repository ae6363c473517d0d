"""The operator's read-only pages."""
