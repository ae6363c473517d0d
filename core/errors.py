"""Failures that a person can act on."""


class GitbeatError(Exception):
    """The message names the cause and the fix. It is shown as it is, with no traceback."""


class UsageError(GitbeatError):
    """What was typed cannot be carried out."""


class Cancelled(Exception):
    """The running action was told to end: a stop, a pause, a lost claim or a shutdown."""


class Unreachable(GitbeatError):
    """GitHub or the remote did not answer. Nothing is wrong with the item, and a later wake goes on."""


class Revoked(Unreachable):
    """GitHub does not take the bot's token or key. Trying again does not help."""
