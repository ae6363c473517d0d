"""Passes requests on to a model server with a lower output limit, and its replies back as they are.

A weak model may never end a reply. On a CPU, gitbeat's own limit then takes up to an hour to reach, and
Ollama has no setting that wins over a request's.
"""

from http.client import HTTPConnection
from urllib.parse import urlsplit

from flask import Flask, Response, json, request

from gitbeat.bot.loopback import Loopback

MAX_TOKENS = 300


def relay(url):
    app = Flask(__name__)

    @app.post("/<path:path>")
    def forward(path):
        server = HTTPConnection(urlsplit(url).netloc)
        body = json.dumps(request.json | {"max_tokens": MAX_TOKENS}, sort_keys=False)
        server.request("POST", f"/{path}", body, {"Content-Type": "application/json"})
        reply = server.getresponse()
        response = Response(iter(reply.read1, b""), reply.status, content_type=reply.headers["Content-Type"])
        response.call_on_close(server.close)
        return response

    return Loopback(app)
