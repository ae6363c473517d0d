"""Path rules that raise a package's risk. Nothing lowers it."""

from collections.abc import Iterable, Sequence

from gitbeat.core.config import Config
from gitbeat.core.languages import is_test, patterns
from gitbeat.core.languages.base import matches
from gitbeat.core.markdown import code
from gitbeat.core.paths import Globs, Scope, is_glob
from gitbeat.core.plan.model import WorkPackage

_RULES = {
    "a migration": ["migrations/", "migrate/", "alembic/", "schema.sql", "schema.prisma"],
    "authentication or secrets": [
        *(
            f"{word}{tail}"
            for word in ("auth", "authn", "authz", "oauth*", "login", "secrets")
            for tail in ("", ".*", "_*")
        ),
        *("authentication*", "authorization*", "permissions.*", "password*", "credentials*", "privacy*"),
    ],
    "a licence": ["license", "license.*", "license-*", "licence*", "copying*", "notice", "notice.txt"],
    "deployment": [
        "dockerfile*",
        "docker-compose*",
        "compose.y*ml",
        "deploy/",
        "helm/",
        "k8s/",
        "*.tf",
        "procfile",
    ],
    "payment": ["payment*", "billing*"],
    "a list of dependencies": patterns("manifests").lower().split(),
}
_COMPILED = {kind: Globs(patterns) for kind, patterns in _RULES.items()}


def high_risk(paths: Iterable[str], config: Config) -> str | None:
    """Why changing these paths is L2, if it is."""
    own = Globs(config.high_risk)
    for path in paths:
        if path in own:
            return f"{code(path)} is in the repository's `high_risk`"
        # A test of risky code, or a page about it, is not itself risky.
        harmless = is_test(path) or matches(path.lower(), "docs/")
        for kind, globs in _COMPILED.items():
            if path.lower() in globs and not harmless:
                return f"{code(path)} is {kind}"
    return None


def planned_risk(package: WorkPackage, files: Sequence[str], config: Config) -> str | None:
    """By what the package names. A `codebase-wide` one is rated again at the gate, by what it changed."""
    known = set(files)
    wide = Scope(path for path in package.owned_files if path not in known)
    reached = [path for path in files if path in wide] if wide.entries else []
    return high_risk(
        [*(path for path in package.owned_files if not is_glob(path)), *package.create_intent, *reached],
        config,
    )
