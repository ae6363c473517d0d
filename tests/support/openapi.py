"""Holds the GitHub stand-in, and its clients, to GitHub's published schemas."""

import functools
import hashlib
import json
import re
import tarfile
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from gitbeat.bot.demo.github.state import API
from tests.support.downloads import cached, npm_tarball

REST = "@octokit/openapi@24.0.0"
WEBHOOKS = "@octokit/openapi-webhooks@12.1.0"

# Only these parts are kept, so that loading is quick. Extend them along with the stand-in.
PATHS = re.compile(
    r"/repos/\{owner\}/\{repo\}"
    r"($|/(actions/(jobs|runs|workflows)|check-runs|collaborators|commits|issues|pulls|statuses)\b)"
)
EVENTS = re.compile(
    r"issues-|issue-comment-|push$|status$|(check-run|check-suite)-completed$|workflow-run-"
    r"|pull-request-(opened|closed|reopened|edited|labeled|synchronize|converted-to-draft|ready-for-review)$"
    r"|pull-request-review-(requested|submitted|comment-created)$"
)

# Any operation can answer with these, though few list them.
UNIVERSAL = (301, 307, 401, 403, 404)
# GitHub gives these too, but its description leaves them out.
UNLISTED = {
    ("repos/create-commit-status", 422),
    ("checks/list-for-ref", 422),
    ("pulls/create-reply-for-review-comment", 422),
    ("reactions/create-for-issue", 410),
}
BASIC_ERROR = {"$ref": "#/components/schemas/basic-error"}


def check_traffic(hub):
    """Fail if any recorded request, response or delivery departs from the schemas."""
    problems = [
        f"{exchange.method} {exchange.path} ({exchange.status}): {problem}"
        for exchange in list(hub.traffic)
        if not exchange.injected and exchange.status != 304  # which has no body
        for problem in _exchange_problems(exchange)
    ]
    problems += [problem for delivery in list(hub.deliveries) for problem in _delivery_problems(delivery)]
    assert not problems, "\n".join(dict.fromkeys(problems))


def _exchange_problems(exchange):
    spec = _load(REST, "paths", PATHS)
    path = exchange.path.removeprefix(API)
    if exchange.method == "GET":
        # PyGithub lists statuses by a legacy route, which the description mentions only in prose.
        path = re.sub(r"^(/repos/[^/]+/[^/]+)/statuses/(.+)", r"\1/commits/\2/statuses", path)
    templates = [each for each in spec["paths"] if re.fullmatch(_pattern(each), path)]
    # /issues/comments also fits /issues/{issue_number}: the more literal template wins.
    template = min(templates, key=lambda each: (each.count("{"), -each.count("/")), default=None)
    operation = spec["paths"].get(template, {}).get(exchange.method.lower())
    if not operation:
        yield "no such operation"
        return
    request = operation.get("requestBody", {})
    if exchange.request_json is not None or request.get("required"):
        yield from _violations("request", exchange.request_json, _schema(spec, request), spec)
    if response := operation["responses"].get(str(exchange.status)):
        yield from _violations("response", exchange.response_json, _schema(spec, response), spec)
    elif exchange.status in UNIVERSAL or (operation["operationId"], exchange.status) in UNLISTED:
        yield from _violations("response", exchange.response_json, BASIC_ERROR, spec)
    else:
        yield "undocumented status"


def _pattern(template):
    # Only a ref can hold slashes.
    return re.sub(r"\{.*?\}", "[^/]+", template.replace("{ref}", ".+"))


def _delivery_problems(delivery):
    spec = _load(WEBHOOKS, "webhooks", EVENTS)
    name = "-".join(filter(None, [delivery.event, delivery.payload.get("action")])).replace("_", "-")
    if name not in spec["webhooks"]:
        yield f"{name}: no such event"
        return
    schema = _schema(spec, spec["webhooks"][name]["post"]["requestBody"])
    yield from _violations(name, delivery.payload, schema, spec)


def _schema(spec, message):
    if "$ref" in message:
        *_, kind, name = message["$ref"].split("/")
        message = spec["components"][kind][name]
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _violations(what, value, schema, spec):
    for error in Draft202012Validator({**schema, "components": spec["components"]}).iter_errors(value):
        cause = best_match([error])
        yield f"{what} {cause.json_path}: {cause.message[-200:]}"


@functools.cache
def _load(package, section, wanted):
    def fill(folder):
        tarball = npm_tarball(package, folder)
        with tarfile.open(tarball) as archive:
            member = next(each for each in archive if each.name == "package/generated/api.github.com.json")
            document = json.load(archive.extractfile(member))
        tarball.unlink()
        (folder / "extract.json").write_text(json.dumps(_extract(document, section, wanted)))

    # Named after this file's text as well, so that no change here can meet a stale extract.
    name = f"openapi/{section}-{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]}"
    return json.loads((cached(name, fill) / "extract.json").read_text())


def _extract(document, section, wanted):
    """The wanted entries of a section, with every component that they refer to."""
    kept = {name: entry for name, entry in document[section].items() if wanted.match(name)}
    components, pending = {}, [kept]
    while pending:
        for kind, name in re.findall(
            r'"#/components/(schemas|responses)/([^"/]+)"', json.dumps(pending.pop())
        ):
            if name not in components.setdefault(kind, {}):
                components[kind][name] = document["components"][kind][name]
                pending.append(components[kind][name])
    return _without_nullable({section: kept, "components": components})


def _without_nullable(node):
    """OpenAPI 3.0 says `nullable: true`, which JSON Schema would ignore."""
    if isinstance(node, list):
        return [_without_nullable(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _without_nullable(value) for key, value in node.items()}
    return {"if": {"type": "null"}, "else": node} if node.get("nullable") is True else node
