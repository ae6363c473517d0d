"""What has moved: a renamed repository answers with a redirect, and so does a transferred issue."""

import re

from flask import abort, g, jsonify, request

from gitbeat.bot.demo.github.state import API


def redirect_to(repo, path):
    """GitHub names the repository by its id. Only a 307 tells a client to repeat a write."""
    query = f"?{request.query_string.decode()}" if request.query_string else ""
    url = f"{g.hub.api_url}/repositories/{repo.id}{path}{query}"
    response = jsonify(message="Moved Permanently", url=url, documentation_url="https://docs.github.com/rest")
    response.status_code, response.location = 301 if request.method == "GET" else 307, url
    abort(response)


def redirect_old_name():
    found = re.fullmatch(rf"{API}/repos/([^/]+/[^/]+)(.*)", request.path)
    if found and (name := found[1].lower()) not in g.hub.repos and name in g.hub.old_names:
        redirect_to(g.hub.old_names[name], found[2])


def serving_ids(wsgi_app, hub):
    """Every route of a repository is also served under /repositories/ID."""

    def serve(environ, start_response):
        if found := re.fullmatch(rf"{API}/repositories/(\d+)(.*)", environ["PATH_INFO"]):
            [repo] = (each for each in hub.repos.values() if each.id == int(found[1]))
            environ["PATH_INFO"] = f"{API}/repos/{repo.full_name}{found[2]}"
        return wsgi_app(environ, start_response)

    return serve
