"""As much of GitHub as the demo's one conversation touches. The tests extend it. Start at `hub`."""
