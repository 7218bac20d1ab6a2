import asyncio
import urllib.request

import boto3
import httpx
import requests
import stripe
import urllib3


def with_urllib(url):
    try:
        return urllib.request.urlopen(url).status
    except urllib.error.HTTPError as error:
        return error.code


async def with_own_transport(url):
    async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport()) as client:
        return (await client.get(url)).status_code


CLIENTS = {
    "urllib": with_urllib,
    "requests": lambda url: requests.get(url).status_code,
    "httpx": lambda url: httpx.get(url).status_code,
    # These two ignore the proxy variables.
    "httpx-transport": lambda url: asyncio.run(with_own_transport(url)),
    "urllib3": lambda url: urllib3.request("GET", url).status,
}

for name, get in CLIENTS.items():
    url = f"https://api.pay.test/{name}"
    print(name, get(url), get(url))

print("stripe", stripe.Customer.create(name="Ada", api_key="sk_test_dummy").id)
print("aws", boto3.client("s3").put_object(Bucket="shop", Key="a b//ü+.txt", Body=b"x" * 100_000)["ETag"])
