from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from shop import order


class Api(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(201)
        self.send_header("content-length", "0")
        self.end_headers()


def test_orders_once() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    Thread(target=server.serve_forever, daemon=True).start()
    assert order(f"http://127.0.0.1:{server.server_port}") == 201
