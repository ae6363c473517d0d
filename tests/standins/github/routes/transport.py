"""GitHub's rules for pushing, and what follows from a push."""

import hashlib

from flask import Blueprint, Response, abort, g, request

from gitbeat.bot.demo.github import routes as demo
from gitbeat.bot.demo.github.routes import PUSH
from tests.standins.github import push_rules

routes = Blueprint("transport", __name__)


@routes.get("/<owner>/<name>/info/refs")
def advertise(owner, name):
    if request.args.get("service") == PUSH:
        _admit_pusher(owner, name)
    return demo.advertise(owner, name)


@routes.post(f"/<owner>/<name>/{PUSH}")
def push(owner, name):
    repo, account = _admit_pusher(owner, name)
    with repo.hub.lock:
        # Before a large push git probes with an empty request.
        if updates := _updates(demo.git_body()):
            repo.hub.pushes.append(updates)
        before = repo.branches()
        forbidden = [ref for ref in updates if any(rule.search(ref) for rule in repo.forbidden_refs)]
        rules = {"FORBIDDEN_REFS": " ".join(forbidden), "PUSHER_IS_APP": "1" if account.bot else ""}
        answer = demo.run_service(repo, PUSH, **rules, REJECTION=repo.rejection)
        repo.notice_push(account.login, before)
    return Response(push_rules.with_reasons(answer), content_type=f"application/x-{PUSH}-result")


@routes.post("/<owner>/<name>/info/lfs/objects/batch")
def lfs_batch(owner, name):
    asked = request.get_json(force=True)
    operation = asked["operation"]
    repo, _ = _admit_pusher(owner, name) if operation == "upload" else demo.admit_git(owner, name, "fetch")

    def answer(oid):
        if (oid in repo.lfs) == (operation == "download"):
            return {"actions": {operation: {"href": f"{request.base_url.removesuffix('batch')}{oid}"}}}
        return {} if oid in repo.lfs else {"error": {"code": 404, "message": "Object does not exist"}}

    objects = [each | answer(each["oid"]) for each in asked["objects"]]
    return {"objects": objects}, {"Content-Type": "application/vnd.git-lfs+json"}


@routes.route("/<owner>/<name>/info/lfs/objects/<oid>", methods=["GET", "PUT"])
def lfs_object(owner, name, oid):
    if request.method == "GET":
        return demo.admit_git(owner, name, "fetch")[0].lfs[oid]
    if hashlib.sha256(request.get_data()).hexdigest() != oid:
        return demo.plain(400, "The content does not match its id.")
    _admit_pusher(owner, name)[0].lfs[oid] = request.get_data()
    return ""


def _admit_pusher(owner, name):
    repo, account = demo.admit_git(owner, name, PUSH)
    accounts, token = g.hub.accounts, demo.git_token()
    allowed = accounts.may_change(token, repo.full_name) and not accounts.lacks(token, "contents")
    if not (allowed and repo.can_write(account)):
        abort(demo.plain(403, f"Permission to {repo.full_name}.git denied to {account.login}."))
    return repo, account


def _updates(body):
    """Read the `OLD NEW REF` packet lines that come before the pack."""
    updates = {}
    for packet in push_rules.packets(body):
        words = packet.partition(b"\0")[0].decode().split()
        # A shallow clone sends `shallow SHA` lines first.
        if len(words) == 3:
            updates[words[2]] = words[1]
    return updates
