"""An OpenAI-compatible server on loopback, whose answers a test chooses."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-not-a-real-key-123"


def completion(content, finish="stop", **fields):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **fields}}
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
    return 200, {"id": "1", "object": "chat.completion", "model": "mock", "choices": [choice], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.headers.append(self.headers)
            server.paths.append(self.path)
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
            answer = server.answer(request["messages"])
        time.sleep(server.delay)
        with server.lock:
            server.busy -= 1
        status, body = answer if isinstance(answer, tuple) else completion(answer, server.finish)
        self.send_response(status)
        for header in server.sends.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer):
    """`server.answer(messages)` gives a message's content, or a status and a whole body, as JSON or bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(lock=threading.Lock(), requests=[], headers=[], paths=[], busy=0, busiest=0, delay=0)
        server.answer, server.finish, server.url = answer, "stop", f"http://127.0.0.1:{server.server_port}/v1"
        server.sends = {"Content-Type": "application/json", "Retry-After-Ms": "1"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
