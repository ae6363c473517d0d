"""Signs commits with an SSH key."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.git import configured


@dataclass(frozen=True)
class Signer:
    """GitHub shows Verified only if the committer's email belongs to the key's account."""

    key: str = field(repr=False)
    name: str | None
    email: str | None

    @contextmanager
    def environment(self) -> Iterator[dict[str, str]]:
        """Yield the variables that `git commit-tree -S` needs."""
        committer = {"GIT_COMMITTER_NAME": self.name, "GIT_COMMITTER_EMAIL": self.email}
        with _key_file(self.key) as path:
            yield {
                **{name: value for name, value in committer.items() if value},
                **configured({"gpg.format": "ssh", "user.signingKey": str(path)}),
            }


@lru_cache(maxsize=4)
def require_usable(key: str) -> None:
    """Raise unless the key can sign. This is asked before any work is paid for."""
    if not shutil.which("ssh-keygen"):
        raise GitbeatError("Signing with GITBEAT_SIGNING_KEY needs ssh-keygen. Install OpenSSH's client.")
    with _key_file(key) as path:
        done = subprocess.run(
            ["ssh-keygen", "-y", "-P", "", "-f", str(path)], stdin=subprocess.DEVNULL, capture_output=True
        )
    if done.returncode:
        fault = "has a passphrase" if b"passphrase" in done.stderr else "is not an SSH private key"
        raise GitbeatError(
            f"GITBEAT_SIGNING_KEY {fault}. Make a key with: ssh-keygen -t ed25519 -N '' -f FILE, "
            "and give FILE, not FILE.pub."
        )


@contextmanager
def _key_file(key: str) -> Iterator[Path]:
    # It is always copied, since ssh-keygen refuses a file that others may read, as a mounted secret often is.
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
        path = Path(folder, "key")
        path.touch(0o600)
        path.write_text(f"{key}\n")
        yield path
