"""Refuses to look up or reach anything but loopback."""
import sys


def refuse(event, args):
    if event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in (None, "localhost", b"localhost", "127.0.0.1", "::1"):
        raise OSError(f"offline: {host}")


sys.addaudithook(refuse)
