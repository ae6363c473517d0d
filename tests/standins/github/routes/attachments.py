"""Files that people attach to comments. A private repository's open only by an address that Markdown signs."""

import html
import re

from flask import Blueprint, Response, abort, g, redirect, request

from gitbeat.bot.demo.github.state import API

routes = Blueprint("attachments", __name__)


@routes.get("/user-attachments/assets/<name>")
def download(name):
    content, private_to = g.hub.attachments.get(name) or abort(404)
    if private_to and request.args.get("jwt") != name[::-1]:
        abort(404)
    return redirect(content) if isinstance(content, str) else Response(content, mimetype="image/png")


@routes.post(f"{API}/markdown")
def markdown():
    g.hub.caller()
    asked = request.get_json(force=True)

    def image(match):
        _, private_to = g.hub.attachments.get(name := match[1].rpartition("/")[2], (None, None))
        signed = private_to and (asked.get("mode"), asked.get("context")) == ("gfm", private_to)
        url = f"{match[1]}?jwt={name[::-1]}&v=1" if signed else match[1]
        return f'<img src="{html.escape(url)}" alt="">'

    return Response(re.sub(r"!\[\]\((\S+)\)", image, asked["text"]), mimetype="text/html")
