import subprocess

import pytest

from gitbeat.core.errors import GitbeatError
from tests.support.programs import need


def keygen(path, passphrase=""):
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path


def verified(git, key, commit):
    signers = key.with_name("signers")
    signers.write_text(f"maintainer@example.invalid {key.with_suffix('.pub').read_text()}")
    git("-c", f"gpg.ssh.allowedSignersFile={signers}", "verify-commit", commit)
    return git("log", "-1", "--format=%cn <%ce>", commit)


def test_the_work_branch_is_signed_by_the_named_committer(github, models, tmp_path, monkeypatch):
    key = keygen(tmp_path / "key")
    monkeypatch.setenv("GITBEAT_SIGNING_KEY", key.read_text())
    github.finished(models)
    [commit] = github.repo.git("rev-list", "main..gitbeat/issue-1").split()
    assert verified(github.repo.git, key, commit) == "maintainer <maintainer@example.invalid>"


def test_a_key_file_that_others_may_read_signs_all_but_timeless_commits(github, tmp_path, monkeypatch):
    store = github.store()
    tree = store.git("mktree")
    timeless = store.commit(tree, [], "Same", timeless=True)
    key = keygen(tmp_path / "key")
    key.chmod(0o644)
    monkeypatch.setenv("GITBEAT_SIGNING_KEY", str(key))
    store = github.store()
    assert verified(store.git, key, store.commit(tree, [], "Signed"))
    assert store.commit(tree, [], "Same", timeless=True) == timeless


def test_a_bad_key_stops_the_work_before_it_starts_and_no_reading(github, tmp_path, monkeypatch):
    locked = keygen(tmp_path / "key", "a passphrase")
    for value, expected in [
        (locked, "has a passphrase"),
        (locked.with_suffix(".pub"), "is not an SSH private key"),
        (tmp_path / "absent", "is neither a private key nor a file"),
    ]:
        monkeypatch.setenv("GITBEAT_SIGNING_KEY", str(value))
        with pytest.raises(GitbeatError, match=f"GITBEAT_SIGNING_KEY {expected}"):
            github.runner()
    assert github.store().fetch("refs/heads/main")
