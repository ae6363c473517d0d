"""The files that a repository starts with."""

from collections.abc import Mapping
from pathlib import Path

from gitbeat.bot.starter.layout import fill
from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.errors import GitbeatError
from gitbeat.core.log.schemas import FOR_EDITORS, SCHEMAS, schemas
from gitbeat.core.packet.notes import OPS_PATH
from gitbeat.core.project.survey import Survey


def starter_files(found: Survey) -> dict[str, bytes]:
    """Return the files that `init` writes, by their paths from the repository's root."""
    generated = schemas()
    return {
        CONFIG_PATH: fill("config.yaml", found=found).encode(),
        OPS_PATH: fill("OPS.md", found=found).encode(),
        **{f"{SCHEMAS}/{name}": generated[name] for name in FOR_EDITORS},
    }


def write_new(root: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write the files that do not exist, and return their paths."""
    new = [name for name in files if not (root / name).exists() and not (root / name).is_symlink()]
    for name in new:
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("xb") as file:
                file.write(files[name])
        except OSError as error:
            folder = Path(name).parent
            raise GitbeatError(
                f"Cannot write {name}: {error.strerror}. Make {folder} a writable folder."
            ) from None
    return new
