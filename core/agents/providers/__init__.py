"""The model APIs. Start at `connect`, which opens a conversation over the API that a role's model names."""
