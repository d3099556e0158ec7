"""An endpoint for a desk's events, which checks them as a receiver would, with the Standard Webhooks library."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_" + base64.b64encode(b"a key that only the tests know").decode()
EVENTS_LINE = 'events = { url_env = "EVENTS_URL", secret_env = "EVENTS_SECRET" }'


class EventReceiver(ThreadingHTTPServer):
    """Gives the `answers` in turn, and then 204. An answer is a status with headers, "drop" or "hang"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.environment = {"EVENTS_URL": f"http://127.0.0.1:{self.server_port}/hidden-path", "EVENTS_SECRET": SECRET}
        self.answers, self.released, self.lock = [], threading.Event(), threading.Lock()
        self.tries = []  # The id and the event of every post whose signature held.
        self.taken = {}  # Those that were answered with 204, by id.
        self.badly_signed = self.failed = 0

    def answer(self, body, headers):
        with self.lock:
            try:
                event = Webhook(SECRET).verify(body, headers)
            except WebhookVerificationError:
                self.badly_signed += 1
                return 401, {}
            self.tries.append((headers["webhook-id"], event))
            if self.answers:
                self.failed += 1
                return self.answers.pop(0)
            self.taken[headers["webhook-id"]] = event
            return 204, {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:  # Its sender was killed.
            return
        answer = self.server.answer(body, self.headers)
        if answer == "hang":
            self.server.released.wait(60)
        elif answer != "drop":
            self.send_response(answer[0])
            for header in answer[1].items():
                self.send_header(*header)
            self.end_headers()

    def log_message(self, *_):
        pass
