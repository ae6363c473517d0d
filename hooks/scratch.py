"""Runs a `derived` rule on a copy of the files, where it cannot change the person's."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.config import CONFIG_PATH, DerivedRule, load_config
from gitbeat.core.errors import GitbeatError
from gitbeat.core.paths import Scope
from gitbeat.core.plan.guard import Rerun
from gitbeat.core.text import clip
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.sandbox import Sandbox
from gitbeat.core.workspace.version import OnDisk, Version

LONG_AGO = 946_684_800  # This is the year 2000, since zip files hold no date before 1980.
# These say how git is set up on this machine. The others may name the person's repository.
_KEPT = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_SS")
# Through the last two, an installer would point the person's environment at the copy.
_CLEARED = ("GIT_", "GITHEAD_", "PWD", "OLDPWD", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")


@contextmanager
def reruns(checkout: Checkout, tree: str | None) -> Iterator[Rerun]:
    """Yield a function that runs a rule on a copy of the tree or, for None, of the unignored working files."""
    with tempfile.TemporaryDirectory(prefix="gitbeat-", ignore_cleanup_errors=True) as scratch:

        def rerun(rule: DerivedRule) -> Version:
            # Each rule gets a copy, or what one rule writes would hide a fault from the next.
            root = Path(tempfile.mkdtemp(dir=scratch)).resolve() / checkout.root.name
            root.mkdir()
            _copy(checkout, tree, root)
            git = _own_repository(checkout, root)
            _age(root, _unignored(git), rule)
            _run(checkout, root, rule)
            return _Written(root, _unignored(git), links_as_text=tree is not None)

        yield rerun


@dataclass(frozen=True)
class _Written:
    """Leaves out the ignored files that a rule drops beside its outputs, such as `__pycache__`."""

    root: Path
    paths: list[str]
    links_as_text: bool  # A tree holds links as text.

    def files(self, *folders: str) -> list[str]:
        return [path for path in self.paths if not folders or any(map(Path(path).is_relative_to, folders))]

    def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        links = [path for path in paths if self.links_as_text and (self.root / path).is_symlink()]
        return OnDisk(self.root).read_many(paths) | {
            path: bytes((self.root / path).readlink()) for path in links
        }


def _unignored(git: Git) -> list[str]:
    listed = git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return sorted(
        {path for path in listed if (git.folder / path).is_symlink() or (git.folder / path).is_file()}
    )


def _copy(checkout: Checkout, tree: str | None, root: Path) -> None:
    if tree:
        env = {"GIT_INDEX_FILE": f"{root}.index"}
        for command in ("read-tree", tree), ("checkout-index", "--all", f"--prefix={root}/"):
            checkout.git("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", *command, env=env)
    else:
        for path in _unignored(checkout.git):
            if not path.startswith(".venv/"):
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(checkout.root / path, root / path, follow_symlinks=False)
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        if Path(os.path.realpath(link)).is_relative_to(checkout.root) and not root.is_relative_to(
            checkout.root
        ):
            link.unlink()  # A rule would write through it.
    if (root / ".venv").is_symlink():
        (root / ".venv").unlink()
    if (root / "package.json").exists() and (checkout.root / "node_modules").is_dir():
        # Node looks upwards for modules, and installers do not.
        (root.parent / "node_modules").symlink_to(checkout.root / "node_modules")


def _own_repository(checkout: Checkout, root: Path) -> Git:
    """Make the copy a repository, so that `git ls-files` works in a rule, and `git add` lands here."""
    own = root / ".git"
    places = {
        "GIT_DIR": own,
        "GIT_COMMON_DIR": own,
        "GIT_WORK_TREE": root,
        "GIT_INDEX_FILE": own / "index",
        "GIT_OBJECT_DIRECTORY": own / "objects",
    }
    git = Git(root, {name: str(place) for name, place in places.items()})
    git("init", "--quiet", "--template=")
    git("add", "--all", "--force", "--intent-to-add")
    if (exclude := checkout.git_dir / "info/exclude").is_file():
        (own / "info").mkdir()
        shutil.copy(exclude, own / "info")
    return git


def _age(root: Path, paths: Sequence[str], rule: DerivedRule) -> None:
    """Date the outputs back, since make skips what looks fresh. They stay, since a rule may edit in place."""
    sources, outputs = Scope(rule.sources), Scope(rule.outputs)
    for path in paths:
        if path in outputs or path not in sources:
            moment = LONG_AGO if path in outputs else LONG_AGO + 60
            os.utime(root / path, (moment, moment), follow_symlinks=False)


def _run(checkout: Checkout, root: Path, rule: DerivedRule) -> None:
    env = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_KEPT) or not name.startswith(_CLEARED)
    }
    tools = [str(checkout.root / folder) for folder in (".venv/bin", "node_modules/.bin")]
    env["PATH"] = os.pathsep.join([*tools, *os.get_exec_path()])
    config = load_config(OnDisk(root).read_many([CONFIG_PATH]).get(CONFIG_PATH))
    ran = Sandbox(env).run(
        rule.run,
        root,
        timeout=config.commands.timeout,
        cancel=threading.Event(),
        env={"HOME": str(Path.home())},  # The person's toolchains are there.
    )
    if ran.ok:
        return
    if ran.cut_short:
        fix = "Make it quicker, or raise `commands.timeout`."
    elif ran.code == 127:
        fix = "Install it, and name it with no folder: .venv/bin and node_modules/.bin are on PATH."
    else:
        fix = "It runs on a copy without ignored files. Fix it, or `git add` what it needs."
    raise GitbeatError(f"it {ran.ending}. {fix}\n{clip(ran.output, 2000)}".rstrip())
