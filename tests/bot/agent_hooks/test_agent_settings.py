"""`gitbeat hooks install --agent`, and `uninstall`."""

import json

import pytest

from gitbeat.bot.agent_hooks.hosts import HOSTS

FILE = ".claude/settings.json"
OWN = {"hooks": [{"type": "command", "command": "say done"}]}
SETTINGS = json.dumps({"model": "é", "env": None, "hooks": {"Stop": [OWN], "PreToolUse": []}})


@pytest.mark.parametrize(
    "content", [None, b"", b"{}", SETTINGS.encode(), b"\xef\xbb\xbf{\r\n\t" + SETTINGS[1:].encode()]
)
def test_installing_twice_adds_one_hook_and_uninstalling_gives_the_file_back(clone, content):
    file = clone.path / FILE
    clone.write({} if content is None else {FILE: content})

    for _ in range(2):
        clone.gitbeat("hooks", "install", "--agent", "claude")
    assert file.read_text().count("hooks agent claude stop") == 1
    assert (OWN in json.loads(file.read_bytes())["hooks"]["Stop"]) == (b"say done" in (content or b""))
    assert not (clone.path / ".git/hooks/pre-commit").exists()

    clone.gitbeat("hooks", "uninstall")
    assert not file.parent.exists() if content is None else file.read_bytes() == content


def test_what_a_person_added_since_stays(clone):
    file = clone.path / FILE
    clone.gitbeat("hooks", "install", "--agent", "claude")
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"][0]["hooks"] += OWN["hooks"]
    file.write_text(json.dumps(settings | {"model": "other"}))

    clone.gitbeat("hooks", "uninstall", "--agent", "claude")

    assert json.loads(file.read_text()) == {"hooks": {"Stop": [OWN]}, "model": "other"}


@pytest.mark.parametrize("content", ["{ // mine\n}", "[]", '{"hooks": {"Stop": {}}}'])
def test_a_file_that_does_not_parse_is_left_alone(clone, content):
    clone.write({FILE: content})

    assert '"Stop": [' in clone.gitbeat("hooks", "install", "--agent", "claude", code=3)
    assert (clone.path / FILE).read_text() == content


def test_each_host_gets_its_own_shape_and_unit_of_time(clone):
    clone.gitbeat("hooks", "install", *(f"--agent={name}" for name in HOSTS))
    files = {name: json.loads((clone.path / host.file).read_text()) for name, host in HOSTS.items()}

    assert files["gemini"]["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 600_000
    assert files["codex"]["hooks"]["Stop"][0]["hooks"][0]["timeout"] == 600
    assert set(files["copilot"]["hooks"]["agentStop"][0]) == {"type", "bash", "timeoutSec"}
    assert "command" in files["cursor"]["hooks"]["stop"][0]
    assert [name for name in files if files[name].get("version") == 1] == ["copilot", "cursor"]


def test_with_no_sandbox_it_needs_a_yes(clone, monkeypatch):
    monkeypatch.setattr("gitbeat.core.workspace.host._program", lambda: None)
    monkeypatch.delenv("GITBEAT_SANDBOX")
    assert "GITBEAT_SANDBOX=none" in clone.gitbeat("hooks", "install", "--agent", "claude", code=1)
    assert not (clone.path / FILE).exists()

    monkeypatch.setenv("GITBEAT_SANDBOX", "none")
    clone.gitbeat("hooks", "install", "--agent", "claude")
    assert clone.git("config", "gitbeat.unconfined") == "true"


def test_the_last_uninstall_leaves_nothing_in_the_clone_and_no_earlier_one_breaks_a_hook(
    clone, tmp_path, monkeypatch
):
    config = (clone.path / ".git/config").read_text()
    clone.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "linked"))
    for root in (tmp_path / "linked", clone.path):
        monkeypatch.chdir(root)
        clone.gitbeat("hooks", "install", "--agent", "claude", "--agent", "codex")

    clone.gitbeat("hooks", "uninstall", "--agent", "claude")
    assert (clone.path / ".git/gitbeat-agents").exists()
    clone.gitbeat("hooks", "uninstall")
    assert not (clone.path / ".git/gitbeat-agents").exists()
    assert clone.git("config", "gitbeat.python")

    monkeypatch.chdir(tmp_path / "linked")
    clone.gitbeat("hooks", "uninstall")
    assert (clone.path / ".git/config").read_text() == config
