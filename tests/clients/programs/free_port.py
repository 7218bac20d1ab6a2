"""Starts a mock on a free port, and retries an order there with no key."""
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.request import urlopen


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(204)
        self.end_headers()


server = HTTPServer(("127.0.0.1", 0), Mock)
Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}/orders"
try:
    urlopen(url, b"")
except OSError:
    urlopen(url, b"")
