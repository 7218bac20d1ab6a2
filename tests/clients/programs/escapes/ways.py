"""Gets /NAME from each host in the arguments, in every way that ignores the proxy variables."""
import sys

if "gevent" in sys.argv:
    sys.argv.remove("gevent")
    __import__("gevent.monkey").monkey.patch_all()

import asyncio
import socket


def head(host, port, name):
    return f"GET /{name} HTTP/1.1\r\nhost: {host}:{port}\r\nconnection: close\r\n\r\n".encode()


def raw(connect, family=socket.AF_INET):
    def get(host, port, name):
        with socket.socket(family) as sock:
            connect(sock, host, port)
            sock.sendall(head(host, port, name))
            sock.recv(999)

    return get


def with_httplib2(host, port, name):
    import httplib2

    httplib2.Http(proxy_info=None).request(f"http://{host}:{port}/{name}")


def with_urllib3(host, port, name):
    import urllib3

    urllib3.request("GET", f"http://{host}:{port}/{name}", retries=False)


async def with_streams(host, port, name):
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(head(host, port, name))
    await reader.read(999)
    writer.close()


async def with_anyio(host, port, name):
    import anyio

    async with await anyio.connect_tcp(host, port) as stream:
        await stream.send(head(host, port, name))
        await stream.receive()


async def with_aiohttp(host, port, name):
    import aiohttp

    resolver = aiohttp.AsyncResolver(nameservers=["127.0.0.1"]) if "aiodns" in name else aiohttp.ThreadedResolver()
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(resolver=resolver)) as session:
        await session.get(f"http://{host}:{port}/{name}")


async def with_httpx(host, port, name):
    import httpx

    async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(verify=False)) as client:
        await client.get(f"http://{host}:{port}/{name}")


def on(loop, get):
    return lambda *args: __import__(loop).run(get(*args))


SOCKETS = {
    "connect": raw(lambda sock, host, port: sock.connect((host, port))),
    "connect_ex": raw(lambda sock, host, port: sock.connect_ex((host, port))),
    "looked-up": raw(lambda sock, host, port: sock.connect(socket.getaddrinfo(host, port, socket.AF_INET)[0][4])),
}
CLIENTS = {"httplib2": with_httplib2, "urllib3": with_urllib3}
if "gevent" not in sys.modules:
    for loop in ("asyncio", "uvloop"):
        SOCKETS.update({f"{loop}-streams": on(loop, with_streams), f"{loop}-anyio": on(loop, with_anyio)})
        CLIENTS.update({f"{loop}-{name}": on(loop, with_aiohttp) for name in ("aiohttp", "aiodns")})
        CLIENTS[f"{loop}-httpx"] = on(loop, with_httpx)

for place in sys.argv[1:]:
    host, port = place.split(":")
    for name, get in (CLIENTS if port == "8080" else {**SOCKETS, **CLIENTS}).items():
        print(f"{place}/{name}")
        try:
            get(host, int(port), name)
        except Exception as error:
            print(repr(error))
