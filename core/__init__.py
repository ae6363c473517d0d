"""The engine. It knows no web framework and no GitHub client, and takes no setting from the environment."""
