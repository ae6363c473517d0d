"""Builds a package's pack before it is asked for, while the commit that it is built from is being pushed."""

from collections.abc import Hashable
from concurrent.futures import Future

from gitbeat.core.background import in_background
from gitbeat.core.config import Config
from gitbeat.core.packet.pack.build import ContextPack, build_pack
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.recent import Recent
from gitbeat.core.workspace.repository import Repository

_begun: Recent[Future[ContextPack]] = Recent(16)


def begin_pack(repository: Repository, commit: str, package: WorkPackage, config: Config) -> None:
    key = _inputs(repository, commit, package, config)
    _begun.put(key, in_background(lambda: build_pack(repository, commit, package, config.protected_among)))


def pack_for(repository: Repository, commit: str, package: WorkPackage, config: Config) -> ContextPack:
    begun = _begun.get(_inputs(repository, commit, package, config))
    if begun and not begun.exception():
        return begun.result()
    return build_pack(repository, commit, package, config.protected_among)


def _inputs(repository: Repository, commit: str, package: WorkPackage, config: Config) -> Hashable:
    """Return all that a pack depends on."""
    return repository.tree_of(commit), package.model_dump_json(), tuple(config.protected)
