"""The files that `gitbeat init` writes."""
