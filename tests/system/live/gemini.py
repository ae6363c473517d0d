"""As much of Gemini's own API as its CLI needs for a turn. The replies are scripted."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class GeminiStandIn(ThreadingHTTPServer):
    key = "a-made-up-key"

    def __init__(self, replies):
        """Each reply is the list of parts of one answer."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.refused = list(replies), [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        is_a_turn = self.path.endswith(":streamGenerateContent?alt=sse")
        if not (is_a_turn and self.headers["x-goog-api-key"] == server.key and server.replies):
            server.refused.append(self.path)
            self.send_error(400)
            return
        server.requests.append(body.decode())
        candidate = {"content": {"role": "model", "parts": server.replies.pop(0)}, "finishReason": "STOP"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'candidates': [candidate]})}\r\n\r\n".encode())

    def log_message(self, *_):
        pass
