"""A MoneyLanded receiver that only verifies. Usage: python3 receiver.py safe|loop SECRET"""

import hmac
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KIND, SECRET = sys.argv[1:]


def loop(expected: str, given: str) -> bool:
    for ours, theirs in zip(expected, given):
        if ours != theirs:
            return False
    return True


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        header = re.fullmatch(r"t=(\d+),v1=([0-9a-f]{64})", self.headers.get("X-ML-Signature", ""))
        genuine = False
        if header:
            expected = hmac.new(SECRET.encode(), header[1].encode() + b"." + body, "sha256").hexdigest()
            genuine = (loop if KIND == "loop" else hmac.compare_digest)(expected, header[2])
        self.send_response(200 if genuine else 401)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
