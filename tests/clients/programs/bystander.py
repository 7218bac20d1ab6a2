"""Prints what it starts with, and how its connections fare, none of which is for an intercepted host's web port."""
import sys

print(sys.path, sys.modules["sitecustomize"].__file__, "ssl" in sys.modules, "socket" in sys.modules)

import socket
import urllib.request


def attempt(act, *args):
    try:
        print(act(*args))
    except OSError as error:
        print(error)


with socket.create_server(("127.0.0.1", 0)) as server:
    address = server.getsockname()
    attempt(lambda: socket.create_connection(address).getpeername() == address)
attempt(urllib.request.urlopen, f"http://localhost:{address[1]}/closed")
attempt(socket.create_connection, ("api.pay.test", 5432))
attempt(socket.create_connection, ("api.pay.test.example.test", 443))
attempt(socket.socket(socket.AF_UNIX).connect, "no.sock")
attempt(socket.getaddrinfo, None, 80)
