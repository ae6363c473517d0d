"""The way in from GitHub Actions: one event, handled in one job."""
