"""Private keys, which a setting gives as text or as a path."""

import os
from pathlib import Path

from pydantic import SecretStr

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.signing import Signer, require_usable


def read_key(setting: str, value: SecretStr) -> str:
    """Read a key from a setting or its file. No message quotes the value, since it may be a damaged key."""
    text = value.get_secret_value()
    if "-----BEGIN" in text:
        text = text.replace("\\n", "\n")  # an environment file has no room for line breaks
    else:
        try:
            text = Path(text).expanduser().read_text(errors="replace")
        except (OSError, RuntimeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "No such home folder"
            raise GitbeatError(
                f"{setting} is neither a private key nor a file that can be read: {cause}. "
                "Set it to the key, from its BEGIN line to its END line, or to the key's path."
            ) from None
    return text.replace("\r\n", "\n").strip()


def signer(value: SecretStr) -> Signer:
    key = read_key("GITBEAT_SIGNING_KEY", value)
    require_usable(key)
    return Signer(key, os.environ.get("GIT_COMMITTER_NAME"), os.environ.get("GIT_COMMITTER_EMAIL"))
