import html
import re
import stat
from pathlib import Path

import pytest
import requests

from gitbeat.bot.github import router
from gitbeat.bot.github.manifest import EVENTS, PERMISSIONS
from gitbeat.bot.settings import load_settings


@pytest.fixture
def browser(monkeypatch):
    """Submits the page's form, after a stray answer with another `state`."""
    statuses = []

    def visit(address):
        page = requests.get(address).text
        action, manifest = (
            html.unescape(re.search(f'{name}="(.*?)"', page)[1]) for name in ("action", "value")
        )
        statuses.append(requests.get(address.rpartition("/")[0] + "/created?code=x&state=é").status_code)
        requests.post(action, data={"manifest": manifest})

    monkeypatch.setattr("webbrowser.open", visit)
    monkeypatch.setattr("gitbeat.bot.github.registration.WAIT_SECONDS", 60)
    return statuses


def test_the_written_settings_make_a_working_bot(github, clone, browser, monkeypatch):
    said = clone.gitbeat("app", "create", "--org", "acme", "--url", f"{github.hub.url}/webhook")
    [app] = github.hub.apps.by_id.values()
    folder = load_settings().home / "apps" / str(app.id)
    assert browser == [400]
    assert [stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()] == [0o600] * 2
    assert "/apps/gitbeat-acme/installations/new" in said
    assert app.webhook_secret not in said and "PRIVATE" not in said
    assert app.manifest["default_events"] == list(EVENTS)
    for line in (folder / "settings.env").read_text().splitlines():
        monkeypatch.setenv(*line.split("=", 1))
    assert load_settings().gitbeat_webhook_secret.get_secret_value() == app.webhook_secret
    app.install("acme/shop")
    issue = github.issue()
    github.runner().forge.post(issue.number, "Hello")
    assert issue.comments[0].author == "gitbeat-acme[bot]"


def test_an_earlier_key_is_kept_and_no_webhook_means_polling(hub, clone, browser):
    earlier = load_settings().home / "apps/1001/key.pem"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    assert "serve --poll" in clone.gitbeat("app", "create")
    keys = {file.read_text() for file in earlier.parents[1].glob("*/key.pem")}
    assert keys == {"earlier", hub.apps.by_id["1001"].pem}


def test_bad_options_are_refused(hub, clone):
    assert "--org" in clone.gitbeat("app", "create", "--org", "acme/shop", code=2)
    assert "--url" in clone.gitbeat("app", "create", "--url", "webhook", code=2)


def test_the_manifest_matches_the_router_and_the_manual():
    source = Path(router.__file__).read_text()
    tests = re.findall(r'event (?:==|in|not in) ("\w+"|\(.*?\))', source)
    # Only Actions needs `merge_group`. An App hears the queue's push, which takes no further permission.
    assert set(re.findall(r"\w+", " ".join(tests))) == {*EVENTS, "merge_group"}
    manual = (Path(__file__).parents[3] / "docs/app.md").read_text()
    assert [each for each in PERMISSIONS.values() if f"| {each} |" not in manual] == []
