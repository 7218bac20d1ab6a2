"""Each of these writes once, tries once more if that fails, and prints how each attempt ended."""

import asyncio
import io
import sys

import aiohttp
import boto3
import httpx
import requests
from botocore.config import Config
from urllib3 import Retry

URL = "https://api.test/orders"


def twice(name, attempt):
    endings = []
    for _ in range(2):
        try:
            endings.append(attempt())
            break
        except Exception as error:
            endings.append(type(error).__name__)
    sys.stdout.write(f"{name}: {' '.join(endings)}\n")


def id_in(response):
    response.raise_for_status()
    return response.json()["id"]


def by_requests(session=requests):
    return id_in(session.post(URL, json={}, timeout=1))


class Retrying(requests.adapters.HTTPAdapter):
    def send(self, request, **options):
        self.max_retries = Retry(1, allowed_methods=None, status_forcelist=[503])
        return super().send(request, **options)


def by_urllib3s_retry():
    with requests.Session() as session:
        session.mount("https://", Retrying())
        return by_requests(session)


def by_httpx(**options):
    with httpx.Client(timeout=1, **options) as client:
        return id_in(client.post(URL, json={}))


def by_async_httpx(**options):
    async def post():
        async with httpx.AsyncClient(timeout=1, **options) as client:
            return id_in(await client.post(URL, json={}))

    return asyncio.run(post())


def by_aiohttp():
    async def post():
        async with aiohttp.ClientSession(raise_for_status=True) as session, session.post(URL, json={}) as response:
            return (await response.json())["id"]

    return asyncio.run(post())


def storage():
    return boto3.client("s3", "us-east-1", config=Config(retries={"total_max_attempts": 1}, read_timeout=1))


def by_boto(s3):
    s3.put_object(Bucket="shop", Key="orders", Body=io.BytesIO(b"o1"))
    return "o1"
