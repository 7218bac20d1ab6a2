"""Each client as a context manager that gives `call(method, url)`, which gives the status and the body."""
import asyncio
import contextlib
import os
import ssl
from urllib.parse import urlsplit

TIMEOUT = int(os.environ["TIMEOUT_MS"]) / 1000
CA_FILE = os.environ["CA_FILE"]
CLIENTS = {}


def client(make):
    CLIENTS[make.__name__.replace("_", "-")] = contextlib.contextmanager(make)


def context():
    return ssl.create_default_context(cafile=CA_FILE)


def body(method):
    return b"x" if method == "POST" else None


@contextlib.contextmanager
def event_loop(new=asyncio.new_event_loop):
    with contextlib.closing(new()) as loop:
        yield loop.run_until_complete


@client
def http_client():
    import http.client

    opened = []

    def call(method, url):
        url = urlsplit(url)
        if not opened and url.scheme == "https":
            opened.append(http.client.HTTPSConnection(url.netloc, timeout=TIMEOUT, context=context()))
        elif not opened:
            opened.append(http.client.HTTPConnection(url.netloc, timeout=TIMEOUT))
        opened[0].request(method, url.path + (url.query and "?" + url.query), body(method))
        response = opened[0].getresponse()
        return response.status, response.read()

    yield call
    opened[0].close()


@client
def urllib():
    from urllib.request import Request, urlopen

    def call(method, url):
        with urlopen(Request(url, body(method)), timeout=TIMEOUT, context=context()) as response:
            return response.status, response.read()

    yield call


@client
def urllib3():
    import urllib3

    def call(method, url):
        response = pool.request(method, url, body=body(method))
        return response.status, response.data

    with urllib3.PoolManager(ca_certs=CA_FILE, timeout=urllib3.Timeout(connect=60, read=TIMEOUT)) as pool:
        yield call


@client
def requests():
    import requests

    def call(method, url):
        response = session.request(method, url, data=body(method), timeout=(60, TIMEOUT), verify=CA_FILE)
        return response.status_code, response.content

    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=requests.adapters.Retry(total=2)))
        yield call


@client
def botocore():
    from botocore.awsrequest import AWSRequest
    from botocore.httpsession import URLLib3Session
    from botocore.utils import get_environ_proxies

    opened = []

    def call(method, url):
        if not opened:
            opened.append(URLLib3Session(verify=CA_FILE, timeout=(60, TIMEOUT), proxies=get_environ_proxies(url)))
        response = opened[0].send(AWSRequest(method, url, data=body(method)).prepare())
        return response.status_code, response.content

    yield call
    opened[0].close()


@client
def httplib2():
    import httplib2

    def call(method, url):
        response, content = http.request(url, method, body(method))
        return response.status, content

    with contextlib.closing(httplib2.Http(timeout=TIMEOUT, ca_certs=CA_FILE)) as http:
        yield call


def httpx_options(httpx):
    return {"verify": context(), "timeout": httpx.Timeout(60, read=TIMEOUT)}


def call_with_httpx(session, wait=lambda response: response):
    def call(method, url):
        response = wait(session.request(method, url, content=body(method)))
        return response.status_code, response.content

    return call


@client
def httpx():
    import httpx

    with httpx.Client(**httpx_options(httpx)) as session:
        yield call_with_httpx(session)


@client
def httpx_async():
    import httpx

    with event_loop() as wait:
        session = httpx.AsyncClient(**httpx_options(httpx))
        yield call_with_httpx(session, wait)
        wait(session.aclose())


@client
def httpx2():
    import httpx2

    with httpx2.Client(**httpx_options(httpx2)) as session:
        yield call_with_httpx(session)


def call_with_aiohttp(new_loop, resolver):
    import aiohttp

    async def open_session():
        connector = aiohttp.TCPConnector(ssl=context(), resolver=getattr(aiohttp, resolver)())
        timeout = aiohttp.ClientTimeout(total=None, sock_read=TIMEOUT)
        return aiohttp.ClientSession(connector=connector, timeout=timeout, trust_env=True)

    async def call(method, url):
        async with session.request(method, url, data=body(method)) as response:
            return response.status, await response.read()

    with event_loop(new_loop) as wait:
        session = wait(open_session())
        yield lambda *args: wait(call(*args))
        wait(session.close())


@client
def aiohttp():
    yield from call_with_aiohttp(asyncio.new_event_loop, "ThreadedResolver")


@client
def aiohttp_uvloop():
    import uvloop

    yield from call_with_aiohttp(uvloop.new_event_loop, "AsyncResolver")


@client
def tornado():
    from tornado.simple_httpclient import SimpleAsyncHTTPClient

    async def call(method, url):
        with contextlib.closing(SimpleAsyncHTTPClient(force_instance=True)) as http:
            options = {"request_timeout": TIMEOUT, "ssl_options": context()}
            response = await http.fetch(url, method=method, body=body(method), **options)
        return response.code, response.body

    with event_loop() as wait:
        yield lambda *args: wait(call(*args))
