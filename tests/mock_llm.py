"""An OpenAI-compatible server on the loopback interface, which says what a test tells it to."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish="stop", **more):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {}, json.dumps({"choices": [choice], **more})


def asked(question):
    """The numbers of the messages that a prompt asks about."""
    ranges = re.findall(r"(\d+)(?: to (\d+))?", question.rpartition("messages:")[2])
    return [number for first, last in ranges for number in range(int(first), int(last or first) + 1)]


def linking(parent_of):
    return lambda question: completion(" ".join(f"{n}:{parent_of(n)}" for n in asked(question)))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        server.questions.append(question := body["messages"][-1]["content"])
        response = server.script.pop(0) if server.script else server.usually
        if response == "hang":
            server.closing.wait()
            return
        status, headers, text = response(question) if callable(response) else response
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text.encode())}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.server.requests.append({"path": self.path})
        self.send_error(405)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """It gives the responses of `script` in turn, and then `usually`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.questions, server.script = [], [], []
        server.usually = linking(lambda number: max(0, number - 2))
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
