"""What the terminal's gate leaves on disk goes by itself."""

import os
import shutil
import time

from gitbeat.bot import wiring
from gitbeat.bot.settings import Settings
from gitbeat.core.heartbeat.prune import DAY
from tests.support.clone import Clone


def gate(clone, monkeypatch, text):
    monkeypatch.chdir(clone.path)
    clone.write({"notes.txt": text})
    clone.gitbeat("gate", "--test", "true")
    return wiring.local_store(Settings(), clone.path / ".git", "sha1")


def make_older(folder, days):
    for path in (folder, *folder.rglob("*")):
        os.utime(path, (time.time() - days * DAY,) * 2, follow_symlinks=False)


def test_old_snapshots_unused_stores_and_those_of_deleted_clones_expire(clone, tmp_path, monkeypatch):
    deleted, unused = Clone(tmp_path / "deleted"), Clone(tmp_path / "unused")
    of_deleted, of_unused = gate(deleted, monkeypatch, "a"), gate(unused, monkeypatch, "b")
    shutil.rmtree(deleted.path)

    store = gate(clone, monkeypatch, "an old snapshot")
    old = clone.git("hash-object", "notes.txt")
    assert (of_deleted.root.exists(), of_unused.root.exists()) == (False, True)
    assert store.resolve(f"{old}^{{blob}}")

    make_older(Settings().home, 15)
    gate(clone, monkeypatch, "a new snapshot")
    assert list(store.root.parent.iterdir()) == [store.root]
    assert not store.resolve(f"{old}^{{blob}}")
    assert store.resolve(clone.git("hash-object", "notes.txt") + "^{blob}")
