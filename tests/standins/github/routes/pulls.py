"""Pull requests. Only those between branches of one repository can be opened here."""

from flask import Blueprint, g, request

from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github.pull_payload import full_pull, listed_pull
from tests.standins.github.refusal import Refusal
from tests.standins.github.routes import api

routes = Blueprint("pulls", __name__)


@repo_route(routes, "GET", "/pulls")
def list_pulls(repo):
    pulls = [pull for pull in api.in_state(repo.pulls) if request.args.get("base") in (None, pull.base)]
    owner, _, branch = request.args.get("head", "").partition(":")
    # A bare branch name filters nothing.
    if branch:
        pulls = [
            pull for pull in pulls if (owner.lower(), branch) == (pull.head_repo.owner.lower(), pull.head)
        ]
    return api.page(api.ordered(pulls, "desc"), listed_pull)


@repo_route(routes, "POST", "/pulls")
def create_pull(repo):
    author = api.require_writer(repo)
    if g.hub.caller().bot and not repo.actions_may_open_pulls:
        raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    fields = api.body("title", "head", "base", optional=["body"])
    head = fields["head"].removeprefix(f"{repo.owner}:")
    draft = bool(fields.get("draft"))
    pull = repo.open_pull(author, fields["title"], fields.get("body"), head, fields["base"], draft=draft)
    return full_pull(pull), 201


@repo_route(routes, "GET", "/pulls/<int:number>")
def get_pull(repo, number):
    return full_pull(api.find_pull(repo, number))


@repo_route(routes, "GET", "/pulls/<int:number>/files")
def list_files(repo, number):
    commits = "{}...{}".format(*api.find_pull(repo, number).tips())

    def described(path):
        patch = "@@" + repo.git("diff", commits, "--", path).partition("\n@@")[2]
        added, removed = patch.count("\n+"), patch.count("\n-")
        urls = dict.fromkeys(("blob_url", "raw_url", "contents_url"), f"{repo.html_url}/blob/{path}")
        counts = {"additions": added, "deletions": removed, "changes": added + removed}
        return {"sha": None, "filename": path, "status": "modified", "patch": patch, **urls, **counts}

    return api.page(repo.git("diff", "--name-only", commits).splitlines(), described)


@repo_route(routes, "PATCH", "/pulls/<int:number>")
def update_pull(repo, number):
    pull = api.find_pull(repo, number)
    actor = api.require_writer(repo, unless_author_of=pull)
    fields = api.body(optional=["title", "body", "base", "state"])
    if fields.get("base") not in (None, pull.base):
        pull.retarget(actor, fields["base"])
    pull.edit(actor, fields.get("body", pull.body), fields.get("title"))
    if fields.get("state") == "closed":
        pull.close(actor)
    elif fields.get("state") == "open":
        pull.reopen(actor)
    return full_pull(pull)
